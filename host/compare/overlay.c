/* Two histograms with the same bins. */
#include "host/compare/compare.h"
#include <math.h>
#include <stdlib.h>

#define PICKS 2048

bool comparison_histograms(const struct comparison *comparison, size_t bulk_bins,
                           struct nf_histogram histograms[SIDES])
{
    /* The bins are chosen on as many samples from one side as from the other, with the extremes. */
    double picks[SIDES * PICKS], step = 0;
    uint64_t random = 1;
    for (int i = A; i < SIDES; i++) {
        const struct side *side = &comparison->sides[i];
        struct samples samples = pool_samples(side->pool, side->column);
        double *own = picks + i * PICKS;
        for (size_t pick = 0; pick < PICKS && samples.count; pick++)
            own[pick] = samples.values[nf_random(&random) % samples.count];
        free(samples.copy);
        if (samples.count == 0)
            return false;
        own[0] = side->figures.min;
        own[1] = side->figures.max;
        step = fmax(step, side_column(side)->step);
    }
    nf_histogram_build(&histograms[A], picks, ARRAY_LEN(picks), step, bulk_bins);
    histograms[B] = histograms[A];
    for (int i = A; i < SIDES; i++) {
        const struct side *side = &comparison->sides[i];
        struct samples samples = pool_samples(side->pool, side->column);
        nf_histogram_recount(&histograms[i], samples.values, samples.count);
        free(samples.copy);
    }
    return true;
}
