/* Pairing the series, and taking each pair through the steps of a comparison. */
#include "host/compare/steps.h"
#include <stdlib.h>
#include <string.h>

static void add_unmatched(struct study *study, const struct pool *pool, enum gap gap, char *why)
{
    study->unmatched[study->unmatched_count++] = (struct unmatched){pool, gap, why};
}

static void add_failed(struct study *study, const struct pool *pool, int side)
{
    char *failure = pool_failure(pool);
    add_unmatched(study, pool, side == A ? GAP_FAILED_IN_A : GAP_FAILED_IN_B,
                  xasprintf("in %c, %s", 'A' + side, failure));
    free(failure);
}

static void compare_pair(struct study *study, const char *name, const struct pool *a,
                         const struct pool *b, const struct compare_options *options)
{
    if (a->count + b->count == 0 && !pool_crashed(b) && !pool_crashed(a)) {
        add_unmatched(study, a, GAP_SKIPPED_IN_BOTH, pool_failure(b));
        return;
    }
    if (a->count == 0 || b->count == 0) {
        bool in_b = b->count == 0 || pool_crashed(b);
        add_failed(study, in_b ? b : a, in_b ? B : A);
        return;
    }
    struct comparison comparison = {.sides = {{.pool = a}, {.pool = b}}};
    struct nf_error error;
    if (!choose_counter(&comparison, options->counter, &error)) {
        add_unmatched(study, a, GAP_NO_COUNTER, xasprintf("%s", error.text));
        notes_release(&comparison.notes);
        return;
    }
    nf_format(comparison.name, sizeof comparison.name, "%s", name);
    for (struct side *side = comparison.sides; side < comparison.sides + SIDES; side++)
        side->figures = figures_of(side->pool, side->column, side->tail_column);
    bool same_work = check_fairness(&comparison, &study->unfair);
    choose_replicates(&comparison);
    judge(&comparison, options->margin);
    comparison.os_cost = describe_os_cost(&comparison, same_work);
    study->comparisons[study->count++] = comparison;
}

static const struct pool *named(const struct pools *pools, const char *name)
{
    const struct pool *pool = pools_find(pools, name);
    if (pool)
        return pool;
    struct nf_nearest nearest = {.word = name};
    for (size_t i = 0; i < pools->count; i++)
        nf_nearest_offer(&nearest, pools->items[i].name);
    die("no series is called %s; the nearest is %s", name, nearest.best);
}

/* --new, or else every other series, against --base. */
static void pair_named(struct study *study, const struct pools *in_b,
                       const struct compare_options *options)
{
    const struct pool *base = named(&study->pools[A], options->names[A]);
    const struct pool *only = options->names[B] ? named(in_b, options->names[B]) : NULL;
    if (only == base)
        die("--base and --new name the same series");
    for (const struct pool *pool = in_b->items; pool < in_b->items + in_b->count; pool++)
        if (only ? pool == only : pool != base)
            compare_pair(study, pool->name, base, pool, options);
}

static bool is_imported(const struct results *results)
{
    return results->runs[0].platform == NF_IMPORTED;
}

static void pair_by_name(struct study *study, const struct compare_options *options)
{
    const struct pools *a = &study->pools[A], *b = &study->pools[B];
    if (a->count == 1 && b->count == 1 &&
        (!options->keep_names || is_imported(study->results[A]) ||
         is_imported(study->results[B]))) {
        compare_pair(study, b->items->name, a->items, b->items, options);
        return;
    }
    for (const struct pool *pool = a->items; pool < a->items + a->count; pool++) {
        const struct pool *other = pools_find(b, pool->name);
        if (other)
            compare_pair(study, pool->name, pool, other, options);
        else
            add_unmatched(study, pool, GAP_ONLY_IN_A, xasprintf("only in A"));
    }
    for (const struct pool *pool = b->items; pool < b->items + b->count; pool++) {
        if (pools_find(a, pool->name))
            continue;
        if (pool_crashed(pool))
            add_failed(study, pool, B);
        else
            add_unmatched(study, pool, GAP_ONLY_IN_B, xasprintf("only in B"));
    }
}

/* Writes the name without its variant, if it has one. */
static void stem_of(const char *name, char stem[NF_NAME_SIZE])
{
    const char *variant = strstr(name, "/variant=");
    if (variant)
        nf_format(stem, NF_NAME_SIZE, "%.*s%s", (int)(variant - name), name,
                  strchrnul(variant + 1, '/'));
}

/* Each variant against the first of its stem. */
static void pair_variants(struct study *study, const struct compare_options *options)
{
    const struct pools *pools = &study->pools[A];
    char(*stems)[NF_NAME_SIZE] = xcalloc(pools->count, sizeof *stems);
    for (size_t i = 0; i < pools->count; i++)
        stem_of(pools->items[i].name, stems[i]);
    for (size_t base = 0; base < pools->count; base++) {
        bool alone = *stems[base];
        for (size_t i = base + 1; *stems[base] && i < pools->count; i++) {
            if (strcmp(stems[base], stems[i]) != 0)
                continue;
            compare_pair(study, stems[base], &pools->items[base], &pools->items[i], options);
            *stems[i] = '\0';
            alone = false;
        }
        if (alone)
            add_unmatched(study, &pools->items[base], GAP_ONLY_IN_A,
                          xasprintf("no other variant has it"));
    }
    free(stems);
}

struct study study_compare(const struct results *a, const struct results *b,
                           const struct compare_options *options)
{
    struct study study = {.results = {a, b ? b : a}, .pools = {pools_gather(a)}};
    if (b)
        study.pools[B] = pools_gather(b);
    size_t most = study.pools[A].count + study.pools[B].count + 1;
    study.comparisons = xcalloc(most, sizeof *study.comparisons);
    study.unmatched = xcalloc(most, sizeof *study.unmatched);

    const struct pool *items = study.pools[A].items;
    if (options->names[A])
        pair_named(&study, &study.pools[b ? B : A], options);
    else if (b)
        pair_by_name(&study, options);
    else
        pair_variants(&study, options);
    if (!b && !options->keep_names && study.pools[A].count == 2 &&
        study.count + study.unmatched_count == 0)
        compare_pair(&study, items[1].name, &items[0], &items[1], options);
    return study;
}

void study_free(struct study *study)
{
    for (size_t i = 0; i < study->count; i++) {
        struct comparison *comparison = &study->comparisons[i];
        for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
            free(comparison->sides[A].replicates.values[measure]);
            free(comparison->sides[B].replicates.values[measure]);
        }
        notes_release(&comparison->notes);
        free(comparison->os_cost);
    }
    for (size_t i = 0; i < study->unmatched_count; i++)
        free(study->unmatched[i].why);
    free(study->comparisons);
    free(study->unmatched);
    notes_release(&study->unfair);
    pools_free(&study->pools[A]);
    pools_free(&study->pools[B]);
}
