/* Levels that belong to a whole run, a whole round, or a stretch of time. */
#include "core/summary.h"
#include "host/explain/cause/causes.h"
#include "host/explain/method/chance.h"
#include "host/explain/method/segments.h"
#include <math.h>
#include <stdlib.h>

#define MOST_GROUPS 400  /* tested; more are sampled */
#define ORDER_ALPHA 0.02 /* only chooses between two names for a difference that is certain */

/* Parts of groups are the units, since neighbouring samples are seldom independent. */
bool groups_differ(const struct inquiry *inquiry, struct spans groups)
{
    size_t picks = NF_MIN(groups.count, MOST_GROUPS), count = 0;
    size_t most_parts = picks < 5 ? 16 : picks < 100 ? 8 : 4;
    if (picks < 2)
        return false;
    struct spans parts = {picks, xcalloc(picks, sizeof *parts.items)};
    double *values = xcalloc(picks * most_parts, sizeof *values), levels[MOST_GROUPS];
    for (size_t i = 0; i < picks; i++) {
        struct span group = groups.items[pick_index(i, picks, groups.count)];
        size_t part_count = NF_MIN(group.count, most_parts);
        for (size_t part = 0; part < part_count; part++)
            values[count + part] = level_of(inquiry->residual, span_part(group, part, part_count));
        parts.items[i] = (struct span){count, drop_unknown(values + count, part_count)};
        count += parts.items[i].count;
        levels[i] = level_of(inquiry->residual, group);
    }
    bool differ = range_of(levels, picks) >= inquiry->margin;
    if (differ) {
        soften(values, count, inquiry->margin);
        differ = permutation_p(values, count, between_groups, &parts, ALPHA) <= ALPHA;
    }
    free(values);
    free(parts.items);
    return differ;
}

static void blame_groups(struct inquiry *inquiry, struct spans groups, const char *what,
                         const char *next)
{
    double *levels = levels_of(inquiry->residual, groups), ends[] = {0, 0.5, 1}, at[3];
    double excess = subtract_levels(inquiry->residual, groups, levels);
    nf_quantiles(levels, drop_unknown(levels, groups.count), ends, 3, at);
    finding_add(inquiry->out, CAUSE_ROUND, account(inquiry, excess), next,
                "The time differs between %s by more than the spread within them allows: their %zu "
                "medians lie from %s to %s of the middle one.",
                what, groups.count, signed_percent(at[0] - at[1]).text,
                signed_percent(at[2] - at[1]).text);
    free(levels);
}

void blame_runs(struct inquiry *inquiry)
{
    if (groups_differ(inquiry, inquiry->trace->runs))
        blame_groups(inquiry, inquiry->trace->runs, "runs",
                     "Something is settled once per process or boot. layout=vary,fixed, in several "
                     "runs with one seed, shows whether it is the addresses.");
}

void blame_rounds(struct inquiry *inquiry)
{
    blame_groups(
        inquiry, inquiry->trace->rounds, "rounds",
        unless_investigated(
            inquiry,
            "layout=vary,fixed tells addresses from drift; mode=investigate tries every control."));
}

static double smoothness(const double *values, size_t count, const void *context)
{
    (void)context;
    double squares = 0;
    for (size_t i = 1; i < count; i++)
        squares += (values[i] - values[i - 1]) * (values[i] - values[i - 1]);
    return -squares;
}

static bool is_inside_round(struct spans rounds, size_t sample)
{
    for (size_t i = 0; i < rounds.count; i++) {
        size_t slack = rounds.items[i].count / 20, position = sample - rounds.items[i].first;
        if (position < rounds.items[i].count)
            return position > slack && position + slack < rounds.items[i].count;
    }
    return false;
}

/* Whether each round that lies within one segment has that segment's level. */
static bool segments_fit(const struct segments *found, struct spans rounds, const double *levels)
{
    double tolerance = range_of(found->levels, found->count) / 5;
    for (size_t i = 0, at = 0; i < rounds.count; i++) {
        while (rounds.items[i].first >= found->spans[at].first + found->spans[at].count)
            at++;
        if (rounds.items[i].first + rounds.items[i].count <=
                found->spans[at].first + found->spans[at].count &&
            fabs(levels[i] - found->levels[at]) > tolerance)
            return false;
    }
    return true;
}

/* A few rounds cannot show an order. Steps in time are still the better account if they fall inside
 * rounds, or if there is just one, with several rounds on each side. */
static bool are_steps(const struct inquiry *inquiry, const double *levels)
{
    struct spans rounds = inquiry->trace->rounds;
    struct segments found =
        find_segments(inquiry->residual, inquiry->trace->count, inquiry->margin);
    size_t inside = 0;
    for (size_t i = 1; i < found.count; i++)
        inside += is_inside_round(rounds, found.spans[i].first);
    bool one_step = found.count == 2 && found.spans[0].count > 1.5 * rounds.items[0].count &&
                    found.spans[1].count > 1.5 * rounds.items[rounds.count - 1].count;
    return (one_step || 2 * inside >= found.count) && segments_fit(&found, rounds, levels);
}

bool rounds_follow_time(const struct inquiry *inquiry)
{
    struct spans rounds = inquiry->trace->rounds;
    double *levels = levels_of(inquiry->residual, rounds), sum = 0, squares = 0;
    bool follow = are_steps(inquiry, levels);
    size_t known = drop_unknown(levels, rounds.count), count = NF_MIN(known, MOST_GROUPS);
    for (size_t i = 0; i < count; i++)
        levels[i] = levels[pick_index(i, count, known)];
    soften(levels, count, inquiry->margin);
    for (size_t i = 0; i < count; i++) {
        sum += levels[i];
        squares += levels[i] * levels[i];
    }
    /* Von Neumann's ratio under 1: neighbours correlate by more than a half. */
    follow =
        follow || (-smoothness(levels, count, NULL) < squares - sum * sum / count &&
                   permutation_p(levels, count, smoothness, NULL, ORDER_ALPHA / 4) <= ORDER_ALPHA);
    free(levels);
    return follow;
}

bool blame_regime(struct inquiry *inquiry)
{
    struct segments found =
        find_segments(inquiry->residual, inquiry->trace->count, inquiry->margin);
    if (found.count < 2)
        return false;
    size_t largest = 1;
    for (size_t i = 2; i < found.count; i++)
        if (fabs(found.levels[i] - found.levels[i - 1]) >
            fabs(found.levels[largest] - found.levels[largest - 1]))
            largest = i;
    double excess =
        subtract_levels(inquiry->residual, (struct spans){found.count, found.spans}, found.levels);
    struct finding *finding = finding_add(
        inquiry->out, CAUSE_REGIME, account(inquiry, excess),
        "freq=base rules out the clock, and neighbour=none,stream shows what other cores can do; "
        "events=diagnostic counts what changes.",
        "The level changes as time passes, by %s after %zu samples",
        signed_percent(found.levels[largest] - found.levels[largest - 1]).text,
        found.spans[largest].first);
    if (found.count > 2)
        nf_append(finding->text, sizeof finding->text,
                  "; that is the largest of %zu changes, whose levels span %s", found.count - 1,
                  nf_percent(range_of(found.levels, found.count)).text);
    nf_append(finding->text, sizeof finding->text, ".");
    return true;
}
