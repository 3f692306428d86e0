/* The events that have one name on every processor, and what each counts. arch/event_table.c has
 * their codes. */
#ifndef NF_CORE_PORTABLE_EVENTS_H
#define NF_CORE_PORTABLE_EVENTS_H
#include "core/column.h"

/* A row, in the order of the columns: the identifier, the name, the role and the quantity. */
/* clang-format off */
#define NF_PORTABLE_EVENTS(ROW) \
    ROW(CYCLES, "cycles", CYCLES, CYCLES) \
    ROW(INSTRUCTIONS, "instructions", WORK, INSTRUCTIONS) \
    ROW(REF_CYCLES, "ref-cycles", REF_CYCLES, TICKS) \
    ROW(SMIS, "smis", SMIS, EVENTS) \
    ROW(BRANCHES, "branches", WORK, EVENTS) \
    ROW(BRANCH_MISSES, "branch-misses", BRANCH_MISSES, EVENTS) \
    ROW(UOPS_ISSUED, "uops-issued", SYMPTOM, EVENTS) \
    ROW(UOPS_EXECUTED, "uops-executed", SYMPTOM, EVENTS) \
    ROW(UOPS_RETIRED, "uops-retired", SYMPTOM, EVENTS) \
    ROW(EXEC_STALLS, "exec-stalls", SYMPTOM, EVENTS) \
    ROW(L1D_MISSES, "l1d-misses", CACHE_MISSES, EVENTS) \
    ROW(L1I_MISSES, "l1i-misses", FRONT_END, EVENTS) \
    ROW(L2_MISSES, "l2-misses", CACHE_MISSES, EVENTS) \
    ROW(LLC_MISSES, "llc-misses", CACHE_MISSES, EVENTS) \
    ROW(DTLB_MISSES, "dtlb-misses", TLB_MISSES, EVENTS) \
    ROW(ITLB_MISSES, "itlb-misses", FRONT_END, EVENTS) \
    ROW(MACHINE_CLEARS, "machine-clears", CLEARS, EVENTS) \
    ROW(ORDERING_CLEARS, "ordering-clears", CLEARS, EVENTS) \
    ROW(STORE_FORWARD_BLOCKS, "store-forward-blocks", CLEARS, EVENTS) \
    ROW(4K_ALIAS_BLOCKS, "4k-alias-blocks", ALIASING, EVENTS) \
    ROW(LEGACY_DECODE_UOPS, "legacy-decode-uops", FRONT_END, EVENTS) \
    ROW(HW_INTERRUPTS, "hw-interrupts", INTERRUPTS, EVENTS) \
    ROW(OP_CACHE_UOPS, "op-cache-uops", FRONT_END, EVENTS) \
    ROW(OP_CACHE_MISSES, "op-cache-misses", FRONT_END, EVENTS)

#define NF_EVENT_NUMBER(identifier, ...) NF_EVENT_##identifier,
enum nf_event { NF_PORTABLE_EVENTS(NF_EVENT_NUMBER) NF_NOT_PORTABLE };
/* clang-format on */

struct nf_portable_event {
    const char *name;
    enum nf_role role;
    enum nf_quantity quantity;
};
/* The last row has no name, and stands for any other event. */
extern const struct nf_portable_event nf_portable_events[NF_NOT_PORTABLE + 1];

/* Without regard to case. */
enum nf_event nf_event_named(const char *name);
#endif
