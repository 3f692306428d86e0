/* The way into a bundle's code and back out of it. */
#ifndef NF_HOST_LINUX_CALL_H
#define NF_HOST_LINUX_CALL_H
#include "core/base.h"

/* Sets the time limit of each platform_call in this process. */
void call_set_timeout(uint64_t timeout_ms);

/* Inside platform_call FS is the bundle's, and the C library would find errno and its other
 * thread-local state in the workload's memory. Bracket any use of it with these two. */
uint64_t call_borrow_libc(void);
void call_return_libc(uint64_t borrowed);

/* A system call that touches no thread-local state. Returns -errno on failure. */
long raw_syscall(long number, long first, long second, long third, long fourth);

/* For call.c. The first returns true if the function did, and false if the thread was sent to the
 * second. Either way the registers that the ABI preserves are restored. */
bool call_on_stack(void (*function)(void *arg), void *arg, uint64_t stack_top, uint64_t tls,
                   uint64_t own_tls);
void call_abandon(void);
#endif
