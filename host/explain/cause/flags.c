/* Samples that the runner saw an SMI or an interrupt hit. */
#include "core/summary.h"
#include "host/explain/cause/causes.h"
#include "host/explain/method/chance.h"
#include <math.h>
#include <stdlib.h>

#define STEADY_LENGTH 64
#define USEFUL_ROUND  5 /* samples: the median of fewer is mostly the sample itself */

struct disturbance {
    enum cause cause;
    unsigned flags;
    const char *what, *next;
};

static const struct disturbance disturbances[] = {
    {CAUSE_SMI, NF_FLAG_SMI, "an SMI",
     "usb=off ends the commonest source; mode=gaps times the rest."},
    {CAUSE_INTERRUPT, NF_FLAGS_DISTURBED & ~NF_FLAG_SMI, "an interrupt or a task switch",
     "`noisefloor doctor` shows how to keep Linux off this CPU; the image takes no interrupts."},
};

/* Each sample's distance from the undisturbed ones near it, for the hit and for the others. */
struct split {
    size_t hit_count;
    double excess;
    size_t hit_kept, clean_kept;
    double hit[MANY_VALUES], clean[MANY_VALUES];
};

struct spans steady_stretches(const struct inquiry *inquiry)
{
    const struct trace *trace = inquiry->trace;
    struct span all = {0, trace->count};
    size_t length = trace->count / trace->rounds.count;
    bool by_round = !inquiry->sorted && length >= USEFUL_ROUND &&
                    (length >= STEADY_LENGTH / 4 || groups_differ(inquiry, trace->rounds));
    return spans_cut(by_round ? trace->rounds : (struct spans){1, &all}, STEADY_LENGTH,
                     inquiry->sorted ? 1 : SIZE_MAX);
}

static double clean_level(const struct inquiry *inquiry, struct span span, unsigned flags)
{
    double values[2 * STEADY_LENGTH];
    size_t picks = NF_MIN(span.count, ARRAY_LEN(values)), count = 0;
    for (size_t i = 0; i < picks; i++) {
        size_t sample = span.first + pick_index(i, picks, span.count);
        values[count] = inquiry->residual[sample];
        count += !isnan(values[count]) && !(trace_flags(inquiry->trace, sample) & flags);
    }
    return nf_median(values, count);
}

static void split_samples(const struct inquiry *inquiry, unsigned flags, size_t flagged,
                          struct split *split)
{
    const struct trace *trace = inquiry->trace;
    struct spans stretches = steady_stretches(inquiry);
    double overall = clean_level(inquiry, (struct span){0, trace->count}, flags);
    size_t hit_stride = flagged / MANY_VALUES + 1, clean_stride = trace->count / MANY_VALUES + 1;
    for (const struct span *span = stretches.items; span < stretches.items + stretches.count;
         span++) {
        double level = clean_level(inquiry, *span, flags);
        level = isnan(level) ? overall : level;
        for (size_t i = span->first; i < span->first + span->count; i++) {
            double distance = inquiry->residual[i] - level;
            if (isnan(distance))
                continue;
            if (trace_flags(trace, i) & flags) {
                split->excess += capped(distance);
                if (split->hit_count++ % hit_stride == 0)
                    split->hit[split->hit_kept++] = distance;
            } else if (i % clean_stride == 0) {
                split->clean[split->clean_kept++] = distance;
            }
        }
    }
    free(stretches.items);
}

/* A minority is set aside. A majority is needed for the other causes, and is only moved. */
static void take_out(struct inquiry *inquiry, unsigned flags, bool minority, double shift)
{
    for (size_t i = 0; i < inquiry->trace->count; i++)
        if (trace_flags(inquiry->trace, i) & flags)
            inquiry->residual[i] = minority ? NAN : inquiry->residual[i] - (float)shift;
}

static void blame(struct inquiry *inquiry, const struct disturbance *kind)
{
    const struct trace *trace = inquiry->trace;
    size_t flagged = trace_count_flagged(trace, kind->flags);
    if (flagged == trace->count)
        notes_add(&inquiry->out->notes,
                  "Every sample was hit by %s, so there is no clean one to tell what that costs. "
                  "Shorter samples, or the image, would give some.",
                  kind->what);
    if (flagged == 0 || flagged == trace->count)
        return;
    struct split *split = xcalloc(1, sizeof *split);
    split_samples(inquiry, kind->flags, flagged, split);
    double p = larger_p(split->hit, split->hit_kept, split->clean, split->clean_kept,
                        fmax(inquiry->margin, inquiry->step));
    if (p < ALPHA && split->excess >= MARGIN * split->hit_count) {
        double typical = nf_median(split->hit, split->hit_kept);
        finding_add(inquiry->out, kind->cause, account(inquiry, split->excess), kind->next,
                    "Slow samples are associated with %s: the %zu flagged (%s) are %s against "
                    "their neighbours at the median.",
                    kind->what, split->hit_count,
                    nf_percent((double)split->hit_count / trace->count).text,
                    signed_percent(typical).text);
        if (!inquiry->sorted)
            blame_flag_period(inquiry, kind->flags, split->excess);
        take_out(inquiry, kind->flags, 2 * flagged <= trace->count, typical);
    }
    free(split);
}

void blame_flags(struct inquiry *inquiry)
{
    for (size_t i = 0; i < ARRAY_LEN(disturbances); i++)
        blame(inquiry, &disturbances[i]);
}
