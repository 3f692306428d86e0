/* Takes the boot CPU from the firmware, and lends it back for the loader's services. */
#ifndef NF_KERNEL_FIRMWARE_CALLS_H
#define NF_KERNEL_FIRMWARE_CALLS_H
#include "kernel/handoff.h"

/* Before the kernel changes any of the processor's state. */
void firmware_save_processor(void);
/* Once the APIC can be reached: notes the interrupt sources, and masks them. */
void firmware_take_interrupts(void);
uint64_t firmware_loader_root(void);

/* The loader's disk, made fit to call from the kernel. */
struct boot_disk firmware_disk(const struct boot_disk *loader_disk);
/* Returns if the firmware cannot do it. */
void firmware_reset(const struct handoff *handoff, bool power_off);
#endif
