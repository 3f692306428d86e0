#include "core/paoloni.h"

void nf_moments_add(struct nf_moments *moments, uint64_t value)
{
    moments->count++;
    moments->sum += value;
    moments->squares += (unsigned __int128)value * value;
}

/* The paper's (n * squares - sum^2) / n^2, arranged so that nothing overflows. */
double nf_moments_variance(const struct nf_moments *moments)
{
    uint64_t count = NF_MAX(moments->count, 1);
    unsigned __int128 mean_part =
        ((unsigned __int128)moments->sum * moments->sum + count - 1) / count;
    unsigned __int128 variance = (moments->squares - mean_part) / count;
    return (double)variance;
}

static const double *values_of(const struct nf_series *series, const char *name)
{
    const struct nf_column *column = nf_find_column(series, name);
    return column ? column->values : NULL;
}

static uint64_t whole(double value)
{
    return value > 0 && value < 0x1p64 ? (uint64_t)value : 0;
}

bool nf_paoloni_figures(const struct nf_series *series, struct nf_paoloni *figures)
{
    const double *minima = values_of(series, "min"), *ranges = values_of(series, "range");
    const double *variances = values_of(series, "variance");
    const double *outliers = values_of(series, "outliers"), *smis = values_of(series, "smis");
    if (!minima || !ranges || !variances || !outliers || series->sample_count == 0)
        return false;
    struct nf_moments of_minima = {0}, of_variances = {0};
    *figures = (struct nf_paoloni){.minimum = minima[0], .smis = smis ? 0 : NAN};
    for (size_t i = 0; i < series->sample_count; i++) {
        nf_moments_add(&of_minima, whole(minima[i]));
        nf_moments_add(&of_variances, whole(variances[i]));
        figures->minimum = NF_MIN(figures->minimum, minima[i]);
        figures->spurious_minima += i > 0 && minima[i] < minima[i - 1];
        figures->max_deviation = NF_MAX(figures->max_deviation, ranges[i]);
        figures->outliers += outliers[i];
        figures->smis += smis ? smis[i] : 0;
    }
    figures->total_variance = floor((double)of_variances.sum / (double)of_variances.count);
    figures->variance_of_variances = nf_moments_variance(&of_variances);
    figures->variance_of_minima = nf_moments_variance(&of_minima);
    return true;
}
