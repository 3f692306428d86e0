/* A histogram with equal bins for the bulk and widening bins for the tails, so that one outlier
 * shows without flattening the rest. */
#ifndef NF_CORE_HISTOGRAM_H
#define NF_CORE_HISTOGRAM_H
#include "core/base.h"

#define NF_MAX_BINS 96

struct nf_histogram {
    size_t bin_count;
    size_t bulk_first, bulk_end;   /* the bins of equal width */
    double edges[NF_MAX_BINS + 1]; /* bin i holds edges[i] <= value < edges[i + 1] */
    uint64_t counts[NF_MAX_BINS];
};

/* Chooses about bulk_bins (at most 64) equal bins, each a whole number of timer steps wide, and
 * counts the values. step is 0 if unknown. count is at least 1. */
void nf_histogram_build(struct nf_histogram *histogram, const double *values, size_t count,
                        double step, size_t bulk_bins);
/* Counts other values in the same bins; those outside go to the first or the last. */
void nf_histogram_recount(struct nf_histogram *histogram, const double *values, size_t count);
#endif
