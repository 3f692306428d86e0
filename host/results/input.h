/* A file's contents as UTF-8 text, for the readers. */
#ifndef NF_HOST_RESULTS_INPUT_H
#define NF_HOST_RESULTS_INPUT_H
#include "host/results/results.h"

struct input {
    const char *path;
    const char *text, *end; /* *end is a NUL */
    char *memory;
    size_t mapped;   /* the size of the mapping; 0 if the memory is from malloc */
    size_t released; /* bytes given back so far */
};

NF_MUST_CHECK bool input_open(struct input *input, const char *path, struct nf_error *error);
/* Says that the text before this point has been read, so that a large file need not stay resident.
 * It can still be read again. */
void input_release(struct input *input, const char *point);
void input_close(struct input *input);

/* Adds the runs of a log. False if it cannot be read; true with no new run if this is no log. */
NF_MUST_CHECK bool read_log(struct input *input, struct results *results, struct nf_error *error);

/* Adds the runs of any input: a log, a stick image, or what host/import takes. */
NF_MUST_CHECK bool read_input(struct input *input, const struct read_options *options,
                              struct results *results, struct nf_error *error);
#endif
