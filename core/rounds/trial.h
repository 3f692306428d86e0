/* A trial is a series in the making: what to run, how, and the samples so far. */
#ifndef NF_CORE_ROUNDS_TRIAL_H
#define NF_CORE_ROUNDS_TRIAL_H
#include "core/catalogue.h"
#include "core/log/pack.h"
#include "core/platform.h"

#define NF_MAX_TRIALS 2048

struct nf_job;
struct nf_trial;

/* What a mode does in a round. */
struct nf_task {
    /* Changes the series' columns, which start as the meter's; NULL to keep them. */
    void (*shape)(struct nf_trial *trial);
    /* Fills the job's rows, on the round's stack and with the bundle started. */
    void (*sample)(struct nf_job *job);
};
extern const struct nf_task nf_workload_task, nf_paoloni_task, nf_resolution_task, nf_gaps_task;

struct nf_trial {
    struct nf_series series;
    const struct nf_task *task;
    const struct nf_bundle *bundle;
    size_t workload; /* its index in the bundle */
    struct nf_param_value params[NF_MAX_PARAMS];
    size_t param_count;
    const char *events;
    bool first_pass_only;
    struct nf_meter_setup setup;
    struct nf_column columns[NF_MAX_COLUMNS];
    size_t width; /* of a row */

    uint64_t runs, warmup; /* rows in all; calls per round */
    uint64_t extent;       /* the samples in an ensemble, or the ticks that a round of gaps spins */
    double row_ticks,
        round_ticks; /* from the pilot: the cost of a row, and of the rest of a round */
    uint64_t timeout_ms;
    double *empties;       /* for each column, the empty window's reading in each round */
    uint64_t printed_hash; /* of what the workload printed last */
};

/* One run. */
struct nf_study {
    const struct nf_plan *plan;
    const struct nf_catalogue *catalogue;
    char plan_words[NF_PLAN_SIZE];
    struct nf_run run;
    uint64_t seed;
    uint64_t began, progress_shown; /* by the TSC */
    uint32_t rounds;
    size_t trial_count;
    struct nf_trial *trials[NF_MAX_TRIALS];
    struct nf_job *job;
    uint64_t log_reserve; /* bytes that the summaries need */
};

/* Makes a trial for each series that the plan asks for. */
NF_MUST_CHECK bool nf_expand(struct nf_study *study, struct nf_error *error);
/* Adds a copy of a trial to the study, with a word added to its name unless that is NULL. Returns
 * NULL past the limit. */
struct nf_trial *nf_add_trial(struct nf_study *study, const struct nf_trial *model,
                              const char *word, struct nf_error *error);

/* Asks the meter for each trial's columns, skips those that cannot be run, and adds the passes. */
NF_MUST_CHECK bool nf_prepare(struct nf_study *study, struct nf_error *error);

/* Sets the number of rounds and of rows as the plan gives them, and refuses what memory cannot
 * hold. Nothing has been measured yet. */
NF_MUST_CHECK bool nf_size_study(struct nf_study *study, struct nf_error *error);
/* Lowers the trial's rows to fit the budget, and sets its timeout, from the job of its pilot. */
void nf_fit_to_pilot(const struct nf_study *study, struct nf_trial *trial,
                     const struct nf_job *pilot);
/* Takes the memory for all samples, and says how long they will take and whether the log has room.
 */
NF_MUST_CHECK bool nf_make_room(struct nf_study *study, struct nf_error *error);
#endif
