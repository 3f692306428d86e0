#include "workloads/runtime/runtime.h"

NF_WORKLOAD(.name = "empty", .about = "Returns at once: the cost of the timed window itself",
            .run = nf_empty, .traits = NF_BUILT_IN | NF_BASELINE);
