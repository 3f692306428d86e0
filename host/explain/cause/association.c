#include "host/explain/cause/association.h"

#include "core/summary.h"
#include "host/explain/method/chance.h"
#include "host/stats/distributions.h"
#include <math.h>
#include <stdlib.h>

#define STRETCHES    512
#define ENOUGH_UNITS 8
#define LEAST_UNIT   3   /* samples */
#define USEFUL       0.2 /* of what a fit moves must be gain; for normal data, a correlation of 0.4 */
#define UNIT_FIT     0.5 /* of the variance between units must be explained */
/* With few rounds, any two things that differ between them go together. Events cannot cost more
 * than the whole time, so a real cause moves at least in proportion; this leaves some slack. */
#define STEEPEST_FOR_FEW 2

struct pair {
    double x, y;
};

struct pairs {
    size_t count;
    struct pair *items;
};

/* Rare slow samples would slip through an even choice, so every other pick is the stretch that
 * holds its part's farthest sample. */
static size_t choose_stretch(const float *residual, struct spans all, size_t pick)
{
    size_t chosen = pick_index(pick, STRETCHES, all.count);
    struct span part = span_part((struct span){0, all.count}, pick, STRETCHES);
    float farthest = 0;
    for (size_t i = part.first; pick % 2 && i < part.first + part.count; i++)
        for (size_t j = 0; j < all.items[i].count; j++)
            if (fabsf(residual[all.items[i].first + j]) > farthest) {
                farthest = fabsf(residual[all.items[i].first + j]);
                chosen = i;
            }
    return chosen;
}

struct probe probe_open(const struct inquiry *inquiry)
{
    struct spans rounds = inquiry->trace->rounds;
    struct probe probe = {.inquiry = inquiry, .stretches = steady_stretches(inquiry)};
    if (probe.stretches.count > STRETCHES) {
        /* No pick lies before its own place, so the list can be thinned where it is. */
        for (size_t i = 0; i < STRETCHES; i++)
            probe.stretches.items[i] =
                probe.stretches.items[choose_stretch(inquiry->residual, probe.stretches, i)];
        probe.stretches.count = STRETCHES;
    }
    probe.units = spans_cut(rounds, LEAST_UNIT,
                            rounds.count < ENOUGH_UNITS ? 4 * ENOUGH_UNITS / rounds.count : 1);
    probe.unit_levels = levels_of(inquiry->residual, probe.units);
    probe.signal = xcalloc(inquiry->trace->count, sizeof *probe.signal);
    return probe;
}

void probe_close(struct probe *probe)
{
    free(probe->stretches.items);
    free(probe->units.items);
    free(probe->unit_levels);
    free(probe->signal);
}

static void add_pair(struct pairs *pairs, double x, double y)
{
    if (!isnan(x + y))
        pairs->items[pairs->count++] = (struct pair){x, y};
}

/* Both as distances from their own stretch's median, which takes out whatever moves slowly. */
static struct pairs local_pairs(const struct probe *probe)
{
    const float *signal = probe->signal, *residual = probe->inquiry->residual;
    size_t most = 2 * MANY_VALUES / probe->stretches.count, room = 0;
    for (size_t i = 0; i < probe->stretches.count; i++)
        room += NF_MIN(most, probe->stretches.items[i].count);
    struct pairs pairs = {0, xcalloc(room, sizeof *pairs.items)};
    for (size_t i = 0; i < probe->stretches.count; i++) {
        struct span span = probe->stretches.items[i];
        double x = level_of(signal, span), y = level_of(residual, span);
        for (size_t j = 0, picks = NF_MIN(most, span.count); j < picks; j++) {
            size_t sample = span.first + pick_index(j, picks, span.count);
            add_pair(&pairs, signal[sample] - x, residual[sample] - y);
        }
    }
    return pairs;
}

/* Halfway to where the signal's squares lie: between its two levels if it has two, however rare
 * one is, and near its middle otherwise. */
static double natural_cut(struct pairs pairs)
{
    double squares = 0, cubes = 0;
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        squares += pair->x * pair->x;
        cubes += pair->x * pair->x * pair->x;
    }
    return squares > 0 ? cubes / squares / 2 : INFINITY;
}

/* Sets the fit's low and high, and returns the p-value for a residual that differs between them. */
static double split_p(struct pairs pairs, double resolution, bool may_fall, struct fit *fit)
{
    double cut = natural_cut(pairs), *y = xcalloc(pairs.count, sizeof *y), sums[2] = {0};
    size_t low = 0, high = 0;
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        y[pair->x > cut ? pairs.count - ++high : low++] = pair->y;
        sums[pair->x > cut] += pair->x;
    }
    double p = larger_p(y + low, high, y, low, resolution);
    if (may_fall)
        p = 2 * fmin(p, larger_p(y, low, y + low, high, resolution));
    fit->low = sums[0] / NF_MAX(low, 1);
    fit->high = sums[1] / NF_MAX(high, 1);
    free(y);
    return p;
}

static void transpose(struct pairs pairs)
{
    for (struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++)
        *pair = (struct pair){pair->y, pair->x};
}

/* Either side may be the one that falls into two clear groups. */
static double either_split_p(const struct probe *probe, struct pairs pairs, bool may_fall,
                             struct fit *fit)
{
    transpose(pairs);
    double by_time = split_p(pairs, INFINITY, may_fall, fit);
    transpose(pairs);
    double resolution = fmax(probe->inquiry->margin, probe->inquiry->step);
    return 2 * fmin(by_time, split_p(pairs, resolution, may_fall, fit));
}

static int by_y(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    return (a->y > b->y) - (a->y < b->y);
}

