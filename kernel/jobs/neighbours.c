#include "kernel/jobs/neighbours.h"
#include "arch/neighbour.h"
#include "core/platform.h"
#include "kernel/cpu/calls.h"
#include "kernel/memory/memory.h"
#include "kernel/time/clock.h"

/* Several times a large last-level cache; less only where memory is short. */
#define STREAM_SIZE     (UINT64_C(512) << 20)
#define MIN_STREAM_SIZE (UINT64_C(64) << 20)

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

static bool give_buffer(struct nf_error *error)
{
    uint64_t share = align_down(platform_memory_left() / 4, LARGE_PAGE);
    load.buffer_size = NF_MAX(MIN_STREAM_SIZE, NF_MIN(STREAM_SIZE, share));
    load.buffer = memory_job_scratch(load.buffer_size, error);
    return load.buffer;
}

bool platform_start_neighbours(enum nf_neighbour kind, volatile uint64_t *line,
                               struct nf_error *error)
{
    if (kind == NF_ALONE)
        return true;
    if (kind == NF_STREAM && !give_buffer(error))
        return false;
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
