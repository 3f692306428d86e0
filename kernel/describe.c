#include "kernel/describe.h"
#include "arch/metal/core.h"
#include "core/hash.h"
#include "core/platform.h"
#include "kernel/cpu/machine_check.h"
#include "kernel/cpu/start.h"
#include "kernel/firmware/acpi.h"
#include "kernel/firmware/watchdogs.h"
#include "kernel/memory/memory.h"
#include "kernel/output.h"
#include "kernel/time/rtc.h"

#define FEATURES_ECX_RDRAND BIT64(30)

static struct {
    char date[RTC_DATE_SIZE];
    struct nf_box box;
    bool uefi;
} at_boot;

void describe_box(const struct handoff *handoff)
{
    uint8_t registers[RTC_REGISTER_COUNT];
    if (!acpi_hardware(acpi_get("FACP")).has_rtc || !rtc_read(registers) ||
        !rtc_format(registers, at_boot.date))
        at_boot.date[0] = '\0';
    smbios_describe(smbios_structures(handoff->smbios, memory_view_table), &at_boot.box);
    at_boot.uefi = handoff->uefi;
}

void platform_describe(struct nf_run *run)
{
    run->platform = core_platform();
    run->box = at_boot.box;
    nf_copy_text(run->date, sizeof run->date, at_boot.date);
    nf_fact_set(&run->facts, "boot", "%s", at_boot.uefi ? "UEFI" : "BIOS");
    cpus_describe(run);
    memory_describe(&run->facts);
    chipset_watchdogs_describe(&run->facts);
    output_describe(&run->facts);
}

bool platform_add_warnings(struct nf_run *run)
{
    if (machine_check_count() == 0)
        return false;
    nf_warn(run, NF_WARNING_MACHINE_CHECK,
            "the box had a machine check, so its hardware is faulty");
    return true;
}

/* Under an emulator that counts instructions, the TSC is the same on every boot. */
uint64_t platform_entropy(void)
{
    uint64_t sources[] = {hw_rdtsc(), platform_log_room(), 0};
    if (core_identity()->features.ecx & FEATURES_ECX_RDRAND)
        __asm__ volatile("rdrand %0" : "=r"(sources[2]));
    return nf_hash(sources, sizeof sources, nf_hash(&at_boot, sizeof at_boot, 0));
}
