/* Cuts a signal where its level changes. */
#ifndef NF_HOST_EXPLAIN_SEGMENTS_H
#define NF_HOST_EXPLAIN_SEGMENTS_H
#include "host/explain/explain.h"
#include "host/explain/method/levels.h"

struct segments {
    size_t count; /* 1 if nothing changes */
    struct span spans[MAX_CHANGES + 1];
    double levels[MAX_CHANGES + 1];
};

/* Neighbouring segments differ by at least the margin. */
struct segments find_segments(const float *signal, size_t count, double margin);
#endif
