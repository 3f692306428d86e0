#include "workloads/parts/calls.h"

static void *plt_lazy_setup(void)
{
    return nf_calls_setup(NF_BIND_LAZILY);
}

NF_WORKLOAD(.name = "plt-lazy",
            .about = "1,000 calls through a PLT entry that the first call binds",
            .params = NF_CALL_PARAMS, .setup = plt_lazy_setup, .run = nf_calls_run,
            .operations = NF_CALL_COUNT, .traits = NF_BUILT_IN);
