/* One row of Google Benchmark's output, whichever format it came in. */
#ifndef NF_HOST_IMPORT_GBENCH_H
#define NF_HOST_IMPORT_GBENCH_H
#include "host/import/sink.h"

struct gbench_row {
    const char *run;       /* tells apart outputs joined in one file */
    const char *name;      /* without an aggregate's suffix */
    const char *aggregate; /* "mean", "BigO" and so on; NULL for a sample */
    const char *error;     /* NULL unless the benchmark failed or was skipped */
    bool skipped;
    double real_ns, cpu_ns, iterations;
};

void gbench_add(struct sink *sink, const struct gbench_row *row);
/* Says what was left out. */
void gbench_finish(struct sink *sink);
#endif
