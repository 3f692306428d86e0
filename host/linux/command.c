#include "host/build/build.h"
#include "host/linux/runs.h"

static enum exit_code run_linux(struct args *args)
{
    const char *log_path = args_value(args, "-o");
    const struct build *build = build_from_args(args, BUILD_FOR_THIS_LINUX);
    return linux_runs(&build->plan, &build->catalogue, log_path);
}

COMMAND(.name = "linux", .usage = "[SOURCE...] [PLAN...] [-o LOG]",
        .summary = "Measure the same workloads on this Linux",
        .options = OPTIONS(LOG_OPTION, BUILD_OPTIONS), .run = run_linux);
