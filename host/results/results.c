/* Building, grouping and freeing results. */
#include "host/results/results.h"

#include <stdlib.h>
#include <string.h>

/* The capacity is the count rounded up to a power of two, so no field has to hold it. */
static void *append(void *items, size_t *count, size_t size)
{
    if ((*count & (*count - 1)) == 0)
        items = xreallocarray(items, NF_MAX(2 * *count, 1), size);
    memset((char *)items + (*count)++ * size, 0, size);
    return items;
}

struct nf_run *results_add_run(struct results *results, enum nf_platform platform)
{
    results->runs = append(results->runs, &results->run_count, sizeof *results->runs);
    struct nf_run *run = &results->runs[results->run_count - 1];
    run->platform = platform;
    return run;
}

struct nf_series *run_add_series(struct nf_run *run, const char *name)
{
    run->series = append(run->series, &run->series_count, sizeof *run->series);
    struct nf_series *series = &run->series[run->series_count - 1];
    nf_format(series->name, sizeof series->name, "%s", name);
    return series;
}

struct nf_column *series_add_column(struct nf_series *series, const char *name, const char *unit)
{
    series->columns = append(series->columns, &series->column_count, sizeof *series->columns);
    struct nf_column *column = &series->columns[series->column_count - 1];
    nf_format(column->name, sizeof column->name, "%s", name);
    nf_format(column->unit, sizeof column->unit, "%s", unit);
    column->empty = NAN;
    column->summary = NF_UNKNOWN_SUMMARY;
    return column;
}

struct nf_round *series_add_round(struct nf_series *series)
{
    series->rounds = append(series->rounds, &series->round_count, sizeof *series->rounds);
    return &series->rounds[series->round_count - 1];
}

void series_free(struct nf_series *series)
{
    for (size_t i = 0; i < series->column_count; i++)
        free(series->columns[i].values);
    free(series->columns);
    free(series->rounds);
    free(series->start);
    free(series->flags);
}

void run_free(struct nf_run *run)
{
    for (size_t i = 0; i < run->series_count; i++)
        series_free(&run->series[i]);
    free(run->series);
    free((char *)run->plan);
    free((char *)run->registers);
}

void results_free(struct results *results)
{
    for (size_t i = 0; i < results->run_count; i++)
        run_free(&results->runs[i]);
    free(results->runs);
    *results = (struct results){0};
}

static bool same_group(const struct nf_run *a, const struct nf_run *b)
{
    static const char *const keys[] = {"box-id",    "box-model", "cpu",
                                       "plan-hash", "code-hash", "tool"};
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        if (!nf_fact_is(&a->facts, keys[i], nf_fact(&b->facts, keys[i])))
            return false;
    return a->platform == b->platform;
}

/* A refused boot has no series, and must not hide the runs before it. */
static bool supersedes(const struct nf_run *later, const struct nf_run *run)
{
    if ((later->series_count == 0) != (run->series_count == 0))
        return later->series_count > 0;
    /* Within a log the order is certain, whatever the box's clock said. */
    return (nf_fact(&run->facts, "file")[0] &&
            nf_fact_is(&later->facts, "file", nf_fact(&run->facts, "file"))) ||
           strcmp(nf_fact(&later->facts, "date"), nf_fact(&run->facts, "date")) >= 0;
}

void results_keep_newest_group(struct results *results)
{
    if (results->run_count == 0)
        return;
    struct nf_run newest = results->runs[0];
    for (size_t i = 1; i < results->run_count; i++)
        if (supersedes(&results->runs[i], &newest))
            newest = results->runs[i];
    size_t kept = 0;
    for (size_t i = 0; i < results->run_count; i++) {
        if (same_group(&results->runs[i], &newest))
            results->runs[kept++] = results->runs[i];
        else
            run_free(&results->runs[i]);
    }
    const struct nf_facts *facts = &newest.facts;
    if (kept < results->run_count)
        notice("using the newest %zu of %zu runs (%s, %s, code %s, plan '%s'); the others are from "
               "another box, plan or code: --run N picks one",
               kept, results->run_count, nf_fact(facts, "file"), nf_platform_names[newest.platform],
               nf_fact(facts, "code-hash"), newest.plan ? newest.plan : "");
    results->run_count = kept;
}
