/* Choosing the unit of replication. Samples within a process or a boot are never that unit. */
#include "core/summary.h"
#include "host/compare/steps.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PROCESS_BLOCKS 10
#define SHORT_COLUMN   30

const char *const basis_names[BASIS_COUNT] = {
    "none", "exact counts", "paired runs", "paired rounds", "runs", "processes", "one boot"};

bool counts_rounds(enum basis basis)
{
    return basis == BASIS_EXACT || basis == BASIS_PAIRED_ROUNDS || basis == BASIS_ONE_BOOT;
}

/* Makes room for a replicate per round, or per block of processes. */
static void reserve(struct side *side)
{
    size_t most = PROCESS_BLOCKS;
    for (size_t i = 0; i < side->pool->count; i++)
        most += side->pool->members[i].series->round_count + 1;
    for (enum measure i = 0; i < MEASURE_COUNT; i++)
        side->replicates.values[i] = xcalloc(most, sizeof(double));
}

static void add(struct side *side, double median, double floor, const struct nf_summary *tail)
{
    double **values = side->replicates.values;
    size_t at = side->replicates.count++;
    values[MEASURE_LOG_MEDIAN][at] = median > 0 ? log(median) : NAN;
    values[MEASURE_FLOOR][at] = tail->count > 1 ? floor : NAN;
    values[MEASURE_P99][at] =
        tail_is_known(TAIL_P99, tail->count) ? tail->p99 / tail->median - 1 : NAN;
    values[MEASURE_P999][at] =
        tail_is_known(TAIL_P999, tail->count) ? tail->p999 / tail->median - 1 : NAN;
}

static void add_run(struct side *side, const struct nf_series *series)
{
    const struct nf_summary *summary = &nf_find_column(series, side->column)->summary;
    add(side, summary->median, summary->floor, &nf_find_column(series, side->tail_column)->summary);
}

static void add_samples(struct side *side, const double *values, const double *tails, size_t count)
{
    static const double probabilities[] = {0.05, 0.5, 0.95, 0.99, 0.999};
    double at[5];
    nf_quantiles(values, count, probabilities, 5, at);
    double median = at[1], floor = fmax(at[2] - at[0], side_column(side)->step) / median;
    if (tails != values)
        nf_quantiles(tails, count, probabilities, 5, at);
    add(side, median, floor,
        &(struct nf_summary){.count = count, .median = at[1], .p99 = at[3], .p999 = at[4]});
}

static void add_round(struct side *side, const struct nf_series *series, size_t round)
{
    size_t first = series->rounds[round].first;
    add_samples(side, nf_find_column(series, side->column)->values + first,
                nf_find_column(series, side->tail_column)->values + first,
                series->rounds[round].count);
}

static bool has_samples(const struct side *side, const struct nf_series *series)
{
    return series->sample_count && nf_find_column(series, side->column)->values &&
           nf_find_column(series, side->tail_column)->values;
}

static void add_paired_rounds(struct side *sides, const struct nf_series *a,
                              const struct nf_series *b)
{
    if (!has_samples(&sides[A], a) || !has_samples(&sides[B], b))
        return;
    for (size_t i = 0, j = 0; i < a->round_count && j < b->round_count;) {
        uint32_t in_a = a->rounds[i].index, in_b = b->rounds[j].index;
        if (in_a == in_b) {
            add_round(&sides[A], a, i);
            add_round(&sides[B], b, j);
        }
        i += in_a <= in_b;
        j += in_b <= in_a;
    }
}

/* Takes a pair from each run that holds both series, or from each of its rounds. */
static bool take_pairs(struct side *sides, bool by_round)
{
    const struct pool *a = sides[A].pool, *b = sides[B].pool;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        uintptr_t in_a = (uintptr_t)a->members[i].run, in_b = (uintptr_t)b->members[j].run;
        if (in_a == in_b && by_round) {
            add_paired_rounds(sides, a->members[i].series, b->members[j].series);
        } else if (in_a == in_b) {
            add_run(&sides[A], a->members[i].series);
            add_run(&sides[B], b->members[j].series);
        }
        i += in_a <= in_b;
        j += in_b <= in_a;
    }
    return sides[A].replicates.count >= LEAST_PAIRS;
}

