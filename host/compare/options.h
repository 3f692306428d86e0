/* The options that compare, check and report share. */
#ifndef NF_HOST_COMPARE_OPTIONS_H
#define NF_HOST_COMPARE_OPTIONS_H
#include "host/compare/compare.h"
#include "host/load/load.h"

/* clang-format off */
#define COMPARE_OPTIONS \
    {"--margin", "P", "the least change that matters, in percent; 1 by default"}, \
    {"--base", "SERIES", "compare every other series with this one; or name a variant or a label"}, \
    {"--new", "SERIES", "with --base: compare only this one"}, \
    {"--better", "lower|higher", "for an imported column whose name does not show it"}, \
    READ_OPTIONS
/* clang-format on */

/* What compare, check and report are to work on. */
struct request {
    struct compare_options options;
    struct results sides[SIDES];
    bool two_sided; /* else all is in A */
};

/* Takes all remaining arguments, and reads the files: two are two sides. Exits on any mistake. */
struct request request_take(struct args *args, int most_files);

/* Exits with the reason unless the study compared something. */
void study_require_comparison(const struct study *study);
#endif
