#include "host/model/pool.h"
#include "core/summary.h"
#include <malloc.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define TRIM_VALUES (1 << 19) /* moved before the allocator is made to give their old room back */

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct pool *)left)->name, ((const struct pool *)right)->name);
}

static void add_member(struct pools *pools, struct member member)
{
    struct pool *unused = &pools->items[pools->count];
    unused->name = member.series->name;
    struct pool **found = tsearch(unused, &pools->by_name, by_name);
    if (!found)
        die("out of memory");
    struct pool *pool = *found;
    pools->count += pool == unused;

    if (member.series->status == NF_OK) {
        pool->members = xreallocarray(pool->members, pool->count + 1, sizeof member);
        pool->members[pool->count++] = member;
    } else if (!pool_crashed(pool)) {
        pool->failed = member.series;
    }
}

struct pools pools_gather(const struct results *results)
{
    size_t most = 1;
    for (size_t r = 0; r < results->run_count; r++)
        most += results->runs[r].series_count;
    struct pools pools = {.items = xcalloc(most, sizeof *pools.items)};
    for (size_t r = 0; r < results->run_count; r++)
        for (size_t s = 0; s < results->runs[r].series_count; s++)
            add_member(&pools, (struct member){&results->runs[r], &results->runs[r].series[s]});
    return pools;
}

const struct pool *pools_find(const struct pools *pools, const char *name)
{
    struct pool **found = tfind(&(struct pool){.name = name}, &pools->by_name, by_name);
    return found ? *found : NULL;
}

static void free_members(void *pool)
{
    free(((struct pool *)pool)->members);
}

void pools_free(struct pools *pools)
{
    tdestroy(pools->by_name, free_members);
    free(pools->items);
}

const struct nf_series *pool_series(const struct pool *pool)
{
    return pool->members[pool->count - 1].series;
}

const struct nf_run *pool_run(const struct pool *pool)
{
    return pool->members[pool->count - 1].run;
}

size_t pool_sample_count(const struct pool *pool, const char *column)
{
    size_t count = 0;
    for (size_t i = 0; i < pool->count; i++) {
        const struct nf_column *found = nf_find_column(pool->members[i].series, column);
        count += found && found->values ? pool->members[i].series->sample_count : 0;
    }
    return count;
}

bool pool_crashed(const struct pool *pool)
{
    return pool->failed && pool->failed->status != NF_SKIPPED;
}

char *pool_failure(const struct pool *pool)
{
    const char *why = nf_fact(&pool->failed->facts, "why");
    return xasprintf("%s%s%s", nf_status_names[pool->failed->status], *why ? ": " : "", why);
}

/* NULL if that member has no samples of it. */
static struct nf_column *sampled(const struct pool *pool, size_t member, const char *name)
{
    const struct nf_series *series = pool->members[member].series;
    const struct nf_column *found = nf_find_column(series, name);
    return found && found->values && series->sample_count
               ? &series->columns[found - series->columns]
               : NULL;
}

static void join_column(struct results *results, const struct pool *pool, const char *name)
{
    double *block = NULL;
    for (size_t i = 0, used = 0, trimmed = 0; i < pool->count; i++) {
        struct nf_column *column = sampled(pool, i, name);
        size_t count = pool->members[i].series->sample_count;
        if (!column)
            continue;
        if (block) {
            memcpy(block + used, column->values, count * sizeof *block);
            free(column->values);
            results->guests = grow_array(results->guests, results->guest_count,
                                         results->guest_count + 1, sizeof(struct nf_column *));
            results->guests[results->guest_count++] = column;
        } else {
            block = xreallocarray(column->values, pool_sample_count(pool, name), sizeof *block);
        }
        column->values = block + used;
        used += count;
        if (used - trimmed >= TRIM_VALUES) {
            malloc_trim(0);
            trimmed = used;
        }
    }
}

void pools_join(struct results *results)
{
    struct pools pools = pools_gather(results);
    for (const struct pool *pool = pools.items; pool < pools.items + pools.count; pool++) {
        const struct nf_column *column = pool->count > 1 ? nf_main_column(pool_series(pool)) : NULL;
        if (column)
            join_column(results, pool, column->name);
    }
    pools_free(&pools);
}

struct samples pool_samples(const struct pool *pool, const char *name)
{
    struct samples samples = {0};
    for (size_t i = 0; i < pool->count; i++) {
        const struct nf_column *column = sampled(pool, i, name);
        size_t count = pool->members[i].series->sample_count;
        if (!column)
            continue;
        if (!samples.values)
            samples.values = column->values;
        if (!samples.copy && column->values != samples.values + samples.count) {
            samples.copy = xcalloc(pool_sample_count(pool, name), sizeof(double));
            samples.values = memcpy(samples.copy, samples.values, samples.count * sizeof(double));
        }
        if (samples.copy)
            memcpy(samples.copy + samples.count, column->values, count * sizeof(double));
        samples.count += count;
    }
    return samples;
}

double pool_typical(const struct pool *pool, const char *column, size_t field)
{
    double *known = xcalloc(pool->count, sizeof *known);
    size_t count = 0;
    for (size_t i = 0; i < pool->count; i++) {
        const struct nf_column *found = nf_find_column(pool->members[i].series, column);
        if (!found)
            continue;
        memcpy(&known[count], (const char *)&found->summary + field, sizeof *known);
        count += isfinite(known[count]) != 0;
    }
    double typical = nf_median(known, count);
    free(known);
    return typical;
}
