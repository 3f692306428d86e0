/* Slow samples that come back at a fixed distance: in time, or in count. Spikes show in the samples
 * themselves, and slow waves in the medians of ever longer blocks. */
#include "core/summary.h"
#include "host/explain/cause/causes.h"
#include "host/explain/method/chance.h"
#include "host/explain/method/echo.h"
#include <math.h>
#include <stdlib.h>

#define ZOOM         8 /* blocks in the next longer block */
#define LEAST_BLOCKS 48
#define NEXT         "mode=gaps shows whether it also comes with no workload running."

struct view {
    const struct trace *trace;
    const float *levels;
    size_t count, block; /* samples in each */
};

/* A burst starts above `high`, and lasts until a value is at or under `low`. */
struct threshold {
    double low, high;
};

struct rhythm {
    struct echo echo; /* its period is in the unit of start if that is known, else in samples */
    double samples;   /* the period in samples, if that fits better than the time; else 0 */
    size_t bursts;
};

/* The longer the series, the more thresholds and block lengths are separate chances. */
static double alpha_of(const struct view *view)
{
    return ALPHA / fmax(log2(view->trace->count) - 4, 1);
}

static double start_of_block(const void *context, size_t place)
{
    const struct view *view = context;
    return trace_start(view->trace, place * view->block);
}

/* The median time that so many blocks take. */
static double usual_time(const struct view *view, size_t blocks)
{
    double times[1024];
    size_t picks = NF_MIN(view->count - blocks, ARRAY_LEN(times));
    for (size_t i = 0; i < picks; i++) {
        size_t place = pick_index(i, picks, view->count - blocks);
        times[i] = start_of_block(view, place + blocks) - start_of_block(view, place);
    }
    return nf_median(times, picks);
}

static struct rhythm find_rhythm(const struct view *view, const struct events *events)
{
    struct axis counts = {.count = view->count, .spacing = 1};
    struct rhythm rhythm = {find_echo(events, &counts), 0, events->count};
    size_t blocks = (size_t)round(rhythm.echo.period);
    rhythm.samples = rhythm.echo.period * view->block;
    if (!view->trace->has_start) {
        rhythm.echo.period = rhythm.samples;
        return rhythm;
    }
    if (blocks > 0)
        rhythm.echo.period *= usual_time(view, blocks) / blocks;
    struct axis times = {view->count, usual_time(view, 1), start_of_block, view};
    struct echo timed = times.spacing > 0 ? find_echo(events, &times) : (struct echo){.p = 1};
    /* Evenly spaced rounds turn a period in time into a longer one in samples. */
    bool as_good = timed.share >= 0.9 * rhythm.echo.share &&
                   (timed.p <= rhythm.echo.p || rhythm.samples != round(rhythm.samples));
    if (timed.p < alpha_of(view) && (as_good || timed.period < 0.75 * rhythm.echo.period))
        rhythm = (struct rhythm){timed, 0, events->count};
    return rhythm;
}

static struct finding *report(struct inquiry *inquiry, const struct rhythm *rhythm, double excess,
                              const char *what)
{
    char period[128] = "";
    if (inquiry->trace->has_start)
        format_period(period, sizeof period, inquiry->trace->pieces->run, rhythm->echo.period);
    if (rhythm->samples > 0)
        nf_append(period, sizeof period, "%s%s samples", period[0] ? ", or " : "",
                  nf_number(rhythm->samples).text);
    bool counted = rhythm->samples > 0 && rhythm->samples == round(rhythm->samples);
    struct finding *finding =
        finding_add(inquiry->out, CAUSE_PERIODIC, excess,
                    counted ? "batch=1,2 shows whether it counts calls, samples or time." : NEXT,
                    "%s come back every %s: of %zu bursts looked at, %s are followed by another at "
                    "that distance.",
                    what, period, rhythm->bursts, nf_percent(rhythm->echo.share).text);
    finding->period = rhythm->echo.period;
    return finding;
}

void blame_flag_period(struct inquiry *inquiry, unsigned flags, double excess)
{
    struct view view = {inquiry->trace, NULL, inquiry->trace->count, 1};
    struct events events = {0};
    bool in_burst = false;
    for (size_t i = 0; i < view.count && events.count < MAX_EVENTS; i++) {
        bool flagged = trace_flags(view.trace, i) & flags;
        if (flagged && !in_burst)
            events.places[events.count++] = i;
        in_burst = flagged;
        events.covered += flagged;
    }
    struct rhythm rhythm = find_rhythm(&view, &events);
    if (rhythm.echo.p < alpha_of(&view))
        report(inquiry, &rhythm, excess * rhythm.echo.share,
               flags == NF_FLAG_SMI ? "The SMIs" : "The interrupts");
}

