/* The places in the kernel's image that linker.ld names. */
#ifndef NF_KERNEL_IMAGE_H
#define NF_KERNEL_IMAGE_H
#include "abi/embedding.h"
#include "arch/hw.h"

extern char kernel_start[], stack_guard[];
extern char open_data_start[], open_data_end[], open_bss_start[], open_bss_end[];
extern const struct hw_fixup fixups_start[], fixups_end[];
extern const struct nf_embedded embedded_payload;

/* For a variable without an initial value that jobs must not be able to write. */
#define SEALED __attribute__((section(".bss.sealed")))

/* From kernel_start to the end of the payload. */
static inline uint64_t image_size(void)
{
    return (uint64_t)embedded_payload.bytes + embedded_payload.size - (uint64_t)kernel_start;
}
#endif
