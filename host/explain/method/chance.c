#include "host/explain/method/chance.h"

#include "core/summary.h"
#include "host/cli/cli.h"
#include "host/explain/method/levels.h"
#include "host/stats/ranks.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RANK_SUM_MOST 4096 /* past this, the tests on order statistics have power to spare */
#define ENOUGH_ORDERS 10   /* as extreme as the real one: Besag and Clifford's early stop */

/* The top of a lognormal sample (sigma 1) stands apart about this often, and that of a lighter tail
 * less. Where the large values fall is independent of how large they are, so the two multiply. */
#define APART_CHANCE 0.05

static double log_choose(double n, double k)
{
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

double hypergeometric_at_least(double hits, double draws, double marked, double total)
{
    if (draws > total || hits > marked || hits * total <= draws * marked)
        return 1;
    double term = exp(log_choose(marked, hits) + log_choose(total - marked, draws - hits) -
                      log_choose(total, draws));
    double sum = 0;
    while (term > sum * 1e-9) {
        sum += term;
        term *= (marked - hits) * (draws - hits);
        hits++;
        term /= hits * (total - marked - draws + hits);
    }
    return fmin(sum, 1);
}

/* In what follows `few` is the smaller group, and sign is -1 if it is the one thought lower. */
struct sides {
    const double *few, *many;
    size_t few_count, many_count;
    double sign;
};

static double at_or_beyond(const double *values, size_t count, double edge, double sign)
{
    size_t beyond = 0;
    for (size_t i = 0; i < count; i++)
        beyond += sign * values[i] >= sign * edge;
    return beyond;
}

/* The value that this share of them reach. */
static double edge_of(const double *values, size_t count, double share, double sign)
{
    double inside = count > 1 ? (ceil(share * count) - 1) / (count - 1) : 0;
    return nf_quantile(values, count, sign > 0 ? 1 - inside : inside);
}

static double order_statistic_p(const struct sides *sides, double share)
{
    double edge = edge_of(sides->few, sides->few_count, share, sides->sign);
    double hits = at_or_beyond(sides->few, sides->few_count, edge, sides->sign);
    double others = at_or_beyond(sides->many, sides->many_count, edge, sides->sign);
    return hypergeometric_at_least(hits, sides->few_count, hits + others,
                                   sides->few_count + sides->many_count);
}

static bool stand_apart(const struct sides *sides, double resolution)
{
    double nearest = edge_of(sides->few, sides->few_count, 1, sides->sign);
    double farthest = edge_of(sides->many, sides->many_count, 1, -sides->sign);
    double reach = fabs(farthest - nf_median(sides->many, sides->many_count));
    return sides->sign * (nearest - farthest) > 2 * fmax(reach, resolution);
}

double larger_p(const double *a, size_t a_count, const double *b, size_t b_count, double resolution)
{
    static const double shares[] = {0.75, 0.5, 0.1};
    if (a_count == 0 || b_count == 0)
        return 1;
    struct sides sides = a_count <= b_count ? (struct sides){a, b, a_count, b_count, 1}
                                            : (struct sides){b, a, b_count, a_count, -1};
    double whole = order_statistic_p(&sides, 1), part = 1;
    if (stand_apart(&sides, resolution))
        return whole * APART_CHANCE;
    for (size_t i = 0; i < ARRAY_LEN(shares); i++)
        part = fmin(part, order_statistic_p(&sides, shares[i]));
    if (a_count + b_count <= RANK_SUM_MOST && sides.few_count >= 4) {
        struct rank_test test = mann_whitney(b, b_count, a, a_count);
        part = fmin(part, test.auc > 0.5 ? test.p / 2 : 1);
    }
    /* Bonferroni: half of the level goes to the whole group, and an eighth to each other test. */
    return fmin(fmin(2 * whole, 8 * part), 1);
}

double permutation_p(const double *values, size_t count, statistic *measure, const void *context,
                     double alpha)
{
    double *order = memcpy(xcalloc(count, sizeof *order), values, count * sizeof *order);
    double observed = measure(values, count, context);
    size_t most = (size_t)(ENOUGH_ORDERS / alpha), tried = 0, as_large = 0;
    uint64_t state = 1;
    for (; tried < most && as_large < ENOUGH_ORDERS; tried++) {
        for (size_t left = count; left > 1; left--) {
            size_t other = (nf_random(&state) >> 32) * left >> 32;
            double moved = order[other];
            order[other] = order[left - 1];
            order[left - 1] = moved;
        }
        as_large += measure(order, count, context) >= observed - 1e-9 * fabs(observed);
    }
    free(order);
    return (as_large + 1.0) / (tried + 1.0);
}

double between_groups(const double *values, size_t count, const void *context)
{
    const struct spans *groups = context;
    double squares = 0, total = 0;
    for (size_t i = 0; i < groups->count; i++) {
        double sum = 0;
        for (size_t j = 0; j < groups->items[i].count; j++)
            sum += values[groups->items[i].first + j];
        squares += sum * sum / NF_MAX(groups->items[i].count, 1);
        total += sum;
    }
    return squares - total * total / count;
}

void soften(double *values, size_t count, double least)
{
    static const double quartiles[] = {0.25, 0.5, 0.75};
    double at[3];
    nf_quantiles(values, count, quartiles, 3, at);
    double unit = fmax(at[2] - at[0], least);
    for (size_t i = 0; i < count; i++)
        values[i] = asinh((values[i] - at[1]) / unit);
}
