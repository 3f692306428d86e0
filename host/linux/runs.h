/* Measuring a plan on this Linux: what `noisefloor linux` and the static runner share. */
#ifndef NF_HOST_LINUX_RUNS_H
#define NF_HOST_LINUX_RUNS_H
#include "core/catalogue.h"
#include "host/cli/cli.h"

#define LOG_OPTION {"-o", "LOG", "add the run, with every sample, to this log"}

/* Makes as many runs as the plan's `boots` says. The plan is checked. log_path may be NULL. */
enum exit_code linux_runs(const struct nf_plan *plan, const struct nf_catalogue *catalogue,
                          const char *log_path);
#endif
