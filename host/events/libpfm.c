#include "host/cli/cli.h"
#include "host/events/vendor.h"
#include <perfmon/pfmlib.h>
#include <stdlib.h>
#include <string.h>

/* The last few are in releases after 4.13. */
static const struct pmu {
    const char *core, *name;
} pmus[] = {
    {"nehalem", "nhm"},
    {"nehalem-ex", "nhm_ex"},
    {"westmere", "wsm"},
    {"westmere-ep", "wsm_dp"},
    {"sandybridge", "snb"},
    {"sandybridge-ep", "snb_ep"},
    {"ivybridge", "ivb"},
    {"ivybridge-ep", "ivb_ep"},
    {"haswell", "hsw"},
    {"haswell-ep", "hsw_ep"},
    {"broadwell", "bdw"},
    {"broadwell-ep", "bdw_ep"},
    {"skylake", "skl"},
    {"skylake-sp", "skx"},
    {"icelake", "icl"},
    {"icelake-sp", "icx"},
    {"sapphirerapids", "spr"},
    {"silvermont", "slm"},
    {"goldmont", "glm"},
    {"tremont", "tmt"},
    {"k10", "amd64_fam10h_istanbul"},
    {"bulldozer", "amd64_fam15h_interlagos"},
    {"jaguar", "amd64_fam16h"},
    {"zen1", "amd64_fam17h_zen1"},
    {"zen2", "amd64_fam17h_zen2"},
    {"zen3", "amd64_fam19h_zen3"},
    {"zen4", "amd64_fam19h_zen4"},
    {"goldencove", "adl_glc"},
    {"gracemont", "adl_grt"},
    {"graniterapids", "gnr"},
    {"zen5", "amd64_fam1ah_zen5"},
};

static void start_library(void)
{
    setenv("LIBPFM_ENCODE_INACTIVE", "1", 1); /* the events of other processors than this one */
    int status = pfm_initialize();
    if (status != PFM_SUCCESS)
        die("libpfm4 does not start: %s", pfm_strerror(status));
}

static void encode(const struct pmu *pmu, const char *name, const char *about,
                   struct vendor_events *events)
{
    uint64_t codes[8];
    pfm_pmu_encode_arg_t encoding = {
        .codes = codes, .count = ARRAY_LEN(codes), .size = sizeof encoding};
    char *full_name = xasprintf("%s::%s", pmu->name, name);
    int status = pfm_get_os_event_encoding(full_name, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &encoding);
    free(full_name);
    if (status != PFM_SUCCESS)
        return;
    struct vendor_event event = {
        xasprintf("%s", name), about, pmu->core, codes[0] & ~EVENT_MODE_BITS,
        COUNTERS_GENERAL,      NULL};
    if (encoding.count > 1)
        event.obstacle = EVENT_NEEDS_MSR;
    else if ((codes[0] & EVENT_RINGS) != EVENT_RINGS)
        event.obstacle = "the rings are not for choosing; leave out :u and :k";
    vendor_add(events, event);
}

void libpfm_find(const char *name, struct vendor_events *events)
{
    start_library();
    for (const struct pmu *pmu = pmus; pmu < pmus + ARRAY_LEN(pmus); pmu++)
        encode(pmu, name, "", events);
}

static void list_event(const struct pmu *pmu, int index, struct vendor_events *events)
{
    pfm_event_info_t event = {.size = sizeof event};
    bool has_umasks = false;
    if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t umask = {.size = sizeof umask};
        if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &umask) != PFM_SUCCESS ||
            umask.type != PFM_ATTR_UMASK)
            continue;
        char name[256];
        nf_format(name, sizeof name, "%s.%s", event.name, umask.name);
        encode(pmu, name, umask.desc, events);
        has_umasks = true;
    }
    if (!has_umasks)
        encode(pmu, event.name, event.desc, events);
}

void libpfm_list(const char *core, struct vendor_events *events)
{
    start_library();
    for (const struct pmu *pmu = pmus; pmu < pmus + ARRAY_LEN(pmus); pmu++) {
        for (pfm_pmu_t number = 0; number < PFM_PMU_MAX; number++) {
            pfm_pmu_info_t info = {.size = sizeof info};
            if ((core && strcmp(core, pmu->core) != 0) ||
                pfm_get_pmu_info(number, &info) != PFM_SUCCESS || strcmp(info.name, pmu->name) != 0)
                continue;
            for (int index = info.first_event; index != -1; index = pfm_get_event_next(index))
                list_event(pmu, index, events);
        }
    }
}
