/* Parks CPUs, and gives them work. A task runs in place of sleeping. A call, which is hw_on_cpu,
 * runs in an interrupt, and so also reaches a CPU whose task has enabled interrupts. */
#ifndef NF_KERNEL_CPU_CALLS_H
#define NF_KERNEL_CPU_CALLS_H
#include "kernel/cpu/cpu.h"
#include "kernel/cpu/traps.h"

#define CPU_ANSWER_WAIT_US 10000000

/* Sleeps, and serves tasks and calls, until *done is true and something wakes the caller. */
void cpu_park_until(const atomic_bool *done);
void cpu_wake(struct cpu *cpu);
/* The CPU must have no task. */
void cpu_start_task(struct cpu *cpu, void (*function)(void *arg), void *arg);
/* Waits until the CPU has no task and sleeps. False, now and ever after, if it does not. */
bool cpu_await_parked(struct cpu *cpu);

/* Takes any wake-up that is pending, which firmware would not know what to do with. */
void cpu_drain_wakes(void);

/* The handler of VECTOR_WAKE. */
void cpu_on_wake(struct trap_frame *frame);
#endif
