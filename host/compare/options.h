/* The options that compare, check and report share. */
#ifndef NF_HOST_COMPARE_OPTIONS_H
#define NF_HOST_COMPARE_OPTIONS_H
#include "host/compare/compare.h"
#include "host/load/load.h"

#define COMPARE_OPTIONS_HELP                                                                       \
    "  --margin P       the least change that matters, in percent; 1 by default\n"                 \
    "  --base SERIES    compare every other series with this one\n"                                \
    "  --new SERIES     with --base: compare only this one\n" READ_OPTIONS_HELP

/* Exits if one is malformed. */
struct compare_options compare_options_take(struct args *args);

/* Exits with the reason unless the study compared something. */
void study_require_comparison(const struct study *study);
#endif
