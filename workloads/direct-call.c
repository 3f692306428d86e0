#include "workloads/parts/calls.h"

static void *direct_call_setup(void)
{
    return nf_calls_setup(NF_BIND_DIRECT);
}

NF_WORKLOAD(.name = "direct-call", .about = "1,000 direct calls to a callee at a seeded distance",
            .params = NF_CALL_PARAMS, .setup = direct_call_setup, .run = nf_calls_run,
            .operations = NF_CALL_COUNT, .traits = NF_BUILT_IN);
