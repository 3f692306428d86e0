/* mode=gaps: each sample is time that was taken from a spinning loop, and all of it is excess. */
#include "core/summary.h"
#include "host/explain/method/chance.h"
#include "host/explain/method/echo.h"
#include "host/explain/mode/run_modes.h"
#include <math.h>
#include <stdlib.h>

#define SEARCHES 8

static const struct taker {
    enum cause cause;
    const char *gaps, *next;
} takers[] = {
    {CAUSE_SMI, "came with an SMI",
     "usb=off ends the commonest source; then try the firmware's setup."},
    {CAUSE_INTERRUPT, "came with an interrupt or a task switch",
     "`noisefloor doctor` shows how to keep Linux off this CPU."},
    {CAUSE_UNEXPLAINED,
     "came with nothing that can be seen from here, as under a hypervisor or "
     "where SMIs are not counted",
     ""},
};

struct gaps {
    size_t count;
    double *starts, *lengths;
    double lost;
};

enum cause stall_cause(const struct trace *trace, size_t sample)
{
    const struct piece *piece = trace_piece(trace, sample);
    const struct nf_column *smis = nf_find_role(piece->series, NF_ROLE_SMIS);
    unsigned flags = trace_flags(trace, sample);
    if ((flags & NF_FLAG_SMI) || (smis && smis->values && smis->values[sample - piece->first] > 0))
        return CAUSE_SMI;
    return flags & NF_FLAGS_DISTURBED ? CAUSE_INTERRUPT : CAUSE_UNEXPLAINED;
}

static struct gaps gaps_with(const struct trace *trace, enum cause cause)
{
    struct gaps gaps = {0};
    gaps.starts = xcalloc(2 * MANY_VALUES, sizeof *gaps.starts);
    gaps.lengths = gaps.starts + MANY_VALUES;
    for (size_t i = 0; i < trace->count; i++) {
        if (stall_cause(trace, i) != cause)
            continue;
        double length = track_value(trace, trace->main, i);
        if (gaps.count < MANY_VALUES) {
            gaps.starts[gaps.count] = trace->has_start ? trace_start(trace, i) : 0;
            gaps.lengths[gaps.count] = length;
        }
        gaps.count++;
        gaps.lost += length;
    }
    return gaps;
}

/* A gap could begin at any moment, so time is cut into slots about as long as a gap. *part gets the
 * share of the lost time that is in gaps of this length. */
static struct echo echo_of(const struct gaps *gaps, size_t count, double shortest, double *part)
{
    double origin = gaps->starts[0], duration = gaps->starts[count - 1] - origin, all = 0,
           long_ = 0;
    struct axis slots = {.spacing = fmax(nf_median(gaps->lengths, count), duration * 1e-9)};
    struct events events = {0};
    if (!(slots.spacing > 0 && duration > 0 && isfinite(duration)))
        return (struct echo){.p = 1};
    slots.count = (size_t)(duration / slots.spacing) + 1;
    for (size_t i = 0; i < count; i++) {
        size_t slot = (size_t)((gaps->starts[i] - origin) / slots.spacing);
        all += gaps->lengths[i];
        long_ += gaps->lengths[i] >= shortest ? gaps->lengths[i] : 0;
        if (gaps->lengths[i] >= shortest && events.count < MAX_EVENTS &&
            (events.count == 0 || slot > events.places[events.count - 1] + 1))
            events.places[events.count++] = slot;
    }
    *part = long_ / all;
    return find_echo(&events, &slots);
}

static void report_period(const struct trace *trace, const struct gaps *gaps,
                          const struct taker *taker, struct explanation *out)
{
    static const double shorter[] = {0, 0.5, 0.9, 0.99};
    size_t count = NF_MIN(gaps->count, MANY_VALUES);
    for (size_t i = 0; i < ARRAY_LEN(shorter); i++) {
        double part = 0;
        struct echo echo =
            echo_of(gaps, count, nf_quantile(gaps->lengths, count, shorter[i]), &part);
        if (echo.p >= ALPHA / SEARCHES)
            continue;
        char period[96];
        format_period(period, sizeof period, trace->pieces->run, echo.period);
        finding_add(out, CAUSE_PERIODIC, gaps->lost * part * echo.share, "",
                    "Of the %sgaps that %s, %s are followed by another after %s.",
                    i ? "longer " : "", taker->gaps, nf_percent(echo.share).text, period)
            ->period = echo.period;
        return;
    }
}

void explain_gaps(const struct trace *trace, struct explanation *out)
{
    double lost = 0, unseen = 0;
    for (const struct taker *taker = takers; taker < takers + ARRAY_LEN(takers); taker++) {
        struct gaps gaps = gaps_with(trace, taker->cause);
        if (gaps.lost > 0) {
            finding_add(out, taker->cause, gaps.lost, taker->next,
                        "%zu of the %zu gaps %s. They last %s ticks at the median.", gaps.count,
                        trace->count, taker->gaps,
                        nf_number(nf_median(gaps.lengths, NF_MIN(gaps.count, MANY_VALUES))).text);
            report_period(trace, &gaps, taker, out);
            lost += gaps.lost;
            unseen += taker->cause == CAUSE_UNEXPLAINED ? gaps.lost : 0;
        }
        free(gaps.starts);
    }
    findings_rank(out, lost);
    out->unexplained = unseen / lost;
}
