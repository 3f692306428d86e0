#include "workloads/parts/chain.h"

CHAIN(imul_chain, "imul")

NF_WORKLOAD(.name = "imul-chain", .about = "Dependent multiplications, three cycles each",
            .params = "ops=1000", .setup = chain_setup, .run = imul_chain,
            .traits = NF_BUILT_IN | NF_BASELINE);
