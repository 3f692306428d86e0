/* A machine file: the CPUID leaves and MSR values of one processor (docs/recordings.md). */
#ifndef NF_TESTS_MODEL_MACHINE_H
#define NF_TESTS_MODEL_MACHINE_H
#include "arch/hw.h"

#define MACHINE_MAX_KINDS 4

struct recorded_leaf {
    uint32_t leaf, subleaf;
    struct cpuid_leaf value;
};

struct recorded_msr {
    uint32_t index;
    bool faults;
    uint64_t value;
};

/* One kind of core. */
struct recording {
    unsigned tsc_mhz; /* 0 if it was not measured */
    size_t leaf_count, msr_count;
    struct recorded_leaf leaves[256];
    struct recorded_msr msrs[256];
};

struct machine {
    unsigned cpus, kind_count;
    struct recording kinds[MACHINE_MAX_KINDS];
};

/* Both say on standard error what is wrong, with the name and the line. */
NF_MUST_CHECK bool machine_parse(struct machine *machine, const char *name, const char *text);
NF_MUST_CHECK bool machine_load(struct machine *machine, const char *path);

/* Zeros if there is no such line. */
struct cpuid_leaf recorded_leaf(const struct recording *recording, uint32_t leaf, uint32_t subleaf);
/* NULL if it was not sampled. */
const struct recorded_msr *recorded_msr(const struct recording *recording, uint32_t index);
/* The fallback stands for an MSR that was not sampled, or that faulted. */
uint64_t recorded_value(const struct recording *recording, uint32_t index, uint64_t fallback);
#endif
