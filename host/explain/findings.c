#include "host/explain/findings.h"

#include <math.h>
#include <stdlib.h>

#define SLIGHT 0.03 /* a share that is not worth reading beside a stronger finding */
#define ALIKE  1.25 /* findings within this ratio may describe the same excess */

const char *const cause_names[CAUSE_COUNT] = {
    "control", "work",     "frequency", "smi",    "interrupt", "warmup",
    "layout",  "periodic", "counter",   "regime", "round",     "unexplained",
};

static int strongest_first(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    if ((a->cause == CAUSE_CONTROL) == (b->cause == CAUSE_CONTROL) && a->share != b->share)
        return a->share > b->share ? -1 : 1;
    return (int)a->cause - (int)b->cause;
}

void findings_sort(struct explanation *out)
{
    qsort(out->findings, out->finding_count, sizeof *out->findings, strongest_first);
}

struct finding *finding_add(struct explanation *out, enum cause cause, double excess,
                            const char *next, const char *format, ...)
{
    if (out->finding_count == MAX_FINDINGS) {
        findings_sort(out);
        out->finding_count--;
    }
    struct finding *finding = &out->findings[out->finding_count++];
    *finding = (struct finding){cause, excess, NAN, .counter = "", .control = "", .part = ""};
    nf_format(finding->next, sizeof finding->next, "%s", next);
    va_list args;
    va_start(args, format);
    nf_vformat(finding->text, sizeof finding->text, format, args);
    va_end(args);
    return finding;
}

/* A counter and a pattern in time are found apart, and can be two views of one excess. Their two
 * estimates then differ by noise, which should not decide the order. */
static void level_twins(struct explanation *out)
{
    struct finding *end = out->findings + out->finding_count;
    for (struct finding *a = out->findings; a < end; a++)
        for (struct finding *b = out->findings; b < end; b++)
            if ((a->cause == CAUSE_COUNTER) != (b->cause == CAUSE_COUNTER) &&
                a->cause >= CAUSE_WARMUP && a->cause < b->cause && b->share > a->share &&
                b->share < ALIKE * a->share)
                b->share = a->share;
}

void findings_rank(struct explanation *out, double total)
{
    for (size_t i = 0; i < out->finding_count; i++)
        out->findings[i].share = fmin(out->findings[i].share / total, 1);
    level_twins(out);
    findings_sort(out);
    while (out->finding_count > 1 &&
           out->findings[out->finding_count - 1].share < fmin(SLIGHT, out->findings[0].share / 10))
        out->finding_count--;
}

struct finding *finding_with(struct explanation *out, enum cause cause)
{
    for (size_t i = 0; i < out->finding_count; i++)
        if (out->findings[i].cause == cause)
            return &out->findings[i];
    return NULL;
}

struct nf_number signed_percent(double fraction)
{
    struct nf_number number;
    if (fraction >= 10)
        nf_format(number.text, sizeof number.text, "+%.3gx", fraction);
    else
        nf_format(number.text, sizeof number.text, "%c%s", fraction < 0 ? '-' : '+',
                  nf_percent(fabs(fraction)).text);
    return number;
}

void format_period(char *out, size_t size, const struct nf_run *run, double period)
{
    double hz = run->tsc_hz, us = hz > 0 ? 1e6 * period / hz : NAN;
    if (isnan(us))
        nf_format(out, size, "%s in start", nf_number(period).text);
    else
        nf_format(out, size, "%s ticks (%s %s)", nf_number(period).text,
                  nf_number(us < 1000 ? us : us / 1000).text, us < 1000 ? "us" : "ms");
}
