/* x86 exceptions in words, the same from the kernel and from Linux. */
#ifndef NF_ARCH_EXCEPTION_H
#define NF_ARCH_EXCEPTION_H
#include "core/platform.h"

/* Sets the fault's text and, for a page fault, its address. */
void exception_describe(struct nf_fault *fault, uint64_t vector, uint64_t error_code,
                        uint64_t address);
#endif
