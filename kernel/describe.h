/* What the kernel knows about the box, for platform_describe. */
#ifndef NF_KERNEL_DESCRIBE_H
#define NF_KERNEL_DESCRIBE_H
#include "kernel/handoff.h"

/* Needs memory, the ACPI tables and the TSC's rate. */
void describe_box(const struct handoff *handoff);
#endif