static void find_bursts(const struct view *view, struct threshold threshold, struct events *events)
{
    bool in_burst = false;
    events->count = events->covered = 0;
    for (size_t i = 0; i < view->count && events->count < MAX_EVENTS; i++) {
        if (!in_burst && view->levels[i] > threshold.high)
            events->places[events->count++] = i;
        in_burst =
            !(view->levels[i] <= threshold.low) && (in_burst || view->levels[i] > threshold.high);
        events->covered += in_burst;
    }
}

/* One threshold across the middle, for waves; for single samples also a ladder up the tail. */
static size_t list_thresholds(const struct view *view, double least, struct threshold *out,
                              size_t most)
{
    static const double wanted[] = {0.05, 0.25, 0.5, 0.95};
    double values[4096], at[4];
    size_t count = gather(view->levels, (struct span){0, view->count}, values, ARRAY_LEN(values));
    nf_quantiles(values, count, wanted, 4, at);
    double middle = (at[0] + at[3]) / 2, swing = at[3] - at[0];
    size_t listed = 0;
    if (swing >= least)
        out[listed++] = (struct threshold){middle - swing / 8, middle + swing / 8};
    double height = fmax(3 * (at[2] - at[1]), least);
    for (; view->block == 1 && listed < most; height *= 2)
        out[listed++] = (struct threshold){at[2] + height, at[2] + height};
    return listed;
}

/* Sets the slow blocks aside, and returns the excess of the slow or the fast, whichever are fewer.
 * The rise is negative if the fast are clearly the exception. */
static double take_out(struct inquiry *inquiry, const struct view *view, double cut, double *rise)
{
    double sums[2] = {0}, counts[2] = {0};
    for (size_t i = 0; i < view->count; i++) {
        float level = view->levels[i];
        if (isnan(level))
            continue;
        sums[level > cut] += level;
        counts[level > cut]++;
        for (size_t j = 0; level > cut && j < view->block; j++)
            inquiry->residual[i * view->block + j] = NAN;
    }
    double gap = sums[1] / fmax(counts[1], 1) - sums[0] / fmax(counts[0], 1);
    *rise = counts[1] > 1.5 * counts[0] ? -gap : gap;
    return capped(gap) * fmin(counts[0], counts[1]) * view->block;
}

static bool blame_view(struct inquiry *inquiry, const struct view *view)
{
    /* A fine timer beats against any regular loop, by one step. */
    double least = fmax(inquiry->margin, inquiry->step < 0.1 ? 1.5 * inquiry->step : 0), cut = 0;
    struct threshold thresholds[16];
    struct rhythm best = {.echo.p = alpha_of(view)};
    struct events events = {0};
    size_t count = list_thresholds(view, least, thresholds, ARRAY_LEN(thresholds));
    for (size_t i = 0, last_count = 0, last_place = 0; i < count; i++) {
        find_bursts(view, thresholds[i], &events);
        size_t place = events.count ? events.places[events.count - 1] : 0;
        if (i > 0 && events.count == 0)
            break;
        if (events.count == last_count && place == last_place)
            continue;
        last_count = events.count;
        last_place = place;
        struct rhythm rhythm = find_rhythm(view, &events);
        double multiple = best.bursts ? best.echo.period / rhythm.echo.period : 1;
        bool clearer = rhythm.echo.share > (multiple > 0.75 ? 1.05 : 1 / 0.6) * best.echo.share;
        bool shorter = rhythm.echo.share > 0.6 * best.echo.share && multiple > 1.5;
        if (rhythm.echo.p < alpha_of(view) && (clearer || shorter)) {
            best = rhythm;
            cut = (thresholds[i].low + thresholds[i].high) / 2;
        }
    }
    if (best.bursts == 0)
        return false;
    double rise, excess = account(inquiry, take_out(inquiry, view, cut, &rise));
    struct finding *finding = report(inquiry, &best, excess * best.echo.share,
                                     rise < 0 ? "Fast samples" : "Slow samples");
    nf_append(finding->text, sizeof finding->text, " They are %s on average.",
              signed_percent(rise).text);
    return true;
}

bool blame_periodic(struct inquiry *inquiry)
{
    struct view view = {inquiry->trace, inquiry->residual, inquiry->trace->count, 1};
    float *medians = xcalloc(view.count / ZOOM + 1, sizeof *medians);
    bool found = blame_view(inquiry, &view);
    while (!found && view.count >= ZOOM * LEAST_BLOCKS) {
        for (size_t i = 0; i < view.count / ZOOM; i++)
            medians[i] = (float)level_of(view.levels, (struct span){i * ZOOM, ZOOM});
        view = (struct view){view.trace, medians, view.count / ZOOM, view.block * ZOOM};
        found = blame_view(inquiry, &view);
    }
    free(medians);
    return found;
}
