/* How much memory there is, and what a job does with the memory that it inherits. */
#ifndef NF_HOST_LINUX_MEMORY_H
#define NF_HOST_LINUX_MEMORY_H

#include "core/base.h"

#define LINUX_PAGE 4096

/* Bytes that this process could touch now without swapping, or being killed for it. */
uint64_t memory_available(void);

/* Makes finished samples read-only, and the shared memory resident. */
void memory_enter_job(void);
#endif
