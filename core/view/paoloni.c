/* The results of mode=paoloni. */
#include "core/paoloni.h"
#include "core/view/parts.h"

#include <string.h>

static void print_resolution(nf_writer *write, const struct nf_series *series)
{
    const struct nf_column *minima = nf_find_column(series, "min");
    size_t count = series->sample_count, changes = 0;
    for (size_t i = 1; i < count; i++)
        changes += minima->values[i] != minima->values[i - 1];
    char each[48] = "never moves";
    if (changes > 0)
        nf_format(each, sizeof each, "moves every %.1f", (double)(count - 1) / (double)changes);
    nf_print_folded(write, "", "%s: the minimum goes from %s to %s %s over %zu stores, and %s",
                    series->name, nf_number(minima->values[0]).text,
                    nf_number(minima->values[count - 1]).text, minima->unit, count - 1, each);
}

static bool is_ramp(const struct nf_series *series)
{
    return strcmp(series->workload, NF_RESOLUTION_WORKLOAD) == 0;
}

static bool sweeps_more_than_fence(const struct nf_series *series)
{
    for (enum nf_control control = 0; control < NF_CONTROL_COUNT; control++)
        if (series->settings[control].swept && control != NF_CONTROL_FENCE)
            return true;
    return false;
}

void nf_view_paoloni(nf_writer *write, const struct nf_run *run, bool brief)
{
    const char *format = "%-16.16s %6s %8s %8s %8s %8s %8s %5s %4s\n";
    nf_print(write, format, "", "", "spurious", "total", "max", "var. of", "var. of", "out-", "");
    nf_print(write, format, "", "min", "minima", "variance", "dev.", "var.", "minima", "liers",
             "SMIs");
    for (size_t i = 0; i < run->series_count; i++) {
        const struct nf_series *series = &run->series[i];
        struct nf_paoloni f;
        char name[NF_NAME_SIZE];
        nf_format(
            name, sizeof name, "%s%s", is_ramp(series) ? "stores " : "empty ",
            nf_control_axis(NF_CONTROL_FENCE, series->settings[NF_CONTROL_FENCE].asked.value).text);
        if (!nf_paoloni_figures(series, &f))
            continue;
        if (sweeps_more_than_fence(series))
            nf_print_folded(write, "", "%s", series->name);
        nf_print(write, format, name, nf_cell(f.minimum).text, nf_cell(f.spurious_minima).text,
                 nf_cell(f.total_variance).text, nf_cell(f.max_deviation).text,
                 nf_cell(f.variance_of_variances).text, nf_cell(f.variance_of_minima).text,
                 nf_cell(f.outliers).text, nf_cell(f.smis).text);
    }
    for (size_t i = 0; !brief && i < run->series_count; i++) {
        const struct nf_series *series = &run->series[i];
        struct nf_paoloni figures;
        if (series->status != NF_OK)
            nf_view_failure(write, series);
        else if (is_ramp(series) && nf_paoloni_figures(series, &figures))
            print_resolution(write, series);
    }
}
