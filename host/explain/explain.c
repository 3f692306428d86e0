#include "host/explain/explain.h"

#include "core/view.h"
#include "host/explain/cause/causes.h"
#include "host/explain/mode/run_modes.h"
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define WIDE 0.05 /* a spread that people will ask about, even with one mode */

static void note_missing_counts(const struct trace *trace, struct explanation *out)
{
    enum cause first = out->finding_count ? out->findings->cause : CAUSE_COUNT;
    bool open = first == CAUSE_REGIME || first == CAUSE_ROUND || first == CAUSE_UNEXPLAINED ||
                (first == CAUSE_COUNT && out->spread > WIDE);
    if (open && !has_event_counters(trace))
        note_add(out, "With no event counts it cannot tell what the CPU did. Measure with "
                      "events=diagnostic on a machine that has counters, or with perf stat -e "
                      "task-clock,cycles,instructions,cache-misses,branch-misses.");
}

static void explain_trace(const struct pools *pools, const struct pool *pool,
                          const struct trace *trace, struct explanation *out)
{
    enum nf_mode mode = trace->pieces->run->mode;
    struct track main = trace_track(trace, nf_main_column(trace->pieces->series)->name);
    if (mode == NF_MODE_GAPS) {
        explain_gaps(trace, out);
        describe_shape(trace, &main, out);
    } else if (mode == NF_MODE_PAOLONI) {
        explain_ensembles(trace, out);
        describe_shape(trace, &main, out);
    } else {
        find_causes(trace, &main, out);
        judge_controls(pools, pool, trace, out);
        note_missing_counts(trace, out);
    }
}

static void explain_pool(const struct pools *pools, const struct pool *pool,
                         struct explanation *out)
{
    struct trace trace = trace_open(pool);
    *out = (struct explanation){
        .sample_count = trace.count,
        .run_count = trace.piece_count,
        .spread = NAN,
        .unexplained = NAN,
    };
    nf_format(out->name, sizeof out->name, "%s", pool->name);
    if (pool->failed) {
        char *failure = pool_failure(pool);
        note_add(out, "%s: %s", trace.count ? "A run is left out" : "There is nothing to explain",
                 failure);
        free(failure);
    }
    if (trace.count > 0)
        explain_trace(pools, pool, &trace, out);
    else if (pool->count > 0 && pool_run(pool)->mode == NF_MODE_GAPS)
        note_add(out, "There was no gap: nothing took the CPU away.");
    else if (pool->count > 0 && pool_series(pool)->sample_count > 0)
        note_add(out, "There is nothing to explain: " NF_WHICH_COLUMN ".");
    else if (pool->count > 0)
        note_add(out, "With only a summary it cannot tell why this varies. Record each sample: for "
                      "perf stat, loop with --append instead of -r.");
    trace_close(&trace);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(left, right);
}

struct explanations explain_results(const struct results *results)
{
    struct pools pools = pools_gather(results);
    struct explanations all = {.series = xcalloc(pools.count, sizeof *all.series)};
    for (size_t i = 0; i < pools.count; i++) {
        const struct pool *baseline = baseline_of(&pools, &pools.items[i]);
        if (!baseline || baseline->count == 0)
            explain_pool(&pools, &pools.items[i], &all.series[all.count++]);
    }

    for (size_t i = 0; i < all.count; i++)
        if (!tsearch(all.series[i].name, &all.by_name, by_text))
            die("out of memory");
    return all;
}

void explanations_free(struct explanations *explanations)
{
    for (size_t i = 0; i < explanations->count; i++) {
        tdelete(explanations->series[i].name, &explanations->by_name, by_text);
        notes_free(&explanations->series[i]);
    }
    free(explanations->series);
    *explanations = (struct explanations){0};
}

const struct explanation *explanation_of(const struct explanations *explanations, const char *name)
{
    void **found = tfind(name, &explanations->by_name, by_text);
    return found ? *found : NULL;
}
