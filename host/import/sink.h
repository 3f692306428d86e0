/* Where importers put rows. It finds series and columns by name, and at the end makes results of
 * them: in time order, in rounds, and with no holes. */
#ifndef NF_HOST_IMPORT_SINK_H
#define NF_HOST_IMPORT_SINK_H
#include "host/import/span.h"
#include "host/input/input.h"
#include "host/model/results.h"

/* A series in the making. A column's values are NaN where a row had none. */
struct pile {
    struct nf_series series;
    size_t run;
    uint32_t *rounds, *order; /* by row, if the input has them */
};

struct sink {
    struct input *input;
    const struct read_options *options;
    struct nf_error *error;
    struct lines lines; /* for sink_next_line */
    struct nf_run run;  /* what each run starts as */
    size_t run_count, pile_count;
    struct pile **piles;
    struct json_object *index; /* numbers for the names of runs and piles */
    struct results *results;
    size_t holes; /* values that were NaN, infinite or not counted */
    bool failed;
};

/* Says what is wrong with the current line. Always returns false. */
NF_PRINTF(2, 3) bool sink_fail(struct sink *sink, const char *format, ...);
NF_PRINTF(2, 3) void sink_notice(const struct sink *sink, const char *format, ...);

/* False at the end, and after any failure; a line past the limit is one. */
#define MAX_LINE 65536
bool sink_next_line(struct sink *sink, struct span *line);

/* The series of this name in the run of that name, made if need be. NULL past a limit. */
struct pile *sink_pile(struct sink *sink, const char *run, const char *series);
/* The same if it exists, else NULL. */
struct pile *sink_find(struct sink *sink, const char *run, const char *series);
/* Moves the pile's other columns. NULL past the limit. */
struct nf_column *sink_column(struct sink *sink, struct pile *pile, const char *name,
                              const char *unit);
/* Adds a row with no values. */
NF_MUST_CHECK bool sink_add_row(struct sink *sink, struct pile *pile);

/* Sets a value of the last row. A column takes no memory until it gets one that is not NaN. */
void sink_start_values(const struct pile *pile, struct nf_column *column);
static inline void sink_put(const struct pile *pile, struct nf_column *column, double value)
{
    if (isnan(value))
        return;
    if (!column->values)
        sink_start_values(pile, column);
    column->values[pile->series.sample_count - 1] = value;
}

/* Adds the runs to the results, unless the import failed; frees the rest. False if it failed. */
bool sink_finish(struct sink *sink);

/* Each returns false at once if the text is not of its kind. */
bool import_json(struct sink *sink);
bool import_gbench_text(struct sink *sink);
bool import_perf(struct sink *sink);
void import_table(struct sink *sink);
#endif
