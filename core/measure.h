/* One whole run, from the plan to the last histogram. It calls core/platform.h and core/meter.h. */
#ifndef NF_CORE_MEASURE_H
#define NF_CORE_MEASURE_H
#include "core/rounds/trial.h"

/* The values are the command's exit codes, and stand in the log's end record. */
enum nf_outcome {
    NF_RUN_DONE = 0,
    NF_RUN_FAILED = 1,  /* a series crashed, hung or was cut short, or the run was stopped */
    NF_RUN_REFUSED = 2, /* nothing was measured: the plan was refused, or every series skipped */
};

/* Checks the plan too. A refusal is logged, and left in *error. The study is overwritten with the
 * run's state, and should lie where no job can write. */
enum nf_outcome nf_measure(struct nf_study *study, const struct nf_plan *plan,
                           const struct nf_catalogue *catalogue, struct nf_error *error);

/* Logs a run that ends before nf_measure can be called, such as on a mistake in the plan's file. */
void nf_refuse(struct nf_study *study, const struct nf_error *error);
#endif
