/* The figures of Intel's white paper 324264-001, on ensembles of samples. */
#ifndef NF_CORE_PAOLONI_H
#define NF_CORE_PAOLONI_H
#include "core/results.h"

/* Starts as all zeros. Exact while the values' sum fits 64 bits. */
struct nf_moments {
    uint64_t count, sum;
    unsigned __int128 squares;
};
void nf_moments_add(struct nf_moments *moments, uint64_t value);
/* The population variance, truncated as in the paper. */
double nf_moments_variance(const struct nf_moments *moments);

struct nf_paoloni {
    double minimum, spurious_minima, total_variance, max_deviation;
    double variance_of_variances, variance_of_minima;
    double outliers, smis; /* smis is NaN if they cannot be seen */
};
/* False unless the series has one sample per ensemble, from mode=paoloni. */
bool nf_paoloni_figures(const struct nf_series *series, struct nf_paoloni *figures);
#endif
