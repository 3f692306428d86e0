/* The two text files of a new stick, for the caller to free. */
#ifndef NF_HOST_IMAGE_STICK_TEXT_H
#define NF_HOST_IMAGE_STICK_TEXT_H
#include "host/cli/files.h"

/* Explains every key, and sets none. */
struct bytes stick_plan_text(const char *linked_in_plan);

/* The marker and a few lines of advice, then blank lines. The size is a multiple of 512. */
struct bytes stick_blank_log(size_t size);
#endif
