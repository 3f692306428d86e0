#include "arch/metal/msr.h"

#define CPUID_AVX BIT64(28) /* 1, ECX */

bool msr_read(uint32_t msr, uint64_t *value)
{
    bool answered = hw_rdmsr(msr, value);
    registers_note(msr, answered, answered ? *value : 0);
    return answered;
}

uint64_t msr_or_zero(uint32_t msr)
{
    uint64_t value;
    return msr_read(msr, &value) ? value : 0;
}

bool msr_holds(struct msr_bits bits)
{
    uint64_t value;
    return msr_read(bits.msr, &value) && ((value ^ bits.value) & bits.mask) == 0;
}

bool msr_set(struct msr_bits bits)
{
    uint64_t old;
    if (!msr_read(bits.msr, &old))
        return false;
    uint64_t changed = (old & ~bits.mask) | (bits.value & bits.mask);
    return changed == old || (hw_wrmsr(bits.msr, changed) && msr_holds(bits));
}

bool is_modern_intel(const struct cpu_id *cpu)
{
    return cpu->vendor == CPU_INTEL && (cpu->design != DESIGN_UNKNOWN ||
                                        cpu->features.ecx & CPUID_AVX || cpu->last_leaf >= 0x15);
}
