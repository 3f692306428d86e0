/* Stands in for arch/chill, so that a test sees which flushes a real meter makes. */
#ifndef NF_TESTS_LOOP_FLUSH_SPY_H
#define NF_TESTS_LOOP_FLUSH_SPY_H
#include "core/meter.h"

extern struct flush_spy {
    unsigned caches, predictors;
    const struct nf_span *spans;
    size_t span_count;
} flush_spy;
#endif
