#include "host/model/pool.h"
#include "core/view.h"
#include <search.h>
#include <stdlib.h>
#include <string.h>

static int by_identity(const void *a, const void *b)
{
    return member_order(((const struct pool *)a)->last, ((const struct pool *)b)->last,
                        TRAIT_COUNT);
}

static int by_line_of_versions(const void *a, const void *b)
{
    struct member one = ((const struct pool *)a)->last, other = ((const struct pool *)b)->last;
    int order = strcmp(one.run->file ? one.run->file : "", other.run->file ? other.run->file : "");
    return order ? order : member_order(one, other, TRAIT_CODE);
}

static int by_series_name(const void *a, const void *b)
{
    return strcmp(((const struct pool *)a)->name, ((const struct pool *)b)->name);
}

/* The tree's place for the equal of this pool, which it becomes if there is none. */
static struct pool **place_in(void **tree, struct pool *pool,
                              int (*order)(const void *, const void *))
{
    struct pool **place = tsearch(pool, tree, order);
    if (!place)
        die("out of memory");
    return place;
}

static void add_member(struct pools *pools, void **tree, struct member member)
{
    struct pool *unused = &pools->items[pools->count];
    *unused = (struct pool){.name = member.series->name, .last = member};
    struct pool *pool = *place_in(tree, unused, by_identity);
    pools->count += pool == unused;
    pool->last = member;
    bool never_began = !member.run->complete && member.series->sample_count == 0 &&
                       (member.run->platform != NF_IMPORTED || member.series->column_count == 0);
    if (member.series->status == NF_OK && !never_began) {
        pool->members = grow_array(pool->members, pool->count, pool->count + 1, sizeof member);
        pool->members[pool->count++] = member;
    } else if (!pool_crashed(pool)) {
        pool->failed = member.series;
    }
}

/* Within a file the order is certain, whatever the box's clock said. Between files it is not, so
 * nothing there replaces anything. */
static void drop_replaced(struct pools *pools, const struct results *results)
{
    bool *replaced = xcalloc(pools->count, sizeof(bool));
    bool *rebuilt = xcalloc(results->run_count, sizeof(bool));
    void *tree = NULL;
    for (struct pool *pool = pools->items; pool < pools->items + pools->count; pool++) {
        struct pool **newest = place_in(&tree, pool, by_line_of_versions);
        if (*newest == pool)
            continue;
        struct pool *older = (*newest)->last.run < pool->last.run ? *newest : pool;
        *newest = older == pool ? *newest : pool;
        replaced[older - pools->items] = true;
        rebuilt[older->last.run - results->runs] |=
            strcmp(older->last.run->code_hash, (*newest)->last.run->code_hash) != 0;
    }
    for (size_t i = 0; i < pools->count; i++) {
        pools->items[i].stale = rebuilt[pools->items[i].last.run - results->runs];
        pools->items[i - pools->replaced] = pools->items[i];
        pools->replaced += replaced[i];
    }
    pools->count -= pools->replaced;
    free(replaced);
    free(rebuilt);
}

/* The first way in which a pool differs from a namesake, as a part of its name. */
static void name_difference(struct member own, struct member other, size_t run_number, char *out)
{
    struct nf_param axis, others;
    for (size_t i = 0; nf_series_axis(own.series, i, &axis); i++) {
        if (nf_control_named(axis.name) != NF_CONTROL_CPU &&
            find_axis(other.series, &axis, i, &others) && strcmp(axis.text, others.text) != 0) {
            nf_format(out, NF_NAME_SIZE, "/%s=%s", axis.name, axis.text);
            return;
        }
    }
    enum trait trait = 0;
    while (trait < TRAIT_COUNT && !strcmp(member_trait(own, trait), member_trait(other, trait)))
        trait++;
    if (trait <= TRAIT_BUILD_TYPE)
        nf_format(out, NF_NAME_SIZE, "/%s=%s", trait_keys[trait], member_trait(own, trait));
    else
        nf_format(out, NF_NAME_SIZE, "/run=%zu", run_number);
}

static void name_apart(struct pool *first, const struct results *results)
{
    for (struct pool *pool = first; pool; pool = pool->namesake) {
        char parts[NF_NAME_SIZE] = "", part[NF_NAME_SIZE];
        for (const struct pool *other = first; other; other = other->namesake) {
            if (other == pool)
                continue;
            name_difference(pool->last, other->last, pool->last.run - results->runs + 1, part);
            if (!strstr(parts, part))
                nf_append(parts, sizeof parts, "%s", part);
        }
        pool->name = xasprintf("%s%s", pool->last.series->name, parts);
    }
}

static void index_by_name(struct pools *pools, const struct results *results)
{
    /* The tree holds copies, whose names stay those of the series, and which lead to the pools. */
    struct pool *heads = xcalloc(pools->count, sizeof *heads);
    for (size_t i = pools->count; i-- > 0;) {
        heads[i].name = pools->items[i].name;
        struct pool *head = *place_in(&pools->by_name, &heads[i], by_series_name);
        pools->items[i].namesake = head->namesake;
        head->namesake = &pools->items[i];
    }
    for (size_t i = 0; i < pools->count; i++)
        if (heads[i].namesake && heads[i].namesake->namesake)
            name_apart(heads[i].namesake, results);
}

struct pools pools_gather(const struct results *results)
{
    size_t most = 1;
    void *tree = NULL;
    for (size_t r = 0; r < results->run_count; r++)
        most += results->runs[r].series_count;
    struct pools pools = {.items = xcalloc(most, sizeof *pools.items)};
    for (const struct nf_run *run = results->runs; run < results->runs + results->run_count; run++)
        for (size_t s = 0; s < run->series_count && !run->refusal[0]; s++)
            add_member(&pools, &tree, (struct member){run, &run->series[s]});
    drop_replaced(&pools, results);
    index_by_name(&pools, results);
    return pools;
}

struct pool *pools_find(const struct pools *pools, const char *name)
{
    struct pool **head = tfind(&(struct pool){.name = name}, &pools->by_name, by_series_name);
    return head ? (*head)->namesake : NULL;
}

struct member pool_member(const struct pool *pool)
{
    return pool->count ? pool->members[pool->count - 1] : pool->last;
}

const struct nf_series *pool_series(const struct pool *pool)
{
    return pool_member(pool).series;
}

const struct nf_run *pool_run(const struct pool *pool)
{
    return pool_member(pool).run;
}

bool pool_crashed(const struct pool *pool)
{
    return pool->failed &&
           (pool->failed->status == NF_CRASHED || pool->failed->status == NF_TIMEOUT);
}

char *pool_failure(const struct pool *pool)
{
    const char *why = nf_fact(&pool->failed->facts, "why");
    if (pool->failed->status == NF_OK)
        return xasprintf("its run ended before its first sample");
    return xasprintf("%s%s%s", nf_status_words(pool->failed), *why ? ": " : "", why);
}
