/* One counter's line of `perf stat`, in any of its three formats. */
#ifndef NF_HOST_IMPORT_PERF_LINE_H
#define NF_HOST_IMPORT_PERF_LINE_H
#include "host/import/span.h"

struct perf_count {
    char event[64], unit[16];
    double value;   /* NaN if there is none */
    bool supported; /* with no value: it was only not counted */
    bool repeated;  /* it comes from -r */
    double running; /* the percentage of the time that it was counted */
};

/* Each returns false for any other line. mark is the locale's decimal mark. */
bool perf_plain_line(struct span line, char mark, struct perf_count *count);
bool perf_separated_line(struct span line, struct perf_count *count);
bool perf_json_line(struct span line, struct perf_count *count);
#endif
