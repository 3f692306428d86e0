/* Sorting, ranks and the Mann-Whitney test. These copy their input, so they are meant for one value
 * per run, round or block; core/summary.h has quantiles for millions of samples. */
#ifndef NF_HOST_STATS_RANKS_H
#define NF_HOST_STATS_RANKS_H
#include "core/base.h"

void sort_values(double *values, size_t count);
/* The caller frees it. */
double *sorted_copy(const double *values, size_t count);

/* Ranks from 1, in the order of the values; ties share the mean of their ranks. Returns the sum of
 * t^3 - t over the groups of t tied values. */
double rank_values(const double *values, size_t count, double *ranks);

struct rank_test {
    double auc; /* the chance that a value of b exceeds one of a, with ties as halves */
    double p;   /* two-sided, from the normal approximation, corrected for ties and continuity */
};
/* Neither side is empty. */
struct rank_test mann_whitney(const double *a, size_t a_count, const double *b, size_t b_count);

/* The number of values u, counted from 0, with P(U <= u) <= tail when both sides are alike. Exact
 * while the arrangements can be counted in 128 bits: 60 a side, or 10 against 2,000. */
uint64_t mann_whitney_critical(size_t a_count, size_t b_count, double tail);
#endif
