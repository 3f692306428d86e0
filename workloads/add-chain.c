#include "workloads/parts/chain.h"

CHAIN(add_chain, "add")

NF_WORKLOAD(.name = "add-chain", .about = "Dependent additions, one cycle each",
            .params = "ops=1000", .setup = chain_setup, .run = add_chain,
            .traits = NF_BUILT_IN | NF_BASELINE);
