#include "host/import/import.h"

#include "core/stick.h"
#include "host/import/sink.h"
#include <stdlib.h>
#include <string.h>

/* What is plainly none of the formats gets its own explanation. */
static bool refuse_foreign(struct sink *sink)
{
    struct span text = sink->lines.rest,
                head = {text.at, text.at + NF_MIN(span_size(text), MAX_LINE)};
    if (span_size(span_trim(head)) == 0)
        return !sink_fail(sink, "it is empty");
    if (span_starts(head, "PK\x03\x04") || span_starts(head, "\xd0\xcf\x11\xe0"))
        return !sink_fail(sink, "it is a spreadsheet or an archive; save the sheet as CSV");
    if (span_starts(head, "\x1f\x8b"))
        return !sink_fail(sink, "it is compressed; use zcat, with - as the file");
    if (span_size(head) > 4 && !head.at[0] != !head.at[1] && !head.at[2] != !head.at[3] &&
        !head.at[0] == !head.at[2])
        return !sink_fail(sink, "it looks like UTF-16 with no byte-order mark; save it as UTF-8");
    if (span_starts(head, NF_LOG_MARKER) && !span_find(head, "\n@"))
        return !sink_fail(sink, "it holds no run yet; boot the stick, and read its screen");
    if (span_find(head, "noisefloor " NF_VERSION " ") || span_find(head, "@nf1 "))
        return !sink_fail(
            sink,
            "it is a noisefloor log with no intact record; save the log with -o, use results.log "
            "from the stick, or capture it again with records=on and unwrapped lines");

    if (memchr(head.at, '\0', span_size(head)))
        return !sink_fail(sink, "it is not text, and holds no records of a run");
    return false;
}

bool import_results(struct input *input, const struct read_options *options,
                    struct results *results, struct nf_error *error)
{
    struct sink sink = {input, options, error, .lines = {{input->text, input->end}, 0},
                        .results = results};
    if (options->decimal && strcmp(options->decimal, "point") != 0 &&
        strcmp(options->decimal, "comma") != 0)
        return nf_fail(error, "--decimal takes `point` or `comma`");
    if (!refuse_foreign(&sink) && !import_perf(&sink) && !import_json(&sink) &&
        !import_gbench_text(&sink))
        import_table(&sink);
    return sink_finish(&sink);
}

static bool is_from_processes(const struct nf_run *run)
{
    return run->tool == NF_PERF_STAT && run->series_count == 1 && run->series[0].sample_count > 0 &&
           run->sampling == NF_SAMPLES_ARE_PROCESSES;
}

static size_t folder_length(const char *path)
{
    return strrchr(path, '/') ? (size_t)(strrchr(path, '/') - path) : 0;
}

static bool can_join(const struct nf_run *a, const struct nf_run *b)
{
    const char *path = a->file ? a->file : "", *other = b->file ? b->file : "";
    if (!is_from_processes(a) || !is_from_processes(b) || b->series[0].sample_count > 1 ||
        folder_length(path) != folder_length(other) ||
        strncmp(path, other, folder_length(path)) != 0)
        return false;
    const struct nf_series *first = a->series, *second = b->series;
    bool same =
        strcmp(first->name, second->name) == 0 && first->column_count == second->column_count;
    for (size_t c = 0; same && c < first->column_count; c++)
        same = strcmp(first->columns[c].name, second->columns[c].name) == 0 &&
               !first->columns[c].values == !second->columns[c].values;
    return same;
}

static void join(struct nf_series *series, const struct nf_series *next)
{
    for (size_t c = 0; c < series->column_count; c++) {
        struct nf_column *column = &series->columns[c];
        if (!column->values)
            continue;
        column->values = xreallocarray(column->values, series->sample_count + 1, sizeof(double));
        column->values[series->sample_count] = next->columns[c].values[0];
        if (next->columns[c].state > column->state) {
            column->state = next->columns[c].state;
            memcpy(column->note, next->columns[c].note, sizeof column->note);
        }
    }
    series->rounds[0].count = ++series->sample_count;
}

void import_join_processes(struct results *results)
{
    size_t kept = 0;
    for (size_t i = 0; i < results->run_count; i++) {
        struct nf_run *run = &results->runs[i], *into = results->runs;
        while (is_from_processes(run) && into < results->runs + kept && !can_join(into, run))
            into++;
        if (is_from_processes(run) && into < results->runs + kept) {
            join(into->series, run->series);
            run_free(run);
        } else {
            results->runs[kept++] = *run;
        }
    }
    results->run_count = kept;
}
