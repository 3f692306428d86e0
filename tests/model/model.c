/* Start-up, topology and CPUID. */
#include "tests/model/vendor.h"
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXTENDED_LEAVES   0x80000000u
#define HYPERVISOR_LEAVES 0x40000000u
#define MAX_LISTED        8

void model_violation(struct model_cpu *cpu, const char *format, ...)
{
    struct model *model = cpu->model;
    if (model->violation_count++ >= MAX_LISTED)
        return;
    char text[200];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    size_t used = strlen(model->violations);
    snprintf(model->violations + used, sizeof model->violations - used, "cpu %td: %s\n",
             cpu - model->cpus, text);
}

static bool leaf_exists(const struct model_cpu *cpu, uint32_t leaf)
{
    uint32_t range = leaf & 0xffff0000;
    if (range == HYPERVISOR_LEAVES)
        return cpu->model->guest;
    return leaf <= recorded_leaf(cpu->recording, range, 0).eax;
}

struct cpuid_leaf leaf_of(const struct model_cpu *cpu, uint32_t leaf, uint32_t subleaf)
{
    return leaf_exists(cpu, leaf) ? recorded_leaf(cpu->recording, leaf, subleaf)
                                  : (struct cpuid_leaf){0};
}

bool model_in(const struct model_cpu *cpu, const char *list)
{
    for (char *at = (char *)list; *at;) {
        unsigned first = strtoul(at, &at, 16);
        unsigned last = *at == '-' ? strtoul(at + 1, &at, 16) : first;
        if (cpu->model_number >= first && cpu->model_number <= last)
            return true;
    }
    return false;
}

uint32_t brand_khz(const struct model_cpu *cpu)
{
    struct cpuid_leaf text[4] = {0};
    for (unsigned i = 0; i < 3; i++)
        text[i] = leaf_of(cpu, EXTENDED_LEAVES + 2 + i, 0);
    const char *at = strchr((const char *)text, '@');
    double ghz = at ? strtod(at + 1, NULL) : 0;
    return ghz > 0.1 && ghz < 10 ? lround(ghz * 1e6) : 2000000;
}

static bool has_subleaves(const struct model_cpu *cpu, uint32_t leaf)
{
    for (size_t i = 0; i < cpu->recording->leaf_count; i++)
        if (cpu->recording->leaves[i].leaf == leaf && cpu->recording->leaves[i].subleaf)
            return true;
    return leaf == 4 || leaf == 7 || leaf == 0xb || leaf == 0xd || leaf == 0x1f || leaf == 0x23 ||
           leaf == 0x8000001d || leaf == 0x80000026;
}

struct cpuid_leaf model_cpuid(struct model_cpu *cpu, uint32_t leaf, uint32_t subleaf)
{
    bool hidden = leaf > 2 && leaf < 0x40000000 && has_bit(model_peek(cpu, 0x1a0), 22);
    if (hidden || !leaf_exists(cpu, leaf))
        model_violation(cpu, "CPUID leaf %x is above the highest", leaf);
    struct cpuid_leaf value = leaf_of(cpu, leaf, has_subleaves(cpu, leaf) ? subleaf : 0);
    bool intel = cpu->model->vendor == &intel_vendor;
    if (leaf == 1) {
        value.ebx = field_set(value.ebx, BITS64(31, 24), cpu->apic_id);
        cpu->microcode_steps += cpu->microcode_steps == 1;
    }
    if (leaf == 0xb || leaf == 0x1f || leaf == 0x80000026)
        value.edx = cpu->apic_id;
    if (leaf == 0x8000001e) {
        value.eax = cpu->apic_id;
        value.ebx = field_set(value.ebx, BITS64(7, 0), cpu->core);
    }
    /* MISC_ENABLE hides the turbo flag while turbo is off, and can hide the leaves above 2. */
    if (intel && leaf == 6 && cpu->clock.top_khz > cpu->clock.reference_khz)
        value.eax = field_set(value.eax, BIT64(1), !has_bit(model_peek(cpu, 0x1a0), 38));
    if (intel && leaf == 0 && has_bit(model_peek(cpu, 0x1a0), 22))
        value.eax = 2;
    return value;
}

static unsigned threads_per_core(const struct recording *kind)
{
    unsigned threads = bits(recorded_leaf(kind, 0xb, 0).ebx, 15, 0);
    if (threads == 0)
        threads = bits(recorded_leaf(kind, 0x8000001e, 0).ebx, 15, 8) + 1;
    return NF_MIN(threads, 2u);
}

static void add_core(struct model *model, const struct machine *machine, unsigned kind,
                     unsigned core)
{
    const struct recording *recording = &machine->kinds[kind];
    uint32_t signature = recorded_leaf(recording, 1, 0).eax;
    unsigned family = bits(signature, 11, 8);
    unsigned shift = NF_MAX(bits(recorded_leaf(recording, 0xb, 0).eax, 4, 0), 1u);
    for (unsigned thread = 0; thread < threads_per_core(recording); thread++)
        model->cpus[model->cpu_count++] = (struct model_cpu){
            .model = model,
            .recording = recording,
            .kind = kind,
            .core = core,
            .apic_id = core << shift | thread,
            .family = family == 15 ? family + bits(signature, 27, 20) : family,
            .model_number = bits(signature, 19, 16) << 4 | bits(signature, 7, 4),
        };
}

static const struct model_vendor *vendor_of(const struct recording *recording)
{
    struct cpuid_leaf leaf = recorded_leaf(recording, 0, 0);
    uint32_t name[4] = {leaf.ebx, leaf.edx, leaf.ecx, 0};
    bool amd = !strcmp((char *)name, "AuthenticAMD") || !strcmp((char *)name, "HygonGenuine");
    return amd ? &amd_vendor : &intel_vendor;
}

void model_boot(struct model *model, const struct machine *machine, enum model_boot boot,
                struct model_faults faults)
{
    const struct recording *first = &machine->kinds[0];
    *model = (struct model){
        .vendor = vendor_of(first),
        .boot = boot,
        .faults = faults,
        .guest = has_bit(recorded_leaf(first, 1, 0).ecx, 31),
        .bus_error = 1,
        .now_ps = 3000000 * PS_PER_US,
    };
    unsigned cores = 0;
    add_core(model, machine, 0, cores++);
    if (machine->cpus > model->cpu_count + machine->kind_count - 1)
        add_core(model, machine, 0, cores++);
    for (unsigned kind = 1; kind < machine->kind_count; kind++)
        add_core(model, machine, kind, cores++);

    for (struct model_cpu *cpu = model->cpus; cpu < model->cpus + model->cpu_count; cpu++) {
        cpu->smis = 41; /* the firmware has taken some */
        model->vendor->boot(cpu);
        msr_define_memory_types(cpu);
        for (size_t i = 0; i < cpu->msr_count; i++)
            cpu->msrs[i].at_boot = cpu->msrs[i].value;
        counters_update(cpu);
    }
    clocks_update(model);
    for (unsigned i = 0; i < model->cpu_count; i++)
        model->cpus[i].clock.khz = model->cpus[i].clock.next_khz;
    /* What the firmware left is no fault of the driver's. */
    model->violation_count = 0;
    model->violations[0] = '\0';
}

enum model_switch model_prefetch(const struct model_cpu *cpu)
{
    return cpu->model->vendor->prefetch(cpu);
}

enum model_switch model_ssbd(const struct model_cpu *cpu)
{
    return cpu->model->vendor->ssbd(cpu);
}
