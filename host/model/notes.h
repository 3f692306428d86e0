/* A list of sentences, each kept once. Starts as all zeros. They may hold users' text. */
#ifndef NF_HOST_MODEL_NOTES_H
#define NF_HOST_MODEL_NOTES_H
#include "core/base.h"

#define MAX_LISTED_NOTES 40

struct notes {
    size_t count;
    char **items;
};

/* Past MAX_LISTED_NOTES, one last sentence says that there are more. */
NF_PRINTF(2, 3) void notes_add(struct notes *notes, const char *format, ...);

#endif
