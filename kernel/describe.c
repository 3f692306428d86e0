#include "kernel/describe.h"
#include "arch/metal/core.h"
#include "core/hash.h"
#include "core/platform.h"
#include "kernel/cpu/start.h"
#include "kernel/firmware/acpi.h"
#include "kernel/firmware/watchdogs.h"
#include "kernel/memory/memory.h"
#include "kernel/output.h"
#include "kernel/time/rtc.h"

#define FEATURES_ECX_RDRAND BIT64(30)

static struct nf_facts box;

void describe_box(const struct handoff *handoff)
{
    uint8_t registers[RTC_REGISTER_COUNT];
    char date[RTC_DATE_SIZE];
    if (acpi_hardware(acpi_get("FACP")).has_rtc && rtc_read(registers) &&
        rtc_format(registers, date))
        nf_fact_set(&box, "date", "%s", date);
    smbios_describe(smbios_structures(handoff->smbios, memory_view_table), &box);
    nf_fact_set(&box, "boot", "%s", handoff->uefi ? "UEFI" : "BIOS");
}

enum nf_platform platform_describe(struct nf_facts *facts)
{
    for (const char *key = nf_fact_next(&box, NULL); key; key = nf_fact_next(&box, key))
        nf_fact_set(facts, key, "%s", nf_fact(&box, key));
    cpus_describe(facts);
    memory_describe(facts);
    chipset_watchdogs_describe(facts);
    output_describe(facts);
    return core_platform();
}

/* Under an emulator that counts instructions, the TSC is the same on every boot. */
uint64_t platform_entropy(void)
{
    uint64_t sources[] = {hw_rdtsc(), platform_log_room(), 0};
    if (core_identity()->features.ecx & FEATURES_ECX_RDRAND)
        __asm__ volatile("rdrand %0" : "=r"(sources[2]));
    return nf_hash(sources, sizeof sources, nf_hash(box.text, box.used, 0));
}
