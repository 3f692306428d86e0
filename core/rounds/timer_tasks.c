/* The two modes that test the machine rather than a workload: paoloni and gaps. Each reads the TSC
 * alone, and makes rows of its own, whose last column counts SMIs where those can be seen. */
#include "core/paoloni.h"
#include "core/rounds/job.h"

#include <string.h>

#define WARM_SAMPLES 8

static void add_column(struct nf_trial *trial, const char *name, const char *unit,
                       enum nf_role role, double step)
{
    struct nf_column *column = &trial->columns[trial->series.column_count++];
    *column = nf_column_make(name, unit, role);
    column->step = step;
}

static void add_smi_column(struct nf_trial *trial)
{
    add_column(trial, "smis", "events", NF_ROLE_SMIS, 1);
    struct nf_column *column = &trial->columns[trial->series.column_count - 1];
    if (!(trial->series.witness.flags & NF_FLAG_SMI)) {
        column->state = NF_COLUMN_UNAVAILABLE;
        nf_format(column->note, sizeof column->note, "SMIs cannot be counted here");
    }
}

static void shape_ensembles(struct nf_trial *trial)
{
    const struct nf_column *tsc = &trial->setup.columns[0];
    trial->series.column_count = 0;
    add_column(trial, "min", tsc->unit, NF_ROLE_TSC, tsc->step);
    add_column(trial, "range", tsc->unit, NF_ROLE_OTHER_CLOCK, tsc->step);
    add_column(trial, "variance", "squared", NF_ROLE_UNKNOWN, 0);
    add_column(trial, "outliers", "samples", NF_ROLE_UNKNOWN, 1);
    add_smi_column(trial);
}

static uint64_t store_loop(void *state)
{
    volatile uint64_t *words = state;
    for (uint64_t left = words[0]; left > 0; left--)
        words[1] = 1;
    return 0;
}

static void take_ensemble(struct nf_job *job, uint64_t (*run)(void *), void *state, uint64_t *out)
{
    uint64_t row[NF_MAX_WIDTH], usual = UINT64_MAX;
    for (size_t i = 0; i < WARM_SAMPLES; i++) {
        nf_take_sample(job, run, state, row);
        usual = NF_MIN(usual, row[NF_ROW_VALUES]);
    }
    uint64_t limit = 2 * usual + (uint64_t)(10 * job->trial->setup.columns[0].step);
    uint64_t start = meter_now(), flags = 0, min = UINT64_MAX, max = 0, outliers = 0, smis = 0;
    struct nf_moments moments = {0};
    for (uint64_t i = 0; i < job->extent; i++) {
        nf_take_sample(job, run, state, row);
        uint64_t ticks = row[NF_ROW_VALUES];
        nf_moments_add(&moments, ticks);
        min = NF_MIN(min, ticks);
        max = NF_MAX(max, ticks);
        flags |= row[NF_ROW_FLAGS];
        outliers += ticks > limit;
        smis += (row[NF_ROW_FLAGS] & NF_FLAG_SMI) != 0;
    }
    uint64_t variance = (uint64_t)NF_MIN(nf_moments_variance(&moments), 0x1p63);
    const uint64_t words[] = {start, flags, min, max - min, variance, outliers, smis};
    memcpy(out, words, job->trial->width * sizeof *out);
}

static void sample_empty(struct nf_job *job)
{
    meter_mark();
    for (size_t i = 0; i < job->round.count; i++)
        take_ensemble(job, job->table->empty, NULL, job->words + i * job->trial->width);
}

/* Ensemble j times a loop of j stores. */
static void sample_stores(struct nf_job *job)
{
    meter_mark();
    for (size_t i = 0; i < job->round.count; i++)
        take_ensemble(job, store_loop, (uint64_t[]){job->round.first + i, 0},
                      job->words + i * job->trial->width);
}

const struct nf_task nf_paoloni_task = {shape_ensembles, sample_empty};
const struct nf_task nf_resolution_task = {shape_ensembles, sample_stores};

static void shape_gaps(struct nf_trial *trial)
{
    const struct nf_column *tsc = &trial->setup.columns[0];
    trial->series.column_count = 0;
    add_column(trial, "tsc", "ticks", NF_ROLE_TSC, tsc->step);
    add_smi_column(trial);
}

/* A microsecond, unless reading the TSC is so slow that the loop itself comes near that. */
static uint64_t shortest_gap(void)
{
    uint64_t lap = UINT64_MAX;
    for (size_t i = 0; i < WARM_SAMPLES; i++) {
        uint64_t before = meter_now(), ticks = meter_now() - before;
        lap = NF_MIN(lap, ticks);
    }
    return NF_MAX(meter_tsc_hz() / 1000000, 8 * lap);
}

static void sample_gaps(struct nf_job *job)
{
    size_t width = job->trial->width, found = 0;
    uint64_t smis, shortest = shortest_gap();
    meter_mark();
    meter_disturbances(&smis);
    uint64_t began = meter_now(), before = began, now = began, allowed = shortest;
    while (now - began < job->extent && found < job->round.count) {
        now = meter_now();
        bool is_gap = now - before > allowed;
        if (is_gap) {
            uint64_t flags = meter_disturbances(&smis);
            const uint64_t words[] = {before, flags, now - before, smis};
            memcpy(job->words + found++ * width, words, width * sizeof *words);
        }
        /* Noting a gap takes time, in which the next can fall: it is allowed for, not left out. */
        allowed = is_gap ? 4 * shortest : shortest;
        before = now;
    }
    job->round.count = found;
    job->spun_ticks = now - began;
    job->gap_ticks = shortest;
}

const struct nf_task nf_gaps_task = {shape_gaps, sample_gaps};
