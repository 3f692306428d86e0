/* Which series is compared with which. Every series ends up in a pair, or among the unmatched. */
#include "host/compare/match.h"
#include "host/compare/steps.h"
#include <stdlib.h>
#include <string.h>

static bool has_several_boxes(const struct pools *pools)
{
    for (size_t i = 1; i < pools->count; i++)
        if (!same_box(&pools->items[0].last.run->box, &pools->items[i].last.run->box))
            return true;
    return false;
}

/* With --counter, the pass that holds it stands for all the passes of a series. */
static bool is_other_pass(const struct pools *own, const struct pool *pool, const char *counter)
{
    if (!counter || nf_find_column(pool->last.series, counter))
        return false;
    const struct pool *holder = best_match(own, pool, &(struct match_rules){.counter = counter});
    return holder && holder->last.run == pool->last.run &&
           nf_find_column(holder->last.series, counter);
}

static void add_new(struct study *study, const struct pool *pool, const char *why)
{
    if (pool_crashed(pool))
        add_unmatched(study, pool, GAP_FAILED_IN_B, xasprintf("in B, %s", pool_failure(pool)));
    else
        add_unmatched(study, pool, GAP_ONLY_IN_B, xasprintf("%s", why));
}

/* For a series of A that no series of B chose. */
static void add_unused(struct study *study, const struct pool *pool,
                       const struct match_rules *rules)
{
    const struct pool *in_b = best_match(&study->pools[B], pool, rules);
    const struct pool *used = in_b ? best_match(&study->pools[A], in_b, rules) : NULL;
    if (!used) {
        add_unmatched(study, pool, pool->stale ? GAP_OLDER_BASELINE : GAP_ONLY_IN_A,
                      xasprintf("only in A"));
        return;
    }
    const char *file = pool->last.run->file, *used_file = used->last.run->file;
    bool older = !file || strcmp(file, used_file) == 0 ||
                 member_order(pool->last, used->last, TRAIT_CODE) == 0;
    add_unmatched(study, pool, older ? GAP_OLDER_BASELINE : GAP_OTHER_BASELINE,
                  xasprintf("only in A; %s is compared in its place", used->name));
}

static bool is_imported(const struct pools *pools)
{
    return pools->items->last.run->platform == NF_IMPORTED;
}

static void pair_sides(struct study *study, const struct compare_options *options)
{
    const struct pools *a = &study->pools[A], *b = &study->pools[B];
    if (a->count == 1 && b->count == 1 &&
        (!options->keep_names || is_imported(a) || is_imported(b))) {
        compare_pair(study, b->items->name, a->items, b->items, false, options);
        return;
    }
    struct match_rules rules = {options->counter, has_several_boxes(a) || has_several_boxes(b),
                                NULL};
    const struct pool **partners = xcalloc(b->count, sizeof(void *));
    bool *used = xcalloc(a->count, sizeof *used);
    for (size_t i = 0; i < b->count; i++) {
        if (is_other_pass(b, &b->items[i], options->counter) ||
            !(partners[i] = best_match(a, &b->items[i], &rules)))
            continue;
        used[partners[i] - a->items] = true;
        compare_pair(study, b->items[i].name, partners[i], &b->items[i], false, options);
    }
    for (size_t i = 0; i < a->count; i++)
        if (!used[i] && !is_other_pass(a, &a->items[i], options->counter))
            add_unused(study, &a->items[i], &rules);
    for (size_t i = 0; i < b->count; i++)
        if (!partners[i] && !is_other_pass(b, &b->items[i], options->counter))
            add_new(study, &b->items[i], "only in B");
    free(partners);
    free(used);
}

static bool has_variant(const struct pools *pools, const struct nf_run *run, const char *variant)
{
    for (const struct pool *pool = pools->items; pool < pools->items + pools->count; pool++)
        if ((!run || pool->last.run == run) && strcmp(pool->last.series->variant, variant) == 0)
            return true;
    return false;
}

/* A table's rows may be in any order. Its base is the variant that is called so, else the first;
 * which is a guess, unless it sorts first too. */
static const char *imported_base(struct study *study)
{
    static const char *const usual[] = {"old", "base", "baseline", "before", "main", "master"};
    const struct pools *pools = &study->pools[A];
    const char *first = "";
    for (size_t i = 0; i < ARRAY_LEN(usual); i++)
        if (has_variant(pools, NULL, usual[i]))
            return usual[i];
    for (const struct pool *pool = pools->items; pool < pools->items + pools->count; pool++) {
        const char *variant = pool->last.series->variant;
        first = *first ? first : variant;
        study->base_is_guessed |=
            *variant && pool->last.run->build_count == 0 && strverscmp(variant, first) < 0;
    }
    return first;
}

