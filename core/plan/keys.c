/* The table of plan keys. Choices are in the order of their enums in core/settings.h. */
#include "core/plan/values.h"

#include <string.h>

#define SECOND   UINT64_C(1000000)
#define DAY      (86400 * SECOND)
#define MAX_RUNS UINT64_C(1000000000000)

/* clang-format off */
static const struct nf_key_rule rules[] = {
    {{"workloads", "", "", "Names or globs to run. Default: your own, else a short baseline set."},
     NF_VALUE_TEXT, NF_PER_RUN, 0, 0},
    {{"runs", "25000", "", "Samples per series, over all rounds."},
     NF_VALUE_COUNT, NF_PER_RUN, 1, MAX_RUNS},
    {{"rounds", "20", "", "Rounds per series. Each layout is used for two of them."},
     NF_VALUE_COUNT, NF_PER_RUN, 1, 100000},
    {{"warmup", "5", "", "Calls before each round's first sample."},
     NF_VALUE_COUNT, NF_PER_RUN, 0, 1000000000},
    {{"budget", "10s", "", "Time per series. Unless runs is given, it is lowered to fit."},
     NF_VALUE_DURATION, NF_PER_RUN, 1, 30 * DAY},
    {{"batch", "1", "", "Calls per sample, for code that is too short to time."},
     NF_VALUE_COUNT, NF_PER_SERIES, 1, 1000000000},
    {{"events", "default", "", "Events to count; `noisefloor events` lists them."},
     NF_VALUE_TEXT, NF_PER_RUN, 0, 0},
    {{"freq", "base", "base,min,turbo,keep", "The core clock; also a rate such as 2000MHz or 2GHz."},
     NF_VALUE_CLOCK, NF_PER_SERIES, 100000, 10000000},
    {{"uncore", "keep", "keep", "The uncore clock; also a rate such as 2GHz."},
     NF_VALUE_CLOCK, NF_PER_SERIES, 100000, 10000000},
    {{"cpu", "", "each-type,all", "Where to measure; also an index. Default: a performance core."},
     NF_VALUE_CPU, NF_PER_SERIES, 0, 65535},
    {{"layout", "vary", "vary,fixed,stack,heap,code,pages,no-stack,no-heap,no-code,no-pages",
      "What moves between rounds. Parts can be joined, as in stack+heap."},
     NF_VALUE_LAYOUT, NF_PER_SERIES, 0, 0},
    {{"seed", "", "", "Seeds the layouts. Default: a fresh one per run."},
     NF_VALUE_COUNT, NF_INCIDENTAL, 0, UINT64_MAX},
    {{"placement", "", "", "Use only this layout of the seed's, counted from 0."},
     NF_VALUE_COUNT, NF_PER_RUN, 0, 100000},
    {{"pagesize", "4K", "4K,2M", "The size of the heap's pages."},
     NF_VALUE_WORD, NF_PER_SERIES, 0, 0},
    {{"fence", "lfence", "lfence,rdtscp,cpuid,cr0,serialize", "What orders the counter reads."},
     NF_VALUE_WORD, NF_PER_SERIES, 0, 0},
    {{"cache", "warm", "warm,cold", "cold flushes the caches before each sample."},
     NF_VALUE_WORD, NF_PER_SERIES, 0, 0},
    {{"predictors", "warm", "warm,cold", "cold flushes the branch predictors before each sample."},
     NF_VALUE_WORD, NF_PER_SERIES, 0, 0},
    {{"prefetch", "keep", "keep,on,off", "The hardware prefetchers; keep leaves them as found."},
     NF_VALUE_WORD, NF_PER_SERIES, 0, 0},
    {{"ssbd", "keep", "keep,on,off", "on stops loads from passing stores with unknown addresses."},
     NF_VALUE_WORD, NF_PER_SERIES, 0, 0},
    {{"c1e", "keep", "keep,on,off", "The idle state that lowers the clock."},
     NF_VALUE_WORD, NF_PER_SERIES, 0, 0},
    {{"neighbour", "none", "none,spin,stream,share,sibling",
      "What the other cores do; sibling loads the SMT twin."},
     NF_VALUE_WORD, NF_PER_SERIES, 0, 0},
    {{"sched", "normal", "normal,fifo", "The scheduling class on Linux."},
     NF_VALUE_WORD, NF_PER_SERIES, 0, 0},
    {{"mode", "measure", "measure,investigate,paoloni,gaps", "What kind of run this is."},
     NF_VALUE_WORD, NF_PER_RUN, 0, 0},
    {{"ensembles", "100", "", "For mode=paoloni, where runs is the samples in each (default 1000)."},
     NF_VALUE_COUNT, NF_PER_RUN, 1, 1000000},
    {{"timeout", "", "", "Bounds one round. Default: 60s, or more if a round needs it."},
     NF_VALUE_DURATION, NF_INCIDENTAL, SECOND / 1000, 30 * DAY},
    {{"console", "auto", "", "The serial port, as in ttyS1,115200 or uart,mmio32,0xfe032000."},
     NF_VALUE_TEXT, NF_INCIDENTAL, 0, 0},
    {{"records", "on", "on,off", "off keeps record lines off the serial line."},
     NF_VALUE_WORD, NF_INCIDENTAL, 0, 0},
    {{"usb", "keep", "keep,off", "off ends the firmware's USB SMIs. It gives up saving to the stick."},
     NF_VALUE_WORD, NF_PER_RUN, 0, 0},
    {{"cores", "all", "all,one", "one leaves the other CPUs to firmware that hangs without them."},
     NF_VALUE_WORD, NF_PER_RUN, 0, 0},
    {{"label", "", "", "A name for the run."},
     NF_VALUE_TEXT, NF_INCIDENTAL, 0, 0},
    {{"boots", "1", "", "How many runs to collect."},
     NF_VALUE_COUNT, NF_INCIDENTAL, 1, 1000},
    {{"then", "halt", "halt,poweroff,reboot", "What the box does at the end."},
     NF_VALUE_WORD, NF_INCIDENTAL, 0, 0},
};
/* clang-format on */

