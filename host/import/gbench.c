#include "host/import/gbench.h"

#include <string.h>

static void add_value(struct sink *sink, struct pile *pile, const char *name, double ns,
                      const struct gbench_row *row)
{
    struct nf_column *column = sink_column(sink, pile, name, "ns");
    if (!column)
        return;
    sink->holes += !isfinite(ns);
    if (!isfinite(ns))
        return;
    if (!row->aggregate) {
        sink_put(pile, column, ns);
    } else if (pile->series.sample_count == 0) {
        column->summary.median = ns;
        column->summary.count =
            row->iterations > 0 && row->iterations < 1e15 ? (uint64_t)row->iterations : 0;
    }
}

void gbench_add(struct sink *sink, const struct gbench_row *row)
{

    if (row->aggregate)
        nf_fact_set(&sink->run.facts, "aggregates", "not samples, and skipped");
    if (row->aggregate && span_is_any(span_of(row->aggregate), "BigO,RMS"))
        return;
    struct pile *pile = sink_pile(sink, row->run, row->name);
    if (!pile || (row->aggregate && strcmp(row->aggregate, "median") != 0))
        return;
    if (row->error) {
        pile->series.status = row->skipped ? NF_SKIPPED : NF_CRASHED;
        nf_fact_set(&pile->series.facts, "why", "%s", row->error);
    } else if (row->aggregate || sink_add_row(sink, pile)) {
        add_value(sink, pile, "time", row->real_ns, row);
        add_value(sink, pile, "cpu-time", isfinite(row->real_ns) ? row->cpu_ns : NAN, row);
    }
}

void gbench_finish(struct sink *sink)
{
    size_t summarised = 0;
    sink->run.tool = NF_GOOGLE_BENCHMARK;
    sink->run.sampling = NF_SAMPLES_SHARE_A_PROCESS;
    for (size_t i = 0; !sink->failed && i < sink->pile_count; i++) {
        struct nf_series *series = &sink->piles[i]->series;
        if (series->status != NF_OK)
            sink_notice(sink, "%s did not run: %s", series->name, nf_fact(&series->facts, "why"));
        else
            nf_fact_set(&series->facts, "note", "%s",
                        series->sample_count
                            ? "each sample is the mean of many iterations"
                            : "the file has no samples, only this summary of them");
        summarised += series->status == NF_OK && series->sample_count == 0;
    }
    if (sink->failed)
        return;
    if (summarised)
        sink_notice(sink,
                    "%zu %s a summary and no samples; run without "
                    "--benchmark_report_aggregates_only",
                    summarised, summarised == 1 ? "benchmark has" : "benchmarks have");
    else if (nf_fact(&sink->run.facts, "aggregates")[0])
        sink_notice(
            sink,
            "skipped the rows that are not samples (_mean, _median, _stddev, _BigO and the like)");
}