/* The median of y / x with weights x^2: least squares' weights, without its trust in every y. */
static double median_slope(struct pairs pairs)
{
    struct pairs slopes = {0, xcalloc(pairs.count, sizeof *slopes.items)};
    double weight = 0, slope = 0;
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++)
        if (pair->x != 0) {
            add_pair(&slopes, pair->x * pair->x, pair->y / pair->x);
            weight += pair->x * pair->x / 2;
        }
    qsort(slopes.items, slopes.count, sizeof *slopes.items, by_y);
    for (size_t i = 0; i < slopes.count && weight > 0; i++) {
        weight -= slopes.items[i].x;
        slope = slopes.items[i].y;
    }
    free(slopes.items);
    return slope;
}

static double predicted(const struct fit *fit, double signal)
{
    return fabs(signal) < fit->dead ? 0 : fit->slope * signal;
}

/* The gain of a slope that is plausible, large enough and of real use; else 0. */
static double gain_of(struct pairs pairs, const struct fit *fit, struct fit_rules rules,
                      double margin)
{
    if ((fit->slope < 0 && !rules.may_fall) || fabs(fit->slope) > rules.steepest ||
        fabs(fit->slope) * (fit->high - fit->low) < margin)
        return 0;
    double gain = 0, moved = 0;
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        gain += fabs(pair->y) - fabs(pair->y - predicted(fit, pair->x));
        moved += fabs(predicted(fit, pair->x));
    }
    return gain >= USEFUL * moved ? gain / pairs.count : 0;
}

static struct fit fit_samples(const struct probe *probe, struct fit_rules rules)
{
    struct fit fit = {0};
    struct pairs pairs = local_pairs(probe);
    /* Each median that was taken out ties its stretch's samples together, and costs one of them. */
    double freedom = 1 - (probe->stretches.count - 1.0) / NF_MAX(pairs.count, 1);
    if (pow(either_split_p(probe, pairs, rules.may_fall, &fit), freedom) < rules.alpha) {
        fit.slope = median_slope(pairs);
        fit.gain = gain_of(pairs, &fit, rules, probe->inquiry->margin);
        struct fit stepped = fit;
        stepped.dead = fabs(natural_cut(pairs));
        stepped.gain = gain_of(pairs, &stepped, rules, probe->inquiry->margin);
        fit = stepped.gain > 1.1 * fit.gain ? stepped : fit;
    }
    free(pairs.items);
    return fit;
}

/* Student's test of the correlation. Medians are near enough to normal, and ranks would be blind to
 * how closely a handful of rounds agree. */
static double correlation_p(struct pairs pairs)
{
    double x = 0, y = 0, xx = 0, xy = 0, yy = 0, count = pairs.count;
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        x += pair->x;
        y += pair->y;
        xx += pair->x * pair->x;
        xy += pair->x * pair->y;
        yy += pair->y * pair->y;
    }
    double explained = pow(xy - x * y / count, 2) / (xx - x * x / count) / (yy - y * y / count);
    if (count < 4 || !(explained >= UNIT_FIT))
        return 1;
    return 2 * student_tail(sqrt((count - 2) * explained / fmax(1 - explained, 1e-9)), count - 2);
}

static void centre_pairs(struct pairs pairs)
{
    double *x = xcalloc(2 * pairs.count, sizeof *x), *y = x + pairs.count;
    for (size_t i = 0; i < pairs.count; i++) {
        x[i] = pairs.items[i].x;
        y[i] = pairs.items[i].y;
    }
    struct pair centre = {nf_median(x, pairs.count), nf_median(y, pairs.count)};
    for (size_t i = 0; i < pairs.count; i++)
        pairs.items[i] = (struct pair){x[i] - centre.x, y[i] - centre.y};
    free(x);
}

static struct fit fit_units(const struct probe *probe, struct fit_rules rules)
{
    struct fit fit = {.between = true};
    struct pairs pairs = {0, xcalloc(probe->units.count, sizeof *pairs.items)};
    for (size_t i = 0; i < probe->units.count; i++)
        add_pair(&pairs, level_of(probe->signal, probe->units.items[i]), probe->unit_levels[i]);
    if (probe->inquiry->trace->rounds.count < ENOUGH_UNITS)
        rules.steepest = fmin(rules.steepest, STEEPEST_FOR_FEW);
    if (correlation_p(pairs) < rules.alpha) {
        centre_pairs(pairs);
        split_p(pairs, INFINITY, false, &fit);
        fit.slope = median_slope(pairs);
        fit.gain = gain_of(pairs, &fit, rules, probe->inquiry->margin);
    }
    free(pairs.items);
    return fit;
}

struct fit fit_signal(const struct probe *probe, struct fit_rules rules)
{
    struct fit samples = fit_samples(probe, rules), units = {0};
    if (samples.gain > 0 || groups_differ(probe->inquiry, probe->units))
        units = fit_units(probe, rules);
    /* One slope that holds at both levels gains at both. */
    if (samples.gain > 0 && fabs(units.slope - samples.slope) < fabs(samples.slope) / 4) {
        samples.gain += units.gain;
        return samples;
    }
    return units.gain > samples.gain ? units : samples;
}

double fit_subtract(const struct probe *probe, const struct fit *fit)
{
    float *residual = probe->inquiry->residual;
    double moved = 0;
    if (fit->between) {
        double *levels = levels_of(probe->signal, probe->units);
        for (size_t i = 0; i < probe->units.count; i++)
            levels[i] *= fit->slope;
        moved = subtract_levels(residual, probe->units, levels);
        free(levels);
        return moved;
    }
    for (size_t i = 0; i < probe->inquiry->trace->count; i++) {
        residual[i] -= (float)predicted(fit, probe->signal[i]);
        moved += isnan(residual[i]) ? 0 : capped(fabs(predicted(fit, probe->signal[i])));
    }
    return moved;
}
