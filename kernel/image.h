/* The places in the kernel's image that linker.ld names. */
#ifndef NF_KERNEL_IMAGE_H
#define NF_KERNEL_IMAGE_H
#include "abi/embedding.h"
#include "arch/hw.h"

extern char kernel_start[], writable_start[], writable_end[], stack_guard[], boot_stack_bottom[];
extern const struct hw_fixup fixups_start[], fixups_end[];
extern const struct nf_embedded embedded_payload;

/* For a variable without an initial value that jobs must not be able to write. By the first part
 * of its name, the compiler knows that the section takes no room in the file. */
#define SEALED __attribute__((section(".sbss.sealed")))

/* From kernel_start to the end of the payload. */
static inline uint64_t image_size(void)
{
    return (uint64_t)embedded_payload.bytes + embedded_payload.size - (uint64_t)kernel_start;
}
#endif
