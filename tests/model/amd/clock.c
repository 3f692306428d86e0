/* The clock: P-states and CPPC. */
#include "tests/model/amd/amd.h"
#include <math.h>

#define MPERF             0xe7
#define MPERF_READ_ONLY   0xc00000e7
#define PSTATE_LIMIT      0xc0010061
#define PSTATE_REQUEST    0xc0010062
#define PSTATE_STATUS     0xc0010063
#define PSTATE_DEFINITION 0xc0010064
#define PSTATES           8
#define CPPC_CAPABILITIES 0xc00102b0
#define CPPC_ENABLE       0xc00102b1
#define CPPC_LIMITS       0xc00102b2
#define CPPC_REQUEST      0xc00102b3
#define CPPC_STATUS       0xc00102b4
#define BOOST_OFF         25

static bool layout_is_known(const struct model_cpu *cpu)
{
    return cpu->family == 0x10 || cpu->family >= 0x15;
}

/* 0 for a state that is not valid. */
static uint32_t definition_khz(const struct model_cpu *cpu, unsigned index)
{
    uint64_t value = index < PSTATES ? model_peek(cpu, PSTATE_DEFINITION + index) : 0;
    if (!has_bit(value, 63) || !layout_is_known(cpu))
        return 0;
    if (cpu->family >= 0x1a)
        return 5000 * bits(value, 11, 0);
    if (amd_is_zen(cpu))
        return bits(value, 13, 8) ? 200000 * bits(value, 7, 0) / bits(value, 13, 8) : 0;
    return 100000 * (bits(value, 5, 0) + 16) >> bits(value, 8, 6);
}

static unsigned slowest_state(const struct model_cpu *cpu)
{
    return bits(model_peek(cpu, PSTATE_LIMIT), 6, 4);
}

/* Machine files hold no PCI registers. But the TSC runs at P0, and failing that, the limit counts
 * only the states that can be asked for. */
unsigned amd_boost_states(const struct model_cpu *cpu)
{
    unsigned valid = 0;
    for (uint32_t khz; !amd_is_zen(cpu) && (khz = definition_khz(cpu, valid)); valid++)
        if (fabs(cpu->recording->tsc_mhz * 1e3 / khz - 1) < 0.01)
            return valid;
    return valid > slowest_state(cpu) ? valid - slowest_state(cpu) - 1 : 0;
}

static uint32_t state_khz(const struct model_cpu *cpu, unsigned state)
{
    return definition_khz(cpu, amd_boost_states(cpu) + state);
}

static bool cppc_on(const struct model_cpu *cpu)
{
    return has_bit(model_peek(cpu, CPPC_ENABLE), 0);
}

static uint32_t cppc_khz(const struct model_cpu *cpu)
{
    uint64_t request = model_peek(cpu, CPPC_REQUEST), limits = model_peek(cpu, CPPC_CAPABILITIES);
    unsigned high = bits(request, 7, 0), low = bits(request, 15, 8),
             desired = bits(request, 23, 16);
    unsigned level = NF_MIN(NF_MAX(desired ? desired : high, low), high);
    level = NF_MIN(NF_MAX(level, bits(limits, 7, 0)), bits(limits, 31, 24));
    return (uint64_t)level * cpu->clock.reference_khz / bits(limits, 23, 16);
}

uint32_t amd_request_khz(const struct model_cpu *cpu)
{
    const struct model_clock *clock = &cpu->clock;
    if (!clock->settable)
        return clock->top_khz;
    uint32_t ceiling = has_bit(model_peek(cpu, HWCR), BOOST_OFF) ? clock->base_khz : clock->top_khz;
    if (cppc_on(cpu))
        return NF_MIN(cppc_khz(cpu), ceiling);
    unsigned state = NF_MIN(bits(model_peek(cpu, PSTATE_REQUEST), 2, 0), slowest_state(cpu));
    return state && state_khz(cpu, state) ? state_khz(cpu, state) : ceiling;
}

static bool write_state(struct model_cpu *cpu, const struct model_msr *msr, uint64_t *value)
{
    if (*value == msr->at_boot)
        return true;
    cpu->clock.requested = true;
    if (cppc_on(cpu))
        model_violation(cpu, "a P-state was requested while CPPC is on");
    else if (layout_is_known(cpu) && !state_khz(cpu, *value))
        model_violation(cpu, "P-state %u is not valid", (unsigned)*value);
    return true;
}

/* Recorded Zen parts report state 1 while they run at P0 with boost off. */
static uint64_t read_status(struct model_cpu *cpu, const struct model_msr *msr)
{
    (void)msr;
    uint64_t state = model_peek(cpu, PSTATE_REQUEST);
    return state == 0 && amd_is_zen(cpu) && has_bit(model_peek(cpu, HWCR), BOOST_OFF) ? 1 : state;
}

static bool write_cppc_enable(struct model_cpu *cpu, const struct model_msr *msr, uint64_t *value)
{
    if (msr->value && !*value)
        model_violation(cpu, "CPPC cannot be switched off again");
    if (*value && !bits(model_peek(cpu, CPPC_CAPABILITIES), 23, 16)) {
        model_violation(cpu, "CPPC was enabled although its capabilities are empty");
        *value = 0;
    }
    *value |= msr->value;
    return true;
}

static bool write_cppc_request(struct model_cpu *cpu, const struct model_msr *msr, uint64_t *value)
{
    cpu->clock.requested |= *value != msr->at_boot;
    if (bits(*value, 15, 8) > bits(*value, 7, 0))
        model_violation(cpu, "the CPPC request has its minimum above its maximum");
    return true;
}

