#include "arch/metal/clock_request.h"
#include <math.h>

struct order {
    struct clock_request request;
    enum cpu_kind kind; /* of the sender */
};

static struct clock_scale scales[CPU_KIND_COUNT];
static bool probed[CPU_KIND_COUNT];
static struct order current, saved;
static unsigned dissenters;
static bool finer_tried;

/* The bits of each field at boot, packed in the order of the fields. They are under 64 in all. */
static uint64_t as_found[CPU_MAX_COUNT];
static bool remembered[CPU_MAX_COUNT];

const struct clock_scale *clock_scale(void)
{
    const struct cpu_id *cpu = core_identity();
    struct clock_scale *scale = &scales[cpu->kind];
    if (!probed[cpu->kind]) {
        *scale = (struct clock_scale){0};
        if (*cpu->hypervisor)
            scale->obstacle = "the clock belongs to the host of this virtual machine";
        else
            clock_driver_of(cpu)->probe(cpu, scale);
        probed[cpu->kind] = true;
    }
    return scale;
}

double clock_level_khz(const struct clock_scale *scale, uint32_t level)
{
    return scale->interface == CLOCK_P_STATES ? scale->state_khz[level] : level * scale->level_khz;
}

uint32_t clock_nearest_level(const struct clock_scale *scale, double khz)
{
    uint32_t best = scale->lowest;
    for (uint32_t level = best; level <= scale->highest; level++)
        if (fabs(clock_level_khz(scale, level) - khz) < fabs(clock_level_khz(scale, best) - khz))
            best = level;
    return best;
}

static uint32_t own_level(const struct order *order)
{
    const struct clock_scale *scale = clock_scale();
    if (order->request.kind != REQUEST_LEVEL)
        return LEVEL_TURBO;
    if (order->kind == core_identity()->kind)
        return order->request.level;
    uint32_t level = clock_nearest_level(scale, order->request.khz);
    if (clock_level_khz(scale, level) <= order->request.khz * 1.001)
        return level;
    return scale->interface == CLOCK_P_STATES ? NF_MIN(level + 1, scale->highest)
                                              : NF_MAX(level - 1, scale->lowest);
}

static size_t own_fields(uint32_t level, struct msr_bits *fields)
{
    const struct cpu_id *cpu = core_identity();
    const struct clock_scale *scale = clock_scale();
    return scale->interface == CLOCK_NONE ? 0
                                          : clock_driver_of(cpu)->fields(cpu, scale, level, fields);
}

static void remember_fields(void *unused)
{
    (void)unused;
    struct msr_bits fields[CLOCK_MAX_FIELDS];
    size_t count = own_fields(LEVEL_TURBO, fields);
    uint64_t packed = 0, place = 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = msr_or_zero(fields[i].msr);
        for (uint64_t rest = fields[i].mask; rest; rest &= rest - 1, place <<= 1)
            packed |= value & rest & -rest ? place : 0;
    }
    as_found[hw_cpu_index()] = packed;
    remembered[hw_cpu_index()] = true;
}

void clock_remember_as_found(void)
{
    if (!remembered[hw_cpu_index()])
        remember_fields(NULL);
}

static size_t wanted_fields(const struct order *order, struct msr_bits *fields)
{
    size_t count = own_fields(own_level(order), fields);
    uint64_t packed = as_found[hw_cpu_index()];
    for (size_t i = 0; i < count && order->request.kind == REQUEST_AS_FOUND; i++) {
        fields[i].value = 0;
        for (uint64_t rest = fields[i].mask; rest; rest &= rest - 1, packed >>= 1)
            fields[i].value |= packed & 1 ? rest & -rest : 0;
    }
    return count;
}

/* The way back is in reverse, as a request is ignored once EIST is off again. */
static void obey(void *unused)
{
    (void)unused;
    struct msr_bits fields[CLOCK_MAX_FIELDS];
    clock_remember_as_found();
    size_t count = wanted_fields(&current, fields);
    for (size_t i = 0; i < count; i++) {
        size_t at = current.request.kind == REQUEST_AS_FOUND ? count - 1 - i : i;
        dissenters += !msr_set(fields[at]) && at == count - 1;
    }
}

/* Others first: the caller's request is the one that counts where the last write wins. */
static void on_every_cpu(void (*function)(void *unused))
{
    for (unsigned cpu = 0; cpu < hw_cpu_count(); cpu++)
        if (cpu != hw_cpu_index() && !hw_on_cpu(cpu, function, NULL))
            dissenters++;
    function(NULL);
}

/* Firmware has run since the last round. */
static bool still_requested(void)
{
    struct msr_bits fields[CLOCK_MAX_FIELDS];
    size_t count = current.request.kind == REQUEST_AS_FOUND ? 0 : wanted_fields(&current, fields);
    return count == 0 || msr_holds(fields[count - 1]);
}

static bool send(struct order order)
{
    const struct clock_request *old = &current.request, *request = &order.request;
    bool same =
        old->kind == request->kind &&
        (request->kind != REQUEST_LEVEL ||
         (old->level == request->level && old->khz == request->khz && current.kind == order.kind));
    if (clock_scale()->interface == CLOCK_NONE || (same && still_requested()))
        return false;
    current = order;
    dissenters = 0;
    on_every_cpu(obey);
    return true;
}

bool clock_send(struct clock_request request)
{
    return send((struct order){request, core_identity()->kind});
}

bool clock_is_as_found(void)
{
    return current.request.kind == REQUEST_AS_FOUND;
}

void clock_save_request(void)
{
    saved = current;
}

void clock_restore_request(void)
{
    send(saved);
}

unsigned clock_dissenters(void)
{
    return dissenters;
}

static void enable_here(void *unused)
{
    (void)unused;
    clock_driver_of(core_identity())->enable_finer(core_identity());
}

void clock_enable_finer(void)
{
    clock_send((struct clock_request){REQUEST_AS_FOUND, 0, 0});
    saved = current;
    on_every_cpu(enable_here);
    for (size_t kind = 0; kind < CPU_KIND_COUNT; kind++)
        probed[kind] = false;
    /* The old request is ignored from now on, so the new one's first value stands for it. */
    on_every_cpu(remember_fields);
    finer_tried = true;
}

bool clock_finer_was_tried(void)
{
    return finer_tried;
}
