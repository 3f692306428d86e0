/* For the kernel's own bugs, and for hardware that cannot go on. */
#ifndef NF_KERNEL_PANIC_H
#define NF_KERNEL_PANIC_H
#include "core/base.h"

/* Says why on the screen and the serial line, and halts the calling CPU. Works on any. */
NF_PRINTF(1, 2) _Noreturn void panic(const char *format, ...);
#endif
