#include "core/portable_events.h"
#include "core/text.h"

#define ROW(identifier, name, role, quantity) {name, NF_ROLE_##role, NF_##quantity},
const struct nf_portable_event nf_portable_events[] = {
    NF_PORTABLE_EVENTS(ROW){NULL, NF_ROLE_EVENT, NF_EVENTS},
};

enum nf_event nf_event_named(const char *name)
{
    enum nf_event event = 0;
    while (event < NF_NOT_PORTABLE && !nf_same_word(name, nf_portable_events[event].name))
        event++;
    return event;
}
