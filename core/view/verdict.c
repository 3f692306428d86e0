/* The one sentence that says whether a run can be trusted. */
#include "core/view.h"

#include <string.h>

struct tally {
    size_t samples, smis, nmis, interrupted, failed, skipped, unpinned, throttled, no_cycles;
    bool sees_smis;
    const struct nf_column *suspect;
    const char *spoiled;
};

static void count_series(const struct nf_series *series, struct tally *tally)
{
    tally->failed += series->status == NF_CRASHED || series->status == NF_TIMEOUT;
    tally->skipped += series->status == NF_SKIPPED;
    if (series->round_count == 0)
        return;
    tally->samples += series->sample_count;
    tally->smis += nf_count_flagged(series, NF_FLAG_SMI);
    tally->nmis += nf_count_flagged(series, NF_FLAG_NMI);
    tally->interrupted += nf_count_flagged(series, NF_FLAG_INTERRUPT | NF_FLAG_SWITCH);
    tally->unpinned += !nf_series_clock(series).pinned;
    tally->sees_smis &= strstr(nf_fact(&series->facts, "witness"), "smi") != NULL;
    for (size_t i = 0; i < series->round_count; i++) {
        const struct nf_evidence *evidence = &series->rounds[i].evidence;
        tally->throttled += evidence->throttle[0] != '\0';
        if (evidence->spoiled[0])
            tally->spoiled = evidence->spoiled;
    }
    for (size_t i = 0; i < series->column_count; i++) {
        const struct nf_column *column = &series->columns[i];
        if (column->state == NF_COLUMN_SUSPECT)
            tally->suspect = column;
        tally->no_cycles +=
            column->state == NF_COLUMN_UNAVAILABLE && strcmp(column->name, "cycles") == 0;
    }
}

static void list_spoilers(const struct nf_run *run, const struct tally *tally, char *out,
                          size_t size)
{
    bool emulated = run->platform == NF_EMULATOR;
    if (emulated)
        nf_append(out, size, "; an emulator ran it, so it says nothing about any hardware");
    else if (run->platform == NF_VIRTUAL_MACHINE || nf_fact(&run->facts, "hypervisor")[0])
        nf_append(out, size, "; a hypervisor can take the CPU unseen");
    if (!run->complete)
        nf_append(out, size, "; it is incomplete");
    if (tally->failed)
        nf_append(out, size, "; %zu series crashed or hung", tally->failed);
    if (tally->skipped == run->series_count)
        nf_append(out, size, "; nothing was measured");
    for (const char *key = NULL; (key = nf_fact_next(&run->facts, key));)
        if (strncmp(key, "warning-", 8) == 0)
            nf_append(out, size, "; %s", nf_fact(&run->facts, key));
    if (tally->suspect)
        nf_append(out, size, "; %s is suspect: %s", tally->suspect->name, tally->suspect->note);
    else if (tally->spoiled) /* a series with the TSC alone has no column to suspect */
        nf_append(out, size, "; in a round, %s", tally->spoiled);
    if (tally->unpinned && !emulated)
        nf_append(out, size, "; the clock was not pinned");
    if (tally->throttled)
        nf_append(out, size, "; the processor throttled in %zu round%s", tally->throttled,
                  nf_plural(tally->throttled));
    if (tally->smis)
        nf_append(out, size, "; SMIs hit %zu sample%s%s", tally->smis, nf_plural(tally->smis),
                  run->platform == NF_LINUX || strstr(run->plan ? run->plan : "", "usb=off")
                      ? ""
                      : " (usb=off may end them)");
    if (tally->nmis)
        nf_append(out, size, "; NMIs hit %zu sample%s", tally->nmis, nf_plural(tally->nmis));
    if (tally->interrupted)
        nf_append(out, size, "; Linux interrupted %s of the samples",
                  nf_percent((double)tally->interrupted / (double)tally->samples).text);
    if (tally->no_cycles && !emulated)
        nf_append(out, size, "; cycles could not be counted");
}

bool nf_verdict(const struct nf_run *run, char *out, size_t size)
{
    struct tally tally = {.sees_smis = true};
    for (size_t i = 0; i < run->series_count; i++)
        count_series(&run->series[i], &tally);
    char spoilers[1024] = "";
    list_spoilers(run, &tally, spoilers, sizeof spoilers);
    if (spoilers[0])
        nf_format(out, size, "Not a noise floor: %s.", spoilers + 2);
    else if (tally.samples == 0)
        nf_format(out, size, "Trust this run as far as it goes: it has no samples to check.");
    else
        nf_format(out, size,
                  "Trust this run: the clock held, and nothing was seen to disturb a sample%s.",
                  tally.sees_smis ? "" : " (SMIs could not be counted)");
    if (tally.skipped)
        nf_append(out, size, " %zu series %s skipped.", tally.skipped,
                  tally.skipped > 1 ? "were" : "was");
    return !spoilers[0];
}
