/* Starts the other CPUs: Intel SDM volume 3, "Multiple-Processor Initialization". */
#ifndef NF_KERNEL_CPU_START_H
#define NF_KERNEL_CPU_START_H
#include "core/results.h"

/* The number of CPUs that ACPI lists; 0 if it has no such table. */
size_t cpus_find(void);

/* Starts and parks all that answer. They begin in the page, which lies below 1 MiB, and reach the
 * kernel by the loader's page tables. */
void cpus_start(uint64_t start_page, uint64_t loader_root);

/* Adds the fact cpus, and a warning if some did not start. */
void cpus_describe(struct nf_run *run);
#endif
