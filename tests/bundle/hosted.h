/* Runs a workload of the ready-made bundle inside a test, with no sampling loop. */
#ifndef NF_TESTS_BUNDLE_HOSTED_H
#define NF_TESTS_BUNDLE_HOSTED_H
#include "core/bundle.h"

struct hosted {
    const struct nf_workload *workload;
    void *state;
};

/* Loads the bundle afresh, with its heap this far into a page, and sets the workload up. What an
 * earlier call returned is then void. */
struct hosted hosted_start(const char *name, const char *param, uint64_t value, size_t heap_offset,
                           uint64_t layout_seed);
/* Resets it, and runs it once. */
uint64_t hosted_run(const struct hosted *hosted);
#endif
