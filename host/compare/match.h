/* Which series of a baseline stands for the same thing as a given one. */
#ifndef NF_HOST_COMPARE_MATCH_H
#define NF_HOST_COMPARE_MATCH_H
#include "host/model/pool.h"

struct match_rules {
    const char *counter; /* a pass that holds it is best; may be NULL */
    bool several_boxes;  /* then a series is paired only on its own box */
    /* Within one set of runs: look among these, whose variant may be another. Else NULL. */
    const bool *is_base;
};

/* Whether it measured the same workload, at the same values of whatever either side swept. */
bool same_subject(const struct pool *a, const struct pool *b, const struct match_rules *rules);
/* Of the pools with the same subject, the one most like it, and of those the newest; or NULL. */
const struct pool *best_match(const struct pools *among, const struct pool *pool,
                              const struct match_rules *rules);
#endif
