#include "core/catalogue.h"
#include "tests/fuzz/fuzz.h"

static const struct nf_workload chase = {.name = "chase", .params = "size=32K"};
static const struct nf_workload *const workloads[] = {&chase};
static const struct nf_bundle_table table = {.workloads = workloads,
                                             .workloads_end = workloads + 1};
static const struct nf_payload payload = {.variant_count = 1};
static const struct nf_catalogue catalogue = {.payload = &payload, .tables = {&table}};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct nf_plan plan, again;
    static char words[NF_PLAN_SIZE];
    struct nf_error error;
    plan.count = plan.used = again.count = again.used = 0;
    if (!nf_plan_add(&plan, (const char *)data, size, "input", &error) ||
        !nf_plan_check(&plan, &catalogue, &error))
        return 0;
    bool read = nf_plan_add(&again, words, nf_plan_words(&plan, words), "words", &error);
    assert(read && again.count == plan.count && nf_plan_hash(&again) == nf_plan_hash(&plan));
    return 0;
}
