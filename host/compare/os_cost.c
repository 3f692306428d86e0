/* The sentence on what Linux adds to bare metal. */
#include "host/compare/steps.h"
#include <math.h>
#include <string.h>

/* NULL if the medians can be set against each other. */
static char *clock_objection(const struct side *metal, const struct side *hosted)
{
    double metal_mhz = metal->figures.mhz, hosted_mhz = hosted->figures.mhz;
    if (strcmp(metal->column, "cycles") == 0)
        return NULL;
    if (!(metal_mhz > 0 && hosted_mhz > 0))
        return xasprintf("Nothing is attributed to the OS: cycles were not counted on both sides, "
                         "and the clock on %s is unknown.",
                         metal_mhz > 0 ? "Linux" : "bare metal");
    if (!clocks_apart(metal_mhz, hosted_mhz))
        return NULL;
    return xasprintf(
        "Nothing is attributed to the OS: cycles were not counted on both sides, and "
        "Linux ran at %.0f MHz, bare metal at %.0f MHz. Boot with freq=%.0fMHz to match.",
        hosted_mhz, metal_mhz, round(hosted_mhz / 25) * 25);
}

static void append_tail(char *text, size_t size, const struct figures *metal,
                        const struct figures *hosted)
{
    for (int i = TAIL_P999; i >= TAIL_P99; i--) {
        if (isnan(metal->tails[i] + hosted->tails[i]))
            continue;
        nf_append(text, size, ", takes %s from %s to %s above the median", tail_names[i],
                  nf_percent(metal->tails[i]).text, nf_percent(hosted->tails[i]).text);
        return;
    }
    nf_append(text, size, ", has too few samples to show a tail");
}

static void append_disturbed(char *text, size_t size, const struct figures *metal,
                             const struct figures *hosted)
{
    if (isnan(hosted->disturbed)) {
        nf_append(text, size, ", and disturbs an unknown share of samples.");
        return;
    }
    nf_append(text, size, ", and disturbs %s%s of samples, against %s on bare metal.",
              hosted->disturbed_partly ? "at least " : "", nf_percent(hosted->disturbed).text,
              isnan(metal->disturbed) ? "an unknown share" : nf_percent(metal->disturbed).text);
}

char *describe_os_cost(const struct comparison *comparison, bool same_work)
{
    bool metal_first = pool_run(comparison->sides[A].pool)->platform == NF_BARE_METAL;
    const struct side *metal = &comparison->sides[metal_first ? A : B];
    const struct side *hosted = &comparison->sides[metal_first ? B : A];
    if (pool_run(metal->pool)->platform != NF_BARE_METAL ||
        pool_run(hosted->pool)->platform != NF_LINUX)
        return NULL;
    char *objection = clock_objection(metal, hosted);
    if (objection)
        return objection;
    if (!same_work || comparison->barred)
        return xasprintf("Nothing is attributed to the OS, for the reasons given.");

    double added = pow(comparison->ratio.estimate, metal_first ? 1 : -1) - 1;
    char text[512];
    if (comparison->verdict == SAME)
        nf_format(text, sizeof text, "Linux moves the median by less than %s",
                  nf_percent(comparison->margin).text);
    else
        nf_format(text, sizeof text, "Linux %s %s %s the median%s", added < 0 ? "takes" : "adds",
                  nf_percent(fabs(added)).text, added < 0 ? "off" : "to",
                  comparison->verdict == UNDECIDED ? " (undecided)" : "");
    append_tail(text, sizeof text, &metal->figures, &hosted->figures);
    append_disturbed(text, sizeof text, &metal->figures, &hosted->figures);
    return xasprintf("%s", text);
}
