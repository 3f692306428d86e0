#include "host/model/roles.h"
#include "core/plan.h"
#include "core/portable_events.h"

/* For names that are not ours. The first row with a matching pattern holds; '-' stands for '_' too.
 * Slashes come in pairs, since a comma between two does not end an item of the list. */
static const struct {
    const char *patterns;
    enum nf_role role;
} rows[] = {
    {"tsc,ticks", NF_ROLE_TSC},
    {"time", NF_ROLE_TIME},
    {"task-clock,cpu-time", NF_ROLE_CPU_TIME},
    {"instructions*,*/instructions*/*,inst-retired.any*,*/inst-retired.any*/*,branches*,"
     "*/branches*/*,branch-instructions*,*/branch-instructions*/*",
     NF_ROLE_WORK},
    {"smi,*/smi/,smi-count", NF_ROLE_SMIS},
    {"*interrupt*,irq*,context-switches*,cs,*migrations*", NF_ROLE_INTERRUPTS},
    {"*decode*,*mite*,*dsb*,*op-cache*,l1i*,*icache*,itlb*", NF_ROLE_FRONT_END},
    /* The raw codes are Intel's for executed, issued, retired and dispatched uops, and stalls. */
    {"*stall*,*uops*,*slots*,topdown*,*-bound*,cycle-activity*,ipc,cpi,r*b1,r*0e,r*c2,r*a1,r*a3,"
     "*event=0xb1*,*event=0x0e*,*event=0xc2*,*event=0xa1*,*event=0xa3*",
     NF_ROLE_SYMPTOM},
    {"*cycles*,*clock*,*time*,*tsc*,*clk*,?perf,*/?perf/,user,sys,system,real,elapsed,duration",
     NF_ROLE_OTHER_CLOCK},
    {"*clears*,*store-forward*", NF_ROLE_CLEARS},
    {"*alias*,*split*", NF_ROLE_ALIASING},
    {"*branch*,br-*,baclears*", NF_ROLE_BRANCH_MISSES},
    {"*tlb*", NF_ROLE_TLB_MISSES},
    {"*faults*", NF_ROLE_PAGE_FAULTS},
    {"*cache*,l1*,l2*,l3*,llc*", NF_ROLE_CACHE_MISSES},
};

static enum nf_role role_named(const char *name)
{
    char pattern[32];
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        for (const char *list = rows[i].patterns; nf_list_next(&list, pattern, sizeof pattern);)
            if (nf_glob_match(pattern, name))
                return rows[i].role;
    return NF_ROLE_UNKNOWN;
}

void column_infer_role(struct nf_column *column)
{
    if (column->role != NF_ROLE_UNKNOWN && column->role != NF_ROLE_EVENT)
        return;
    char name[sizeof column->name];
    for (size_t i = 0; i < sizeof name; i++)
        name[i] = column->name[i] == '_' ? '-' : column->name[i];
    const struct nf_portable_event *event = &nf_portable_events[nf_event_named(name)];
    enum nf_role role = event->name ? event->role : role_named(name);
    bool is_clock = column->quantity == NF_NS || column->quantity == NF_TICKS;
    if (is_clock && (role == NF_ROLE_UNKNOWN || role > NF_ROLE_OTHER_CLOCK))
        role = NF_ROLE_OTHER_CLOCK;
    column->role = role == NF_ROLE_UNKNOWN && column->quantity == NF_EVENTS ? NF_ROLE_EVENT : role;
    /* A plain column has no unit, but one called cycles can hardly hold anything else. */
    if (!column->unit[0] && event->quantity != NF_EVENTS)
        column->quantity = event->quantity;
    else if (!column->unit[0] && role == NF_ROLE_TSC)
        column->quantity = NF_TICKS;
}