const struct nf_key_rule *nf_rule_at(size_t index)
{
    return index < ARRAY_LEN(rules) ? &rules[index] : NULL;
}

const struct nf_key *nf_key_at(size_t index)
{
    return index < ARRAY_LEN(rules) ? &rules[index].key : NULL;
}

const struct nf_key_rule *nf_rule_named(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(rules); i++)
        if (nf_same_word(rules[i].key.name, name))
            return &rules[i];
    return NULL;
}

struct nf_key_rule nf_param_rule(const char *name)
{
    return (struct nf_key_rule){{name, "", "", ""}, NF_VALUE_SIZE, NF_PER_SERIES, 0, UINT64_MAX};
}

const char *nf_plan_value(const struct nf_plan *plan, const char *key)
{
    const char *given = nf_plan_given(plan, key);
    const struct nf_key_rule *rule = nf_rule_named(key);
    return given ? given : rule ? rule->key.fallback : "";
}

bool nf_plan_is(const struct nf_plan *plan, const char *key, const char *value)
{
    return nf_same_word(nf_plan_value(plan, key), value);
}

uint64_t nf_plan_count(const struct nf_plan *plan, const char *key)
{
    const struct nf_key_rule *rule = nf_rule_named(key);
    struct nf_error ignored;
    uint64_t value;
    return rule && nf_value_parse(rule, nf_plan_value(plan, key), &value, &ignored) ? value : 0;
}

void nf_settings_set(struct nf_settings *settings, const char *key, uint64_t value)
{
    if (strcmp(key, "freq") == 0) {
        settings->freq = (enum nf_freq)NF_MIN(value, NF_FREQ_EXACT);
        settings->freq_khz = settings->freq == NF_FREQ_EXACT ? (uint32_t)value : 0;
        return;
    }
    /* Every other field has 32 bits, and holds the parsed value as it is. */
#define FIELD(name, member) {name, offsetof(struct nf_settings, member)}
    static const struct {
        const char *key;
        size_t offset;
    } fields[] = {
        FIELD("batch", batch),       FIELD("uncore", uncore_khz),     FIELD("cpu", cpu),
        FIELD("layout", layout),     FIELD("pagesize", pagesize),     FIELD("fence", fence),
        FIELD("cache", cache),       FIELD("predictors", predictors), FIELD("ssbd", ssbd),
        FIELD("prefetch", prefetch), FIELD("neighbour", neighbour),   FIELD("c1e", c1e),
        FIELD("sched", sched),
    };
    _Static_assert(sizeof *settings == (ARRAY_LEN(fields) + 2) * sizeof(uint32_t), "a row each");
    uint32_t narrow = (uint32_t)value;
    for (size_t i = 0; i < ARRAY_LEN(fields); i++)
        if (strcmp(key, fields[i].key) == 0)
            memcpy((char *)settings + fields[i].offset, &narrow, sizeof narrow);
}
