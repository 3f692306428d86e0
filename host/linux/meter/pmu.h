/* What Linux lets this process count on the calling CPU, found by trying. */
#ifndef NF_HOST_LINUX_PMU_H
#define NF_HOST_LINUX_PMU_H
#include "arch/events.h"
#include "host/linux/meter/group.h"

struct pmu {
    const char *name; /* "cpu", or on a hybrid part "cpu_core" and so on */
    uint32_t type;
    bool user_only;    /* counting in the kernel is not permitted */
    unsigned width;    /* of a counter, in bits */
    char missing[160]; /* why there are no counters, and the remedy; else "" */
};

/* The caller is pinned to that CPU. */
void pmu_find(struct pmu *pmu, unsigned cpu);
void pmu_describe(const struct pmu *pmu, char *out, size_t size);

/* Like events_plan, but on the counters that Linux has free, and with events that it refuses made
 * unavailable. The spec gets the others, in order. */
NF_MUST_CHECK bool pmu_plan(const struct pmu *pmu, const struct cpu_id *cpu, const char *list,
                            unsigned index, struct event_pass *pass, struct group_spec *spec,
                            struct nf_error *error);
#endif
