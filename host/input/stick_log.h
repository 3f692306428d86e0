/* Reading files out of a stick image that is held in memory. */
#ifndef NF_HOST_INPUT_STICK_LOG_H
#define NF_HOST_INPUT_STICK_LOG_H
#include "host/cli/files.h"

/* A copy of a file in the root folder, with a NUL after it, for the caller to free. Of a damaged
 * file it gives what can be reached. volume, unless NULL, gets the offset of its FAT volume. */
NF_MUST_CHECK bool stick_read_file(const struct bytes *image, const char *name, struct bytes *file,
                                   uint64_t *volume);

/* The same for results.log, without its blank part. False if this is no image that has one. */
NF_MUST_CHECK bool stick_read_log(const struct bytes *image, struct bytes *log);
#endif
