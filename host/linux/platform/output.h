/* Where the platform's streams go: text to standard output, and text and records to the log. */
#ifndef NF_HOST_LINUX_OUTPUT_H
#define NF_HOST_LINUX_OUTPUT_H
#include "core/base.h"
#include <stdio.h>

/* Without this call there is no log. */
void output_use_log(FILE *file, const char *path);

/* Ends a run's output. False, after telling the user why, if it was stopped or a write failed. */
NF_MUST_CHECK bool output_finish(void);
#endif
