/* Reading results of any kind: logs, stick images, CSV and other tools' output. */
#ifndef NF_HOST_RESULTS_H
#define NF_HOST_RESULTS_H
#include "core/results.h"
#include "host/cli/cli.h"

/* Runs in the order read, each with the fact "file". Starts as all zeros. */
struct results {
    size_t run_count;
    struct nf_run *runs;
};

struct read_options {
    const char *run;     /* --run N|last, counted from 1 */
    const char *series;  /* --series GLOB */
    const char *unit;    /* --unit, for plain columns */
    const char *columns; /* --columns, names for plain columns */
};
#define READ_OPTIONS_HELP                                                                          \
    "  --run N|last     only this run, counted from 1\n"                                           \
    "  --series GLOB    only the series whose names match\n"                                       \
    "  --columns A,B    names for plain columns that have no header\n"                             \
    "  --unit UNIT      the unit of plain columns\n"

struct read_options read_options_take(struct args *args);

/* Reads files, and the files in folders, then selects and summarises. Notices go to standard error.
 * Exits with a message if an input is unreadable or nothing is selected. */
struct results results_load(char *const *paths, size_t count, const struct read_options *options);

/* Keeps the runs that share the newest one's platform, box, plan and code, and says so if that
 * leaves any out. Whatever pools runs calls it first. */
void results_keep_newest_group(struct results *results);

void results_free(struct results *results);
void run_free(struct nf_run *run);
void series_free(struct nf_series *series);

/* For readers. Each returns a zeroed item, and moves the earlier items of its kind. */
struct nf_run *results_add_run(struct results *results, enum nf_platform platform);
struct nf_series *run_add_series(struct nf_run *run, const char *name);
/* Its summary and its empty reading start as unknown. */
struct nf_column *series_add_column(struct nf_series *series, const char *name, const char *unit);
struct nf_round *series_add_round(struct nf_series *series);
#endif
