/* The ends of a boot. Each tries the firmware's way first, and then the hardware's. */
#ifndef NF_KERNEL_FIRMWARE_POWER_H
#define NF_KERNEL_FIRMWARE_POWER_H
#include "kernel/handoff.h"

/* Halts if the power stays on. */
_Noreturn void power_off(const struct handoff *handoff);
_Noreturn void reboot(const struct handoff *handoff);
#endif
