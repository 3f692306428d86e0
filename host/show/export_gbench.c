/* Google Benchmark's JSON. Its readers take repetitions as independent, which samples are not, so
 * a repetition is a round's median, per call. */
#include "core/summary.h"
#include "host/cli/json.h"
#include "host/show/export.h"

#include <stdlib.h>
#include <string.h>

/* The column that gives the time, and the nanoseconds in one of its units. */
static const struct nf_column *time_column(const struct nf_run *run, const struct nf_series *series,
                                           double *ns)
{
    const struct nf_column *tsc = nf_find_column(series, "tsc"), *column = nf_main_column(series);
    double tsc_hz = (double)run->tsc_hz;
    *ns = 1;
    /* The format has no unit but time; the label and the context say what this really is. */
    if (tsc && tsc->values && strcmp(tsc->unit, "instructions") == 0)
        return tsc;
    if (tsc && tsc->values && tsc_hz > 0) {
        *ns = 1e9 / tsc_hz;
        return tsc;
    }
    column = nf_find_column(series, "time") ? nf_find_column(series, "time") : column;
    if (column && column->values && strcmp(column->unit, "ns") != 0)
        die("the series %s has no time in a known unit, which Google Benchmark's format needs; "
            "give --unit ns, us, ms or s, or use --csv",
            series->name);
    return column && column->values ? column : NULL;
}

static json_object *add_entry(json_object *list, const struct nf_series *series, size_t family,
                              size_t repetitions)
{
    json_object *entry = json_add_object(list, NULL);
    json_add_text(entry, "name", series->name);
    json_add_number(entry, "family_index", (double)family);
    json_add_number(entry, "per_family_instance_index", 0);
    json_add_text(entry, "run_name", series->name);
    json_add_text(entry, "run_type", "iteration");
    json_add_number(entry, "repetitions", (double)repetitions);
    json_add_number(entry, "threads", 1);
    json_add_text(entry, "time_unit", "ns");
    return entry;
}

static void add_series(json_object *list, const struct nf_run *run, const struct nf_series *series,
                       size_t family)
{
    double ns, batch = (double)nf_series_batch(series);
    const struct nf_column *time = time_column(run, series, &ns);
    if (series->status != NF_OK) {
        json_object *entry = add_entry(list, series, family, 1);
        json_add_bool(entry, "error_occurred", true);
        json_add_text(entry, "error_message", nf_fact(&series->facts, "why"));
        return;
    }
    /* Another tool's samples are its repetitions already. */
    bool by_sample = run->tool && series->round_count == 1;
    size_t repetitions = !time ? 0 : by_sample ? series->sample_count : series->round_count;
    for (size_t i = 0; i < repetitions; i++) {
        size_t first = by_sample ? i : series->rounds[i].first,
               count = by_sample ? 1 : series->rounds[i].count;
        double per_call = nf_median(time->values + first, count) * ns / batch;
        json_object *entry = add_entry(list, series, family, repetitions);
        json_add_number(entry, "repetition_index", (double)i);
        json_add_number(entry, "iterations", (double)count * batch);
        json_add_number(entry, "real_time", per_call);
        json_add_number(entry, "cpu_time", per_call);
        if (run->platform == NF_EMULATOR)
            json_add_text(entry, "label", "emulated: one ns stands for one instruction");
        for (size_t c = 0; c < series->column_count; c++) {
            const struct nf_column *column = &series->columns[c];
            if (column->values && strcmp(column->name, "time") != 0 &&
                !json_object_object_get(entry, column->name))
                json_add_number(entry, column->name,
                                nf_median(column->values + first, count) / batch);
        }
    }
}

void export_gbench(const struct results *results)
{
    const struct nf_run *newest = &results->runs[results->run_count - 1];
    json_object *root = json_object_new_object(), *context = json_add_object(root, "context");
    json_add_text(context, "date", newest->date);
    json_add_text(context, "host_name", newest->box.model);
    json_add_text(context, "executable", "noisefloor");
    json_add_text(context, "noisefloor_platform", nf_platform_names[newest->platform]);
    if (newest->tsc_hz)
        json_add_number(context, "mhz_per_cpu", round((double)newest->tsc_hz / 1e6));
    json_object *list = json_add_array(root, "benchmarks");
    for (size_t r = 0; r < results->run_count; r++)
        for (size_t i = 0; i < results->runs[r].series_count; i++)
            add_series(list, &results->runs[r], &results->runs[r].series[i], i);
    json_print(root);
}
