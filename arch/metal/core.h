/* What the kernel needs to know about the calling core. Ring 0; needs the fault handlers, and
 * hw_cpu_index. A core's first call must not run at the same time as another core's first call. */
#ifndef NF_ARCH_METAL_CORE_H
#define NF_ARCH_METAL_CORE_H
#include "arch/cpu.h"
#include "core/results.h"

/* Its kind is the one for platform_cpus, and its smt_shift finds the SMT sibling. */
const struct cpu_id *core_identity(void);

/* How to park so that the sibling gets the whole core: mwait with this hint in EAX, else hlt. */
struct core_parking {
    bool mwait;
    uint32_t hint;
};
struct core_parking core_parking(void);

/* NF_BARE_METAL, NF_VIRTUAL_MACHINE or NF_EMULATOR. */
enum nf_platform core_platform(void);

/* The TSC's rate by CPUID alone; 0 if it does not say. Touches no hardware. meter_tsc_hz is the
 * best figure, from this, the MSRs and hw_calibrated_tsc_hz. */
uint64_t core_cpuid_tsc_hz(const struct cpu_id *cpu);

/* The MTRRs' values; the last two are ours. */
enum memory_type {
    MEMORY_UNCACHED = 0,
    MEMORY_WRITE_COMBINING = 1,
    MEMORY_WRITE_THROUGH = 4,
    MEMORY_WRITE_PROTECTED = 5,
    MEMORY_WRITE_BACK = 6,
    MEMORY_MIXED = 8,
    MEMORY_UNKNOWN = 9, /* there are no MTRRs to read */
};

#define MTRR_MAX_RANGES 32

struct mtrrs {
    bool known;
    uint64_t default_type;   /* IA32_MTRR_DEF_TYPE */
    uint64_t write_back_top; /* AMD: memory from 4 GiB up to here defaults to write-back; or 0 */
    size_t count;
    struct {
        uint64_t base, mask;
    } ranges[MTRR_MAX_RANGES];
};

/* Some twenty rdmsr instructions: read once, and ask many times. */
void mtrrs_read(struct mtrrs *mtrrs);
/* The type of a physical range at or above 1 MiB. Touches no hardware. */
enum memory_type mtrrs_type(const struct mtrrs *mtrrs, uint64_t physical, uint64_t size);
const char *memory_type_name(enum memory_type type); /* "write-back" */
#endif
