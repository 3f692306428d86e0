/* Made-up results, written in each format that the gate reads. */
#ifndef NF_TESTS_COMPARE_RESULT_FILES_H
#define NF_TESTS_COMPARE_RESULT_FILES_H
#include "core/base.h"
#include <stdio.h>

#define FILE_SERIES 3
#define FILE_RUNS   5

/* What is wrong with one series. */
enum defect {
    DEFECT_NONE,
    DEFECT_SLOWER,
    DEFECT_ONE_RUN, /* one of its runs is five times as slow */
    DEFECT_SPIKES,  /* one call in 20 takes 30 times as long */
    DEFECT_MISSING,
    DEFECT_LAYOUTS, /* a fifth of its layouts are three times as slow */
    DEFECT_CHECKSUM,
    DEFECT_CUT, /* its file ends early */
    DEFECT_COUNT
};

struct suite {
    unsigned number;            /* tells its series' names from those of other suites */
    bool is_new;                /* its runs take turns with the baseline's */
    double levels[FILE_SERIES]; /* in ns */
    enum defect defect;
    unsigned victim;
    double factor; /* for DEFECT_SLOWER */
};

struct result_format {
    const char *name;
    void (*write)(FILE *out, const struct suite *suite);
    enum defect last_defect; /* it can show those up to this one */
    const char *export;      /* the option by which the file is then exported, or NULL */
};
/* NULL past the last. */
const struct result_format *result_format_at(size_t index);
#endif
