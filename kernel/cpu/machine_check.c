#include "kernel/cpu/machine_check.h"
#include "arch/hw.h"
#include "core/text.h"
#include <stdatomic.h>

#define MSR_MCG_CAP      0x179
#define MCG_CAP_COUNT    BITS64(7, 0)
#define MSR_MCG_STATUS   0x17a
#define MCG_STATUS_RIPV  BIT64(0)
#define MSR_MC_STATUS(n) (0x401 + 4 * (n))
#define MC_STATUS_VAL    BIT64(63)
#define MC_STATUS_UC     BIT64(61)
#define MC_STATUS_PCC    BIT64(57)
#define MAX_BANKS        32

static atomic_uint count;

static uint64_t read_or_zero(uint32_t msr)
{
    uint64_t value;
    return hw_rdmsr(msr, &value) ? value : 0;
}

enum check_damage machine_check_collect(char *what, size_t size)
{
    count++;
    bool corrupt = false, resumable = read_or_zero(MSR_MCG_STATUS) & MCG_STATUS_RIPV;
    nf_format(what, size, "machine check (a hardware error)");
    unsigned banks = field_get(read_or_zero(MSR_MCG_CAP), MCG_CAP_COUNT);
    for (unsigned bank = 0; bank < NF_MIN(banks, MAX_BANKS) && !corrupt; bank++) {
        uint64_t status = read_or_zero(MSR_MC_STATUS(bank));
        if (!(status & MC_STATUS_VAL) || !(status & MC_STATUS_UC))
            continue;
        corrupt = status & MC_STATUS_PCC;
        nf_format(what, size, "machine check (a hardware error: bank %u, status %#llx)", bank,
                  (unsigned long long)status);
    }
    /* While this says that one is in progress, a second would shut the processor down. */
    if (!hw_wrmsr(MSR_MCG_STATUS, 0) || corrupt)
        return CHECK_CORRUPT;
    return resumable ? CHECK_CAN_RESUME : CHECK_CANNOT_RESUME;
}

unsigned machine_check_count(void)
{
    return count;
}
