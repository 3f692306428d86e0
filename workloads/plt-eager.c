#include "workloads/parts/calls.h"

static void *plt_eager_setup(void)
{
    return nf_calls_setup(NF_BIND_EAGERLY);
}

NF_WORKLOAD(.name = "plt-eager",
            .about = "1,000 calls through a PLT entry that is bound beforehand",
            .params = NF_CALL_PARAMS, .setup = plt_eager_setup, .run = nf_calls_run,
            .operations = NF_CALL_COUNT, .traits = NF_BUILT_IN);
