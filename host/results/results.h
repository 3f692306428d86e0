/* Reading results of any kind: logs, stick images, CSV and other tools' output. */
#ifndef NF_HOST_RESULTS_H
#define NF_HOST_RESULTS_H
#include "core/results.h"
#include "host/cli/cli.h"

/* Runs in the order read, each with the fact "file". Starts as all zeros. */
struct results {
    size_t run_count;
    struct nf_run *runs;
    uint64_t values_read, series_read; /* readers count these against the limits */
    /* Columns whose values lie in another column's allocation, and are not theirs to free. */
    size_t guest_count;
    struct nf_column **guests;
};

struct read_options {
    const char *run;     /* --run N|last, counted from 1 */
    const char *series;  /* --series GLOB */
    const char *unit;    /* --unit, for plain columns */
    const char *columns; /* --columns, names for plain columns */
    const char *decimal; /* --decimal point|comma, for plain columns */
};
#define READ_OPTIONS_HELP                                                                          \
    "  --run N|last     only this run, counted from 1\n"                                           \
    "  --series GLOB    only the series whose names match\n"                                       \
    "  --columns A,B    names for plain columns that have no header\n"                             \
    "  --unit UNIT      the unit of plain columns\n"                                               \
    "  --decimal MARK   point or comma, where plain columns do not show which\n"

struct read_options read_options_take(struct args *args);

/* Reads files, and the files in folders, then selects and summarises. Notices go to standard error.
 * Exits with a message if an input is unreadable or nothing is selected. */
struct results results_load(char *const *paths, size_t count, const struct read_options *options);

/* The last step of results_load. */
void results_summarise(struct results *results);

/* Keeps the runs that share the newest one's platform, box, plan and code, and says so if that
 * leaves any out. Whatever pools runs calls it first. */
void results_keep_newest_group(struct results *results);

void results_free(struct results *results);
void run_free(struct nf_run *run);
void series_free(struct nf_series *series);

/* The limits of one command. A run counts as a series. */
#define MAX_VALUES UINT64_C(1000000000)
#define MAX_SERIES 50000
NF_MUST_CHECK bool results_within_limits(const struct results *results, const char *path,
                                         struct nf_error *error);

/* For readers. Each returns a zeroed item, and moves the earlier items of its kind. */
struct nf_run *results_add_run(struct results *results, enum nf_platform platform);
struct nf_series *run_add_series(struct nf_run *run, const char *name);
/* Its summary and its empty reading start as unknown. */
struct nf_column *series_add_column(struct nf_series *series, const char *name, const char *unit);
struct nf_round *series_add_round(struct nf_series *series);

/* The count, rounded up to three significant bits. */
static inline size_t capacity_for(size_t count)
{
    return count < 8 ? count : align_up(count, BIT64(61 - __builtin_clzll(count)));
}

/* Makes room for `count` items in an array whose capacity follows from its old count alone. */
static inline void *grow_array(void *items, size_t old_count, size_t count, size_t size)
{
    return count <= capacity_for(old_count) ? items
                                            : xreallocarray(items, capacity_for(count), size);
}

#endif
