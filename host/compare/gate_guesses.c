/* Other tools' files and plain tables leave much unsaid. The gate passes nothing on a guess. */
#include "core/summary.h"
#include "host/compare/gate.h"
#include "host/compare/steps.h"
#include <stdlib.h>
#include <string.h>

/* What spreads wider than this may be several things, one of which could slow down unseen. */
#define WIDEST_SPREAD 0.5

static void judge_direction(struct gate_item *item)
{
    const struct comparison *comparison = item->comparison;
    const struct nf_column *column = side_column(&comparison->sides[B]);
    if (!has_direction(column) && comparison->cost.high < 1 &&
        exceeds(1 / comparison->cost.estimate, 1 + comparison->margin))
        OBJECT(item, GATE_UNDECIDED,
               "%s fell, and nothing shows whether that is better. Give --better lower or "
               "--better higher.",
               column->name);
}

static double median_of(const struct side *side, const char *name)
{
    struct samples samples = pool_samples(side->pool, name);
    double median = nf_median(samples.values, samples.count);
    free(samples.copy);
    return median;
}

/* In a test of fixed length the time stands still, and the result is in another column. */
static void judge_other_column(struct gate_item *item, const struct nf_column *column)
{
    const struct comparison *comparison = item->comparison;
    const struct side *sides = comparison->sides;
    if (has_direction(column) && column->role > NF_ROLE_OTHER_CLOCK)
        return;
    double before = median_of(&sides[A], column->name), after = median_of(&sides[B], column->name);
    double worse = column->role == NF_ROLE_RATE ? before / after
                   : has_direction(column)      ? after / before
                                                : fmax(before / after, after / before);
    bool is_small_part = column->quantity == NF_NS && side_column(&sides[B])->quantity == NF_NS &&
                         after - before < comparison->margin * sides[A].figures.median;
    if (exceeds(worse, 1 + fmax(comparison->margin, LEAST_DRIFT)) && !is_small_part)
        OBJECT(item, GATE_UNDECIDED,
               "%s went from %s to %s, and is not judged. Name the measurement with --counter.",
               column->name, nf_number(before).text, nf_number(after).text);
}

/* A folder's files are taken as runs of one thing, and so are a table's rows. */
static void judge_mixture(struct gate_item *item)
{
    const struct side *side = &item->comparison->sides[A];
    const struct nf_series *series = pool_series(side->pool);
    double widest = fmax(WIDEST_SPREAD, item->comparison->margin);
    struct member least = side->pool->members[0], most = least;
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < side->pool->count; i++) {
        struct member member = side->pool->members[i];
        double median = nf_find_column(member.series, side->column)->summary.median;
        least = median < low ? member : least;
        most = median > high ? member : most;
        low = fmin(low, median);
        high = fmax(high, median);
    }
    if (high > low * (1 + widest) && least.run->file &&
        strcmp(least.run->file, most.run->file) != 0)
        OBJECT(item, GATE_UNDECIDED,
               "%s and %s are taken as runs of one benchmark, but give %s and %s. If they are two, "
               "give them different names, or check them one at a time.",
               least.run->file, most.run->file, nf_number(low).text, nf_number(high).text);
    else if (*series->grouping && side->figures.floor > widest)
        OBJECT(item, GATE_UNDECIDED,
               "Its rows spread by %s, and may be of several benchmarks. If the column '%s' tells "
               "them apart, rename it param_%s; if not, remove it.",
               nf_percent(side->figures.floor).text, series->grouping, series->grouping);
}

void gate_judge_guesses(struct gate_item *item, const struct compare_options *options)
{
    const struct side *side = &item->comparison->sides[B];
    const struct nf_series *series = pool_series(side->pool);
    const struct nf_column *main = side_column(side);
    if (pool_run(side->pool)->platform != NF_IMPORTED)
        return;
    judge_mixture(item);
    judge_direction(item);
    if (options->counter || pool_run(side->pool)->tool || main->role == NF_ROLE_CYCLES ||
        main->role == NF_ROLE_TSC)
        return;
    for (size_t i = 0; i < series->column_count; i++)
        if (&series->columns[i] != main)
            judge_other_column(item, &series->columns[i]);
}
