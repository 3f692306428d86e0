#include "arch/metal/tsc.h"
#include "arch/metal/clock_scale.h"
#include "arch/metal/msr.h"
#include "arch/tsc_step.h"
#include "core/meter.h"
#include "core/results.h"
#include <string.h>

#define GUESSED_HZ UINT64_C(3000000000) /* only for bounding waits */

/* The crystal of the models whose leaf 15 leaves it out. */
static uint64_t crystal_hz(const struct cpu_id *cpu)
{
    if (cpu->tsc.ecx != 0)
        return cpu->tsc.ecx;
    if (cpu->design == DESIGN_UNKNOWN)
        return 0;
    if (cpu->model == 0x55 || cpu->model == 0x5f || cpu->model == 0x6a || cpu->model == 0x6c)
        return 25000000;
    return cpu->design == DESIGN_SKYLAKE ? 24000000 : 0;
}

uint64_t core_cpuid_tsc_hz(const struct cpu_id *cpu)
{
    uint64_t hz = cpu->tsc.eax ? crystal_hz(cpu) * cpu->tsc.ebx / cpu->tsc.eax : 0;
    return hz ? hz : (uint16_t)cpu->frequency.eax * UINT64_C(1000000);
}

static unsigned mhz(uint64_t hz)
{
    return (hz + 500000) / 1000000;
}

static void find_rate(const struct cpu_id *cpu, struct tsc *tsc)
{
    bool real = !*cpu->hypervisor;
    uint64_t timed = hw_calibrated_tsc_hz(), stated = core_cpuid_tsc_hz(cpu);
    const char *stated_by = "CPUID";
    uint64_t base_hz = real ? UINT64_C(1000) * clock_driver_of(cpu)->nominal_khz(cpu) : 0;
    if (stated == 0 && real) {
        stated = tsc->bus_hz = base_hz;
        stated_by = "the base clock";
    }
    /* Buses are overclocked, but hardly slowed: a far lower figure is the timer's fault. */
    bool plausible =
        timed > 0 && (!real || (timed > stated / 5 * 4 && (!stated || timed < 2 * stated)));
    bool exact = real && cpu->tsc.eax && cpu->tsc.ebx && cpu->tsc.ecx;
    if (plausible && !exact) {
        tsc->hz = timed;
        nf_format(tsc->source, sizeof tsc->source, stated ? "a timer; %s says %u MHz" : "a timer",
                  stated_by, mhz(stated));
    } else {
        tsc->hz = stated;
        nf_format(tsc->source, sizeof tsc->source, timed ? "%s; a timer says %u MHz" : "%s",
                  stated_by, mhz(timed));
    }
    /* MPERF runs at the base clock. Only a TSC on the same bus shows whether that is overclocked.
     */
    bool shows_bus = tsc->bus_hz && (tsc->hz > base_hz || nf_clocks_match(tsc->hz, base_hz));
    tsc->mperf_hz = shows_bus || base_hz == 0 ? tsc->hz : base_hz;
}

static uint64_t time_chain(uint64_t laps)
{
    uint64_t start = hw_rdtsc();
    hw_add_chain(laps);
    return hw_rdtsc() - start;
}

/* No real clock gives exactly the same power of two for each instruction, at every length. */
static void detect_instruction_clock(struct tsc *tsc)
{
    uint64_t ticks[6];
    for (size_t i = 0; i < ARRAY_LEN(ticks); i++)
        ticks[i] = time_chain(1 + i * i);
    uint64_t lap = HW_ADDS_PER_LAP + 2, each = (ticks[1] - ticks[0]) / lap;
    if (each == 0 || each & (each - 1))
        return;
    for (size_t i = 1; i < ARRAY_LEN(ticks); i++)
        if (ticks[i] - ticks[0] != i * i * lap * each)
            return;
    tsc->counts_instructions = true;
    tsc->shift = __builtin_ctzll(each);
}

const struct tsc *tsc_info(void)
{
    static struct tsc tsc;
    if (tsc.step > 0)
        return &tsc;
    const struct cpu_id *cpu = core_identity();
    find_rate(cpu, &tsc);
    /* Another CPU's turn can fall into one attempt. */
    for (int attempt = 0; attempt < 3 && strcmp(cpu->hypervisor, HYPERVISOR_TCG) == 0; attempt++)
        detect_instruction_clock(&tsc);
    tsc.step = tsc.counts_instructions ? 1 : tsc_measure_step();
    return &tsc;
}

void tsc_spin_us(uint64_t microseconds)
{
    uint64_t hz = tsc_info()->hz ? tsc_info()->hz : GUESSED_HZ;
    uint64_t ticks = hz / 1000000 * microseconds;
    for (uint64_t start = hw_rdtsc(); hw_rdtsc() - start < ticks;)
        hw_add_chain(50);
}

uint64_t meter_now(void)
{
    return hw_rdtsc();
}

uint64_t meter_tsc_hz(void)
{
    return tsc_info()->hz;
}
