#include "kernel/jobs/neighbours.h"
#include "arch/neighbour.h"
#include "core/platform.h"
#include "kernel/cpu/calls.h"
#include "kernel/memory/memory.h"
#include "kernel/time/clock.h"

static volatile bool stop = true;
static struct neighbour_load load = {.stop = &stop};
static atomic_uint running;

/* With interrupts enabled, a neighbour can still answer calls and keep the watchdog's time. */
static void be_neighbour(void *unused)
{
    (void)unused;
    running++;
    __asm__ volatile("sti" : : : "memory");
    neighbour_run(&load);
    __asm__ volatile("cli" : : : "memory");
}

bool platform_start_neighbours(enum nf_neighbour kind, volatile uint64_t *line, size_t stream_size,
                               struct nf_error *error)
{
    load.buffer = kind == NF_STREAM ? memory_job_scratch(stream_size, error) : NULL;
    if (kind == NF_STREAM && !load.buffer)
        return false;
    load.buffer_size = stream_size;
    load.kind = kind;
    load.line = line;
    stop = false;
    running = 0;

    const struct cpu *self = cpu_self();
    unsigned started = 0;
    for (unsigned index = 0; index < hw_cpu_count(); index++) {
        struct cpu *other = cpu_at(index);
        if (other != self && !other->lost && cpus_share_core(self, other) == (kind == NF_SIBLING)) {
            cpu_start_task(other, be_neighbour, NULL);
            started++;
        }
    }
    if (started == 0)
        return nf_fail(error, "neighbour: CPU %u has no running %s", self->index,
                       kind == NF_SIBLING ? "SMT sibling" : "other core beside it");
    return WAIT_UNTIL(running == started, CPU_ANSWER_WAIT_US) ||
           nf_fail(error, "neighbour: only %u of %u CPUs took up the load", running, started);
}

void neighbours_stop(void)
{
    if (stop)
        return;
    stop = true;
    for (unsigned index = 0; index < hw_cpu_count(); index++)
        if (index != hw_cpu_index())
            cpu_await_parked(cpu_at(index));
}
