/* Time, by the TSC. */
#ifndef NF_KERNEL_TIME_CLOCK_H
#define NF_KERNEL_TIME_CLOCK_H
#include "kernel/cpu/x86.h"
#include "kernel/services.h"

/* Finds the TSC's rate. Needs the ACPI tables. Until then, and if there is no way to, the TSC is
 * taken to be fast, so that waits are too long and never too short. */
void clock_init(void);

void delay_us(uint64_t duration);

/* Spins until the condition holds or the time is up, and tells which. */
#define WAIT_UNTIL(condition, limit_us)                                                            \
    __extension__({                                                                                \
        uint64_t give_up_at = uptime_us() + (limit_us);                                            \
        bool holds;                                                                                \
        for (bool last = false; !(holds = (condition)) && !last; cpu_relax())                      \
            last = uptime_us() >= give_up_at;                                                      \
        holds;                                                                                     \
    })
#endif
