/* A slow start that does not come back: of each round, or of each run. */
#include "core/summary.h"
#include "core/view.h"
#include "host/explain/cause/causes.h"
#include "host/explain/method/chance.h"
#include <math.h>
#include <stdlib.h>

#define PICKS        4096
#define MOST_WINDOWS 2000
#define LEAST_ROUNDS 3

/* Groups laid over each other, so that position 0 is the first sample of each. */
struct stack {
    struct inquiry *inquiry;
    struct spans groups;
    double *levels; /* of the groups */
    size_t length;  /* the median group's */
    size_t latest; /* a warm-up is half over by this position; a later fall is a change of regime */
};

static size_t gather_positions(const struct stack *stack, size_t from, size_t to, double *out,
                               size_t most)
{
    size_t groups = NF_MIN(stack->groups.count, most), count = 0;
    for (size_t i = 0; i < groups; i++) {
        size_t index = pick_index(i, groups, stack->groups.count), first = count;
        struct span group = stack->groups.items[index];
        if (from < NF_MIN(to, group.count))
            count += gather(stack->inquiry->residual,
                            (struct span){group.first + from, NF_MIN(to, group.count) - from},
                            out + count, most / groups);
        while (first < count)
            out[first++] -= stack->levels[index];
    }
    return drop_unknown(out, count);
}

static double level_at(const struct stack *stack, size_t from, size_t to)
{
    double values[PICKS / 4];
    return nf_median(values, gather_positions(stack, from, to, values, ARRAY_LEN(values)));
}

/* Slow rounds and plateaus come back, and a warm-up does not. Short windows also catch stray
 * spikes, so a few of those may reach the level. */
static bool comes_back(const struct stack *stack, size_t prefix, double level)
{
    size_t width = prefix < 8 ? prefix : prefix / 2;
    width = NF_MIN(width, NF_MAX(stack->inquiry->trace->rounds.items[0].count, 3));
    size_t from = NF_MIN(4 * prefix, stack->latest + stack->latest / 2);
    size_t windows = (stack->length - from) / width, tried = NF_MIN(windows, MOST_WINDOWS);
    double allowed = 0.05 * tried / width;
    for (size_t i = 0; i < tried && allowed >= 0; i++) {
        size_t first = from + pick_index(i, tried, windows) * width;
        allowed -= level_at(stack, first, first + width) >= level;
    }
    return allowed < 0;
}

static double prefix_p(const struct stack *stack, size_t prefix)
{
    double early[PICKS], *later = xcalloc(MANY_VALUES, sizeof *later);
    size_t early_count = gather_positions(stack, 0, prefix, early, PICKS);
    size_t later_count = gather_positions(stack, prefix, SIZE_MAX, later, MANY_VALUES);
    double p = larger_p(early, early_count, later, later_count,
                        fmax(stack->inquiry->margin, stack->inquiry->step));
    free(later);
    return p;
}

/* The longest prefix that is a warm-up, or 0. */
static size_t find_prefix(const struct stack *stack)
{
    const struct trace *trace = stack->inquiry->trace;
    double steady = level_at(stack, stack->length / 2, stack->length);
    double after = level_at(stack, stack->latest, stack->latest + NF_MAX(stack->length / 25, 3));
    bool across_rounds = stack->groups.count < trace->rounds.count;
    for (size_t prefix = stack->latest; prefix > 0;
         prefix = prefix > 8 ? prefix * 3 / 4 : prefix - 1) {
        double excess = level_at(stack, 0, prefix) - steady;
        /* Some round is always the slowest, so a whole first one has to stand out further. */
        double reach = across_rounds && 2 * prefix > trace->rounds.items[0].count ? 0.3 : 0.5;
        if (excess >= stack->inquiry->margin && !(after - steady > excess / 2) &&
            level_at(stack, 0, (prefix + 3) / 4) - steady > excess / 2 &&
            !comes_back(stack, prefix, steady + reach * excess) &&
            prefix_p(stack, prefix) < (prefix == 1 ? ALPHA : ALPHA / 4))
            return prefix;
    }
    return 0;
}

