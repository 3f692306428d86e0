/* Confidence intervals that assume no distribution. They are closed, so ties only add coverage.
 * A bound that the data are too few to give is infinite. No input is empty. */
#ifndef NF_HOST_STATS_INTERVALS_H
#define NF_HOST_STATS_INTERVALS_H
#include "core/base.h"

struct interval {
    double estimate, low, high;
};

/* How far b lies above a, for independent values: the Hodges-Lehmann estimate, with the interval
 * of the Mann-Whitney test. At 0.95 it takes four values a side. */
struct interval shift_interval(const double *a, size_t a_count, const double *b, size_t b_count,
                               double confidence);

/* The median of independent values, with the interval of the sign test. At 0.95 it takes six. */
struct interval sign_interval(const double *values, size_t count, double confidence);

/* A quantile of samples in time order. The binomial ranks are widened by how much the share of
 * samples below the estimate varies between 25 blocks. Makes no copy of the values. */
struct interval quantile_interval(const double *values, size_t count, double probability,
                                  double confidence);
#endif
