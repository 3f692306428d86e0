/* Seeing that Linux took the CPU, with no system call while it did not.
 *
 * An interrupt returns through iret, which clears a null selector other than 0 in ES (Intel SDM,
 * IRET). A preemption makes Linux clear the pointer in the thread's rseq area. Neither holds on
 * every kernel and processor, so both are tried first. */
#ifndef NF_HOST_LINUX_WITNESS_H
#define NF_HOST_LINUX_WITNESS_H
#include "core/base.h"

/* Causes an interrupt and a task switch, and returns the flags that showed them. Call it in a
 * process that is pinned to one CPU and can be thrown away. */
unsigned witness_prove(void);

/* Starts watching this thread for the flags that were proved. */
void witness_start(unsigned proved);

/* The flags for what happened since the last call. Uses no thread-local state. */
unsigned witness_take(void);
#endif
