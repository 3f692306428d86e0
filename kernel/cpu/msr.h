/* For the MSRs that every x86-64 processor has. A fault is a panic. */
#ifndef NF_KERNEL_CPU_MSR_H
#define NF_KERNEL_CPU_MSR_H
#include "arch/hw.h"
#include "kernel/panic.h"

static inline uint64_t read_msr(uint32_t msr)
{
    uint64_t value;
    if (!hw_rdmsr(msr, &value))
        panic("reading MSR %#x raised #GP", msr);
    return value;
}

static inline void write_msr(uint32_t msr, uint64_t value)
{
    if (!hw_wrmsr(msr, value))
        panic("writing MSR %#x raised #GP", msr);
}
#endif
