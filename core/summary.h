/* Order statistics in linear time. They need no copy of the values and leave them in place. */
#ifndef NF_CORE_SUMMARY_H
#define NF_CORE_SUMMARY_H
#include "core/results.h"

#define NF_MAX_QUANTILES 16

/* Type 7 quantiles of finite values, at ascending probabilities; NaN if count is 0. Not reentrant.
 */
void nf_quantiles(const double *values, size_t count, const double *probabilities, size_t wanted,
                  double *quantiles);
double nf_quantile(const double *values, size_t count, double probability);
double nf_median(const double *values, size_t count);

/* The spread within one round, (p95 - p5) / median, but never under one timer step. NaN for a
 * single sample, or a median that is not above 0. *median gets that. */
double nf_floor(const double *values, size_t count, double step, double *median);

/* Fills in the summary of each column that has values. The scratch holds round_count doubles. */
void nf_summarise(struct nf_series *series, double *scratch);
#endif
