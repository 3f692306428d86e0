/* One series over all runs, end to end. */
#ifndef NF_HOST_EXPLAIN_TRACE_H
#define NF_HOST_EXPLAIN_TRACE_H
#include "host/explain/method/levels.h"
#include "host/model/pool.h"

struct piece {
    const struct nf_run *run;
    const struct nf_series *series;
    size_t first;
    double start_offset; /* keeps start rising from one run to the next */
};

struct trace {
    size_t count, piece_count;
    struct piece *pieces;
    /* Both tile the samples. Runs or rounds of single samples group nothing, and count as one. */
    struct spans runs, rounds;
    bool has_start; /* it is known everywhere, and never falls */
};

/* A column of every piece. */
struct track {
    const struct nf_column *column; /* the first piece's */
    double centre, scale;           /* its median, and what counts as 100% */
};

/* Takes the runs in which the series has samples of the same main column as in the last such. */
struct trace trace_open(const struct pool *pool);
void trace_close(struct trace *trace);

const struct piece *trace_piece(const struct trace *trace, size_t sample);
const struct nf_round *trace_round(const struct trace *trace, size_t sample);
unsigned trace_flags(const struct trace *trace, size_t sample);
double trace_start(const struct trace *trace, size_t sample);

/* Its column is NULL unless every piece has trusted values by that name. */
struct track trace_track(const struct trace *trace, const char *name);
/* The columns for elapsed time, and for time on the CPU. Either column may be NULL. */
struct track wall_track(const struct trace *trace);
struct track busy_track(const struct trace *trace);
/* Copies out at most MANY_VALUES of the values, in order. The caller frees them. */
double *track_values(const struct trace *trace, const struct track *track, size_t *count);
/* Writes each sample's distance from the centre, over the scale. NaNs in the signal stay. */
void track_load(const struct trace *trace, const struct track *track, float *signal);
#endif