static bool take_runs(struct side *side)
{
    for (size_t i = 0; i < side->pool->count; i++)
        add_run(side, side->pool->members[i].series);
    return side->pool->count >= LEAST_RUNS;
}

static bool take_rounds(struct side *side)
{
    for (size_t i = 0; i < side->pool->count; i++) {
        const struct nf_series *series = side->pool->members[i].series;
        for (size_t round = 0; has_samples(side, series) && round < series->round_count; round++)
            add_round(side, series, round);
    }
    return side->replicates.count > 0;
}

/* Counts could decide from one run a side, but a verdict that cheap would be taken for one on time.
 */
static bool take_exact(struct side *side, bool in_one_run)
{
    return pool_run(side->pool)->platform == NF_EMULATOR &&
           (in_one_run || side->pool->count >= LEAST_RUNS) &&
           strcmp(side_column(side)->unit, "instructions") == 0 && take_rounds(side);
}

static bool take_boot(struct side *side)
{
    for (size_t i = 0; i < side->pool->count; i++) {
        const struct member *member = &side->pool->members[i];
        if (member->run->platform != NF_BARE_METAL || !nf_series_clock(member->series).pinned)
            return false;
    }
    return take_rounds(side) && side->replicates.count >= LEAST_RUNS;
}

/* Nobody stops a sampling loop after a few samples: a short bare list has a line per process. */
static bool is_short_list(const struct pool *pool)
{
    const struct nf_series *series = pool_series(pool);
    return pool->count == 1 && pool_run(pool)->platform == NF_IMPORTED && !series->start &&
           series->round_count == 1 && series->sample_count <= SHORT_COLUMN &&
           pool_run(pool)->sampling == NF_SAMPLES_UNSTATED;
}

static bool says_processes(const struct pool *pool)
{
    return !strcmp(run_field(pool_run(pool), "replicate"), "sample");
}

/* Processes that run back to back resemble their neighbours, so neighbours count as one. */
static bool take_processes(struct side *side)
{
    if (!says_processes(side->pool) && !is_short_list(side->pool))
        return take_runs(side);
    struct samples samples = pool_samples(side->pool, side->column);
    size_t blocks = NF_MIN(samples.count, PROCESS_BLOCKS);
    for (size_t i = 0; i < blocks; i++) {
        size_t first = samples.count * i / blocks, end = samples.count * (i + 1) / blocks;
        add_samples(side, samples.values + first, samples.values + first, end - first);
    }
    free(samples.copy);
    return blocks >= LEAST_RUNS;
}

static bool try_basis(struct side *sides, enum basis basis)
{
    bool in_one_run = pool_run(sides[A].pool) == pool_run(sides[B].pool);
    sides[A].replicates.count = sides[B].replicates.count = 0;
    switch (basis) {
    case BASIS_EXACT:
        return take_exact(&sides[A], in_one_run) && take_exact(&sides[B], in_one_run);
    case BASIS_PAIRED_RUNS:
    case BASIS_PAIRED_ROUNDS:
        return take_pairs(sides, basis == BASIS_PAIRED_ROUNDS);
    case BASIS_RUNS:
        return take_runs(&sides[A]) && take_runs(&sides[B]);
    case BASIS_PROCESSES:
        return take_processes(&sides[A]) && take_processes(&sides[B]);
    case BASIS_ONE_BOOT:
        return take_boot(&sides[A]) && take_boot(&sides[B]);
    default:
        take_runs(&sides[A]);
        take_runs(&sides[B]);
        return true;
    }
}

void choose_replicates(struct comparison *comparison)
{
    static const enum basis best_first[] = {BASIS_EXACT, BASIS_PAIRED_RUNS, BASIS_PAIRED_ROUNDS,
                                            BASIS_RUNS,  BASIS_PROCESSES,   BASIS_ONE_BOOT,
                                            BASIS_NONE};
    struct side *sides = comparison->sides;
    reserve(&sides[A]);
    reserve(&sides[B]);
    size_t tried = 0;
    while (!try_basis(sides, best_first[tried]))
        tried++;
    comparison->basis = best_first[tried];

    for (int i = A; i < SIDES && comparison->basis == BASIS_PROCESSES; i++)
        if (!says_processes(sides[i].pool) && is_short_list(sides[i].pool))
            notes_add(&comparison->notes, "A list of up to %d values is taken as one per process.",
                      SHORT_COLUMN);
}