/* For a file without definitions: 2000, 1800 and 1600 MHz. */
static uint64_t invented_definition(const struct model_cpu *cpu, unsigned index)
{
    unsigned mhz = 2000 - 200 * index;
    if (index > 2 || recorded_msr(cpu->recording, PSTATE_DEFINITION))
        return 0;
    if (cpu->family >= 0x1a)
        return BIT64(63) | mhz / 5;
    return BIT64(63) | (amd_is_zen(cpu) ? 8 << 8 | mhz / 25 : mhz / 100 - 16);
}

static void define_states(struct model_cpu *cpu)
{
    msr_define(cpu, (struct model_msr){PSTATE_LIMIT, MSR_READ_ONLY, .value = 0x20});
    msr_define(cpu, (struct model_msr){PSTATE_STATUS, MSR_READ_ONLY, .read = read_status});
    msr_define(cpu, (struct model_msr){PSTATE_REQUEST, .of_clock = true, .faulting = BITS64(63, 3),
                                       .restored = UINT64_MAX, .write = write_state});
    if (cpu->model->boot != BOOT_RECORDED)
        msr_poke(cpu, PSTATE_REQUEST, UINT64_MAX, 0);
    /* They hold the voltage, so even a write that hardware would take is refused. */
    for (unsigned i = 0; i < PSTATES; i++)
        msr_define_unannounced(cpu, i < 5 || cpu->family != 0x10,
                               (struct model_msr){PSTATE_DEFINITION + i, MSR_READ_ONLY,
                                                  .value = invented_definition(cpu, i)});
}

/* One level is 26.3 MHz, as on Strix Point, unless the file has the capabilities. */
static void define_cppc(struct model_cpu *cpu)
{
    struct model_clock *clock = &cpu->clock;
    uint64_t nominal = NF_MIN((clock->base_khz + 13158) / 26316, 220u);
    uint64_t invented = 23 | 42 << 8 | nominal << 16 | NF_MIN(nominal * 5 / 4 + 1, 255u) << 24;
    uint64_t limits =
        msr_define(cpu, (struct model_msr){CPPC_CAPABILITIES, MSR_READ_ONLY, .value = invented})
            ->value;
    uint64_t autonomous = bits(limits, 31, 24) | bits(limits, 7, 0) << 8 | UINT64_C(0x80) << 24;
    msr_define(cpu, (struct model_msr){CPPC_ENABLE, .scope = PER_PACKAGE, .faulting = ~BIT64(0),
                                       .write = write_cppc_enable});
    msr_define(cpu, (struct model_msr){CPPC_LIMITS, MSR_READ_ONLY, .value = bits(limits, 31, 24)});
    msr_define(cpu, (struct model_msr){CPPC_STATUS, .value = 0});
    msr_define(cpu, (struct model_msr){CPPC_REQUEST, .of_clock = true, .value = autonomous,
                                       .faulting = BITS64(63, 32), .restored = UINT64_MAX,
                                       .write = write_cppc_request});
    if (cpu->model->boot != BOOT_RECORDED || !bits(limits, 23, 16))
        msr_poke(cpu, CPPC_ENABLE, BIT64(0),
                 cpu->model->boot == BOOT_MANAGED && bits(limits, 23, 16));
    if (bits(limits, 23, 16))
        clock->top_khz =
            NF_MIN(clock->top_khz, clock->base_khz * bits(limits, 31, 24) / bits(limits, 23, 16));
}

static void find_speeds(struct model_cpu *cpu)
{
    struct model_clock *clock = &cpu->clock;
    uint32_t p0_khz = state_khz(cpu, 0), measured_khz = cpu->recording->tsc_mhz * 1000;
    clock->settable = p0_khz && !cpu->model->guest;
    clock->base_khz = p0_khz ? p0_khz : measured_khz ? measured_khz : brand_khz(cpu);
    clock->reference_khz = clock->min_khz = clock->top_khz = clock->base_khz;
    for (unsigned state = 1; state <= slowest_state(cpu) && state_khz(cpu, state); state++)
        clock->min_khz = state_khz(cpu, state);
    if (p0_khz)
        clock->top_khz = amd_is_zen(cpu) ? p0_khz / 4 * 5 : definition_khz(cpu, 0);
    if (cpu != cpu->model->cpus)
        return;
    cpu->model->tsc_hz = (measured_khz ? measured_khz : clock->base_khz) * UINT64_C(1000);
    double error = cpu->model->tsc_hz / 1e3 / clock->base_khz;
    /* A TSC far below P0 is no slow bus: P0 was raised after boot, with the TSC's rate frozen. */
    cpu->model->bus_error = error < 0.95 ? 1 : error;
    cpu->model->tsc_step_ps = amd_is_zen(cpu) ? 10000 / cpu->model->bus_error : 0;
}

void amd_boot_clock(struct model_cpu *cpu)
{
    uint32_t power = leaf_of(cpu, 0x80000007, 0).edx;
    if (has_bit(power, 7))
        define_states(cpu);
    find_speeds(cpu);
    if (has_bit(leaf_of(cpu, 0x80000008, 0).ebx, 27))
        define_cppc(cpu);
    if (has_bit(leaf_of(cpu, 6, 0).ecx, 0))
        msr_define_clock_counters(cpu, MPERF, false);
    if (has_bit(power, 10))
        msr_define_clock_counters(cpu, MPERF_READ_ONLY, true);
}
