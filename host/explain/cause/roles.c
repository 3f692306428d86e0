#include "host/explain/cause/roles.h"

#include "core/plan.h"
#include <ctype.h>
#include <string.h>

/* The first row with a matching pattern holds. Names are in lower case, with '-' for '_'.
 * Slashes come in pairs, since a comma between two does not end an item of the list. */
static const struct {
    const char *patterns;
    struct meaning meaning;
} rows[] = {
    {"instructions*,*/instructions*/*,inst-retired.any*,*/inst-retired.any*/*,branches*,"
     "*/branches*/*,branch-instructions*,*/branch-instructions*/*",
     {COLUMN_WORK, NEXT_FOR_WORK}},
    {"smi,smis,*/smi/,smi-count", {COLUMN_SMI, "usb=off ends the commonest source of SMIs."}},
    {"*interrupt*,irq*,context-switches*,cs,*migrations*",
     {COLUMN_INTERRUPT, "`noisefloor doctor` shows how to keep Linux off this CPU."}},
    {"*decode*,*mite*,*dsb*,*op-cache*,l1i*,*icache*,itlb*",
     {COLUMN_EVENT, "layout=vary,no-code shows whether the code's address does it."}},
    /* The raw codes are Intel's for executed, issued, retired and dispatched uops, and stalls. */
    {"*stall*,*uops*,*slots*,topdown*,*-bound*,cycle-activity*,ipc,cpi,r*b1,r*0e,r*c2,r*a1,r*a3,"
     "*event=0xb1*,*event=0x0e*,*event=0xc2*,*event=0xa1*,*event=0xa3*",
     {COLUMN_SYMPTOM, ""}},
    {"*cycles*,*clock*,*time*,*tsc*,*clk*,?perf,*/?perf/,user,sys,system,real,elapsed,duration",
     {COLUMN_CLOCK, ""}},
    {"*clears*,*store-forward*",
     {COLUMN_EVENT, "ssbd=off,on shows whether loads that pass stores do it."}},
    {"*alias*,*split*",
     {COLUMN_EVENT, "layout=vary,no-stack,no-heap shows which addresses do it."}},
    {"*branch*,br-*,baclears*",
     {COLUMN_EVENT, "predictors=warm,cold layout=vary,no-code tell history from addresses."}},
    {"*tlb*", {COLUMN_EVENT, "pagesize=4K,2M shows whether page walks do it."}},
    {"*faults*", {COLUMN_EVENT, "Touch the memory in .setup; the image takes no page faults."}},
    {"*cache*,l1*,l2*,l3*,llc*",
     {COLUMN_EVENT, "cache=warm,cold prefetch=on,off tell cache state from prefetching."}},
};

struct meaning meaning_of(const struct nf_column *column)
{
    char name[sizeof column->name], pattern[32];
    for (size_t i = 0; i < sizeof name; i++)
        name[i] = column->name[i] == '_' ? '-' : (char)tolower((unsigned char)column->name[i]);
    if (strcmp(column->unit, "ns") == 0 || strcmp(column->unit, "ticks") == 0)
        return (struct meaning){COLUMN_CLOCK, ""};
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        for (const char *list = rows[i].patterns; nf_list_next(&list, pattern, sizeof pattern);)
            if (nf_glob_match(pattern, name))
                return rows[i].meaning;
    return (struct meaning){COLUMN_EVENT, "mode=investigate tries each control in turn."};
}
