/* The series of one name, gathered from several runs. Everything here points into the results. */
#ifndef NF_HOST_MODEL_POOL_H
#define NF_HOST_MODEL_POOL_H
#include "host/model/results.h"

struct member {
    const struct nf_run *run;
    const struct nf_series *series;
};

struct pool {
    const char *name;
    size_t count;
    struct member *members;         /* those that ended well, in the order read; maybe none */
    const struct nf_series *failed; /* one that did not, a crash before a skip; or NULL */
};

struct pools {
    size_t count;
    struct pool *items; /* in order of first appearance */
    void *by_name;
};

struct pools pools_gather(const struct results *results);
/* NULL if there is none. */
const struct pool *pools_find(const struct pools *pools, const char *name);
void pools_free(struct pools *pools);

/* The newest member's series, and its run. The pool has members. */
const struct nf_series *pool_series(const struct pool *pool);
const struct nf_run *pool_run(const struct pool *pool);

size_t pool_sample_count(const struct pool *pool, const char *column);
/* True if a run of it crashed or timed out. */
bool pool_crashed(const struct pool *pool);
/* How it failed, with the reason if known, for the caller to free. The pool has a failed series. */
char *pool_failure(const struct pool *pool);

/* One column's samples, run after run. Those that already lie end to end are not copied. */
struct samples {
    size_t count;
    const double *values;
    double *copy; /* for the caller to free */
};
struct samples pool_samples(const struct pool *pool, const char *name);
/* Lays each series' main column end to end over the runs, so that pooling it takes no memory. Call
 * it once, when no more runs will be dropped. */
void pools_join(struct results *results);

/* The median of a field of the runs' summaries, given as its offsetof; NaN if none is known. */
double pool_typical(const struct pool *pool, const char *column, size_t field);
#endif