static size_t bin_end(size_t position)
{
    return position + 1 + position / 8;
}

/* Goes on from the prefix's middle until the level is that of what comes well after. */
static size_t find_end(const struct stack *stack, size_t prefix, double tolerance, double *steady)
{
    for (size_t end = (prefix + 1) / 2;; end = bin_end(end)) {
        size_t later = NF_MIN(4 * end, stack->length / 2);
        *steady = level_at(stack, later, NF_MIN(NF_MAX(2 * later, later + 16), stack->length));
        if (end >= stack->length / 2 || level_at(stack, end, bin_end(end)) - *steady <= tolerance)
            return end;
    }
}

/* Sets the warm-up aside, up to the end of the bin that it may reach into, and returns its excess.
 */
static double take_out(const struct stack *stack, size_t end, double steady)
{
    double excess = 0;
    for (size_t from = 0; from < end; from = bin_end(from)) {
        size_t to = NF_MIN(bin_end(from), end);
        excess +=
            capped(fmax(level_at(stack, from, to) - steady, 0)) * (to - from) * stack->groups.count;
    }
    size_t reach = end + end / 16;
    for (size_t i = 0; i < stack->groups.count; i++)
        for (size_t j = 0; j < NF_MIN(reach, stack->groups.items[i].count); j++)
            stack->inquiry->residual[stack->groups.items[i].first + j] = NAN;
    return excess;
}

static size_t median_length(struct spans groups)
{
    double *lengths = xcalloc(groups.count, sizeof *lengths);
    for (size_t i = 0; i < groups.count; i++)
        lengths[i] = groups.items[i].count;
    size_t length = (size_t)nf_median(lengths, groups.count);
    free(lengths);
    return length;
}

static bool blame_starts(struct inquiry *inquiry, struct spans groups, size_t shortest,
                         const char *scope)
{
    struct stack stack = {inquiry, groups, NULL, median_length(groups), 0};
    if (stack.length < 3)
        return false;
    stack.latest = stack.length / 5 + 1;
    stack.levels = levels_of(inquiry->residual, groups);
    size_t prefix = find_prefix(&stack);
    if (prefix >= shortest) {
        double steady, first = level_at(&stack, 0, (prefix + 7) / 8);
        double height = level_at(&stack, 0, prefix) - level_at(&stack, prefix, stack.length);
        size_t end = find_end(&stack, prefix, fmax(inquiry->margin / 2, height / 16), &steady);
        size_t batch = nf_series_batch(inquiry->trace->pieces->series);
        char next[96];
        nf_format(next, sizeof next, "warmup=%zu leaves these calls out; cache=cold repeats them.",
                  2 * end * batch + 5);
        finding_add(inquiry->out, CAUSE_WARMUP, account(inquiry, take_out(&stack, end, steady)),
                    next, "%s starts slow, at %s, and has settled after about %zu sample%s.", scope,
                    signed_percent(first - steady).text, end, nf_plural(end));
        if (groups.count == 1)
            inquiry->out->changes[inquiry->out->change_count++] = end;
    }
    free(stack.levels);
    return prefix >= shortest;
}

void blame_warmup(struct inquiry *inquiry)
{
    const struct trace *trace = inquiry->trace;
    const char *scope = trace->runs.count > 1 ? "Each run" : "The series";
    bool found = false;
    /* A long decay also makes each round start slower than it ends, so it goes first. A short one
     * may only be the first round's, so it goes last. */
    if (trace->rounds.count >= LEAST_ROUNDS * trace->runs.count) {
        size_t shortest = NF_MIN(trace->rounds.items[0].count / 2, trace->runs.items[0].count / 6);
        found = blame_starts(inquiry, trace->runs, NF_MAX(shortest, 1), scope);
        blame_starts(inquiry, trace->rounds, 1, "Each round");
    }
    if (!found)
        blame_starts(inquiry, trace->runs, 1, scope);
}
