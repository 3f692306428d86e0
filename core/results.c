#include "core/results.h"

#include "core/text.h"
#include <string.h>

#define SHORTEST_STEPS 10
#define AMPLE_STEPS    200 /* what a suggested batch aims at: a step is then 0.5% */

const char *const nf_flag_names[NF_FLAG_COUNT] = {"smi", "nmi", "interrupt", "switch", "work"};
const char *const nf_status_names[4] = {"ok", "crashed", "timeout", "skipped"};
const char *const nf_column_state_names[4] = {"ok", "stand-in", "suspect", "unavailable"};
const char *const nf_platform_names[5] = {"bare-metal", "virtual-machine", "emulator", "linux",
                                          "imported"};

const struct nf_column *nf_find_column(const struct nf_series *series, const char *name)
{
    for (size_t i = 0; i < series->column_count; i++) {
        const struct nf_column *column = &series->columns[i];
        if (column->state != NF_COLUMN_UNAVAILABLE && strcmp(column->name, name) == 0)
            return column;
    }
    return NULL;
}

const struct nf_column *nf_main_column(const struct nf_series *series)
{
    static const char *const preferred[] = {"cycles", "tsc", "time", "task-clock"};
    for (size_t i = 0; i < ARRAY_LEN(preferred); i++) {
        const struct nf_column *column = nf_find_column(series, preferred[i]);
        /* Other tools give some counters as a summary only. */
        if (column && column->state != NF_COLUMN_SUSPECT &&
            (column->values || series->sample_count == 0))
            return column;
    }
    const struct nf_column *suspect = NULL;
    for (size_t i = 0; i < series->column_count; i++) {
        const struct nf_column *column = &series->columns[i];
        if (column->state < NF_COLUMN_SUSPECT)
            return column;
        if (column->state == NF_COLUMN_SUSPECT && !suspect)
            suspect = column;
    }
    return suspect;
}

size_t nf_count_flagged(const struct nf_series *series, unsigned flags)
{
    size_t count = 0;
    for (size_t i = 0; series->flags && i < series->sample_count; i++)
        count += (series->flags[i] & flags) != 0;
    return count;
}

void nf_format_flags(char *out, size_t size, unsigned flags)
{
    out[0] = '\0';
    for (unsigned bit = 0; bit < NF_FLAG_COUNT; bit++)
        if (flags >> bit & 1)
            nf_append(out, size, "%s%s", out[0] ? "+" : "", nf_flag_names[bit]);
}

bool nf_too_short(const struct nf_series *series, uint64_t *batch)
{
    const struct nf_column *column = nf_main_column(series);
    /* `empty` is the window itself, and a count of instructions is exact however small. */
    if (!column || nf_fact_is(&series->facts, "workload", "empty") ||
        strcmp(column->unit, "instructions") == 0)
        return false;
    double net = column->summary.median - column->empty;
    if (!(column->step > 0 && net <= SHORTEST_STEPS * column->step))
        return false;
    uint64_t factor = 10;
    while (NF_MAX(net, column->step / 2) * (double)factor < AMPLE_STEPS * column->step)
        factor *= 10;
    *batch = factor * NF_MAX(nf_fact_u64(&series->facts, "batch"), 1);
    return true;
}

struct nf_clock nf_series_clock(const struct nf_series *series)
{
    uint64_t asked_khz = nf_fact_u64(&series->facts, "asked-khz");
    struct nf_clock clock = {asked_khz ? (double)asked_khz / 1000 : NAN, NAN,
                             series->round_count > 0};
    double sum_khz = 0, measured = 0;
    for (size_t i = 0; i < series->round_count; i++) {
        const struct nf_evidence *evidence = &series->rounds[i].evidence;
        clock.pinned &= evidence->pinned;
        sum_khz += evidence->khz;
        measured += evidence->khz != 0;
    }
    if (measured > 0)
        clock.measured_mhz = sum_khz / measured / 1000;
    return clock;
}

struct nf_clock nf_run_clock(const struct nf_run *run)
{
    struct nf_clock all = {NAN, NAN, false};
    double sum_mhz = 0, measured = 0;
    bool first = true;
    for (size_t i = 0; i < run->series_count; i++) {
        if (run->series[i].round_count == 0)
            continue;
        struct nf_clock clock = nf_series_clock(&run->series[i]);
        all.pinned = clock.pinned && (first || all.pinned);
        all.asked_mhz = first || all.asked_mhz == clock.asked_mhz ? clock.asked_mhz : NAN;
        first = false;
        if (!isnan(clock.measured_mhz)) {
            sum_mhz += clock.measured_mhz;
            measured++;
        }
    }
    if (measured > 0)
        all.measured_mhz = sum_mhz / measured;
    return all;
}

void nf_mark_spoiled(struct nf_series *series)
{
    for (size_t r = 0; r < series->round_count; r++) {
        const char *spoiled = series->rounds[r].evidence.spoiled;
        for (size_t c = 0; spoiled[0] && c < series->column_count; c++) {
            struct nf_column *column = &series->columns[c];
            if (column->state < NF_COLUMN_SUSPECT && strcmp(column->name, "tsc") != 0) {
                column->state = NF_COLUMN_SUSPECT;
                nf_format(column->note, sizeof column->note, "in round %u, %s",
                          series->rounds[r].index, spoiled);
            }
        }
    }
}
