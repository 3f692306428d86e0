#include "tests/loop/flush_spy.h"
#include "arch/chill.h"

struct flush_spy flush_spy;

void chill_caches(const struct cpu_id *cpu, const struct nf_span *spans, size_t count)
{
    (void)cpu;
    flush_spy.caches++;
    flush_spy.spans = spans;
    flush_spy.span_count = count;
}

void chill_predictors(void)
{
    flush_spy.predictors++;
}
