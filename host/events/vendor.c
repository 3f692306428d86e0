#include "host/events/vendor.h"
#include "host/cli/cli.h"
#include "host/events/cores.h"

/* Intel's lists give a fixed counter's event the select 0, which no general counter knows. */
static void replace_fixed(struct vendor_event *event)
{
    static const uint16_t general_codes[] = {[1] = 0x00c0, [2] = 0x003c, [4] = 0x01a4};
    unsigned umask = field_get(event->code, EVENT_UMASK);
    if (umask >= ARRAY_LEN(general_codes) || general_codes[umask] == 0) {
        event->obstacle = "it is a fixed counter's; those that we read are named cycles, "
                          "instructions and ref-cycles";
        return;
    }
    event->code = (event->code & ~EVENT_UMASK) | general_codes[umask];
    event->counters = COUNTERS_GENERAL;
}

void vendor_add(struct vendor_events *events, struct vendor_event event)
{
    struct cpu_id cpu;
    if (!event.obstacle && core_from_name(event.core, &cpu) && cpu.vendor == CPU_INTEL &&
        event_select(event.code) == 0)
        replace_fixed(&event);
    if (!(event.code & EVENT_CMASK))
        event.code &= ~EVENT_INVERT; /* the hardware ignores it */
    if (event.code & ~EVENT_CODE_BITS)
        event.obstacle = "it needs select bits that we do not program";
    events->items = grow_array(events->items, events->count, events->count + 1, sizeof event);
    events->items[events->count++] = event;
}
