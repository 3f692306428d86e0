/* What this box is, as far as Linux tells. */
#include "arch/hw.h"

#include "core/plan.h"
#include "core/platform.h"
#include "core/stick.h"
#include "host/linux/system/sysfs.h"

#include <string.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <time.h>

#define DMI "/sys/class/dmi/id/"

/* Linux prints the first three fields of an SMBIOS 2.6 UUID as little-endian numbers. */
static bool read_uuid(uint8_t b[16])
{
    return sscanf(sys_line(DMI "product_uuid").text,
                  "%2hhx%2hhx%2hhx%2hhx-%2hhx%2hhx-%2hhx%2hhx-%2hhx%2hhx-"
                  "%2hhx%2hhx%2hhx%2hhx%2hhx%2hhx",
                  b + 3, b + 2, b + 1, b, b + 5, b + 4, b + 7, b + 6, b + 8, b + 9, b + 10, b + 11,
                  b + 12, b + 13, b + 14, b + 15) == 16;
}

/* Only root may read the UUID. Anyone else gets an id of this installation, marked as such. */
static void describe_id(struct nf_box *box)
{
    uint8_t uuid[16];
    struct sys_line installation = sys_line("/etc/machine-id");
    if (read_uuid(uuid))
        nf_box_identify(box, uuid, sizeof uuid, false);
    else if (installation.text[0])
        nf_box_identify(box, installation.text, strlen(installation.text), true);
}

/* Joins SMBIOS strings as the image does, without the blanks that often pad them. */
static void describe_dmi(const char *files, char *joined, size_t size)
{
    char file[32];
    while (nf_list_next(&files, file, sizeof file)) {
        struct sys_line part = sys_line(DMI "%s", file);
        int length = (int)nf_unblank_size(part.text, strlen(part.text));
        if (length > 0)
            nf_append(joined, size, "%s%.*s", joined[0] ? " " : "", length, part.text);
    }
}

void platform_describe(struct nf_run *run)
{
    struct nf_box *box = &run->box;
    time_t now = time(NULL);
    run->platform = NF_LINUX;
    strftime(run->date, sizeof run->date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
    describe_dmi("sys_vendor,product_name", box->model, sizeof box->model);
    describe_dmi("bios_vendor,bios_version,bios_date", box->firmware, sizeof box->firmware);
    describe_id(box);

    struct utsname system;
    uname(&system);
    nf_fact_set(&run->facts, "os", "Linux %s", system.release);

    const struct nf_cpu *cpus;
    struct sys_line isolated = sys_line(SYS_CPU "/isolated");
    nf_fact_set(&run->facts, "cpus", "%zu usable, isolated: %s", platform_cpus(&cpus),
                isolated.text[0] ? isolated.text : "none");
}

/* Linux keeps its machine checks to itself. */
bool platform_add_warnings(struct nf_run *run)
{
    (void)run;
    return false;
}

uint64_t platform_entropy(void)
{
    uint64_t bits;
    return getrandom(&bits, sizeof bits, GRND_NONBLOCK) == sizeof bits ? bits : hw_rdtsc();
}