/* The variant that was built first, of those that were selected. A lone one is not its own base. */
static const char *built_base(const struct pools *pools, const struct nf_run *run)
{
    const char *first = NULL;
    for (size_t i = 0; i < run->build_count; i++) {
        if (!has_variant(pools, run, run->builds[i].variant))
            continue;
        if (first)
            return first;
        first = run->builds[i].variant;
    }
    return run->builds[0].variant;
}

/* The other variants in its run, or for a table in all of it; at least one. */
static size_t later_variants(const struct pools *pools, const struct pool *base)
{
    struct notes seen = {0};
    for (const struct pool *pool = pools->items; pool < pools->items + pools->count; pool++)
        if (*pool->last.series->variant &&
            (pool->last.run == base->last.run || base->last.run->build_count == 0))
            notes_add(&seen, "%s", pool->last.series->variant);
    return NF_MAX(seen.count, 2) - 1;
}

/* Each variant against the base, and each series without one against the first of its name. */
static void pair_within(struct study *study, const char *named,
                        const struct compare_options *options)
{
    const struct pools *pools = &study->pools[A];
    const char *of_tables = named ? named : imported_base(study);
    bool *is_base = xcalloc(pools->count, sizeof *is_base);
    size_t *partners = xcalloc(pools->count, sizeof *partners);
    for (size_t i = 0; i < pools->count; i++) {
        struct member member = pools->items[i].last;
        const char *base =
            !named && member.run->build_count > 1 ? built_base(pools, member.run) : of_tables;
        is_base[i] = *member.series->variant
                         ? strcmp(member.series->variant, base) == 0
                         : pools_find(pools, member.series->name) == &pools->items[i];
    }
    for (const struct pool *pool = pools->items; pool < pools->items + pools->count; pool++) {
        const struct nf_series *series = pool->last.series;
        if (is_base[pool - pools->items] || is_other_pass(pools, pool, options->counter))
            continue;
        const struct pool *base =
            *series->variant
                ? best_match(pools, pool, &(struct match_rules){options->counter, false, is_base})
                : pools_find(pools, series->name);
        char name[NF_NAME_SIZE];
        nf_series_name(series, false, SIZE_MAX, name);
        if (base) {
            partners[base - pools->items]++;
            compare_pair(study, *series->variant ? name : series->name, base, pool, false, options);
        } else {
            add_new(study, pool, "the base variant lacks it");
        }
    }
    bool any = study->count + study->unmatched_count > 0;
    for (size_t i = 0; i < pools->count; i++) {
        const struct pool *pool = &pools->items[i];
        if (!is_base[i] || is_other_pass(pools, pool, options->counter))
            continue;
        if (*pool->last.series->variant && partners[i] < later_variants(pools, pool))
            add_unmatched(study, pool, GAP_ONLY_IN_A, xasprintf("another variant lacks it"));
        else if (any && partners[i] == 0)
            add_unmatched(study, pool, GAP_NO_PARTNER, xasprintf("it has no variants"));
    }
    free(is_base);
    free(partners);
}

static const struct pool *named(const struct pools *pools, const char *name)
{
    struct nf_nearest nearest = {.word = name};
    for (size_t i = 0; i < pools->count; i++) {
        if (strcmp(pools->items[i].name, name) == 0)
            return &pools->items[i];
        nf_nearest_offer(&nearest, pools->items[i].name);
    }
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
            compare_pair(study, pool->name, base, pool, true, options);
}

void pair_series(struct study *study, const struct compare_options *options)
{
    const struct pools *a = &study->pools[A];
    const char *base = options->names[A];
    bool within = study->results[A] == study->results[B];
    bool names_variant =
        within && base && !options->names[B] && !pools_find(a, base) && has_variant(a, NULL, base);
    if (base && !names_variant)
        pair_named(study, &study->pools[within ? A : B], options);
    else if (within)
        pair_within(study, base, options);
    else
        pair_sides(study, options);
    if (within && !options->keep_names && a->count == 2 &&
        study->count + study->unmatched_count == 0)
        compare_pair(study, a->items[1].name, &a->items[0], &a->items[1], true, options);
}
