/* A made-up /sys and /proc for the runner to read. */
#ifndef NF_TESTS_FAKE_ROOT_H
#define NF_TESTS_FAKE_ROOT_H

/* Starts an empty tree, and makes it the root. */
void fake_root_start(void);
/* Writes one line, making the folders on the way. */
void fake_root_put(const char *path, const char *line);
#endif
