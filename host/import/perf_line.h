/* One counter's line of `perf stat`, in any of its three formats. */
#ifndef NF_HOST_IMPORT_PERF_LINE_H
#define NF_HOST_IMPORT_PERF_LINE_H
#include "host/import/importer.h"

struct perf_count {
    char event[64], unit[16];
    struct number number;
    bool supported;     /* with no value: it was only not counted */
    bool repeated;      /* it comes from -r */
    double running_ns;  /* how long it was counted; NaN in the plain format */
    double running;     /* the same, as a percentage */
    struct number cpus; /* "CPUs utilized": the count over the elapsed time */
};

/* Each returns false for any other line. mark is the locale's decimal mark. */
bool perf_plain_line(const char *line, char mark, struct perf_count *count);
bool perf_separated_line(const char *line, struct cells *cells, struct perf_count *count);
bool perf_json_line(char *line, struct perf_count *count);
#endif
