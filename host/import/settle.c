/* The last step of an import: piles of rows become series. */
#include "host/import/sink.h"

#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ROUNDS 1000000

static int by_round(const struct pile *pile, size_t a, size_t b)
{
    return pile->rounds ? (pile->rounds[a] > pile->rounds[b]) - (pile->rounds[a] < pile->rounds[b])
                        : 0;
}

static int by_time(const struct pile *pile, size_t a, size_t b)
{
    const double *start = pile->series.start;
    int order = by_round(pile, a, b);
    if (order == 0 && pile->order)
        order = (pile->order[a] > pile->order[b]) - (pile->order[a] < pile->order[b]);
    else if (order == 0 && start)
        order = (start[a] > start[b]) - (start[a] < start[b]);
    return order;
}

struct sorting {
    const struct pile *pile;
    int (*order)(const struct pile *pile, size_t a, size_t b);
};

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct sorting *sorting = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = sorting->order(sorting->pile, a, b);
    return order ? order : (a > b) - (a < b);
}

/* A spreadsheet may have sorted the rows by value. NULL if they are in time order already. */
static uint32_t *time_order(const struct pile *pile)
{
    size_t count = pile->series.sample_count, sorted = 1;
    while (sorted < count && by_time(pile, sorted - 1, sorted) <= 0)
        sorted++;
    if (sorted >= count)
        return NULL;
    uint32_t *rows = xcalloc(count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)i;
    qsort_r(rows, count, sizeof *rows, compare_rows, &(struct sorting){pile, by_time});
    /* Numbers that repeat are from files joined end to end, and give no order. */
    for (size_t i = 1; i < count; i++) {
        if (by_time(pile, rows[i - 1], rows[i]) == 0) {
            qsort_r(rows, count, sizeof *rows, compare_rows, &(struct sorting){pile, by_round});
            break;
        }
    }
    return rows;
}

static void *picked(const void *items, size_t size, const uint32_t *rows, size_t count)
{
    char *copy = items ? xcalloc(count, size) : NULL;
    for (size_t i = 0; copy && i < count; i++)
        memcpy(copy + i * size, (const char *)items + rows[i] * size, size);
    return copy;
}

/* A copy of some rows of a pile: of one column, or of all if that is NULL. */
static struct pile pick_rows(const struct pile *pile, const struct nf_column *only,
                             const uint32_t *rows, size_t count)
{
    const struct nf_series *from = &pile->series;
    struct pile copy = {.series = *from,
                        .rounds = picked(pile->rounds, sizeof(uint32_t), rows, count)};
    struct nf_series *to = &copy.series;
    to->sample_count = count;
    to->start = picked(from->start, sizeof *from->start, rows, count);
    to->flags = picked(from->flags, sizeof *from->flags, rows, count);
    to->columns = NULL;
    to->column_count = 0;
    for (size_t c = 0; c < from->column_count; c++) {
        const struct nf_column *column = &from->columns[c];
        if (only && column != only)
            continue;
        struct nf_column *added = series_add_column(to, "", "");
        *added = *column;
        added->values = picked(column->values, sizeof(double), rows, count);
    }
    return copy;
}

static void pile_free(struct pile *pile)
{
    series_free(&pile->series);
    free(pile->rounds);
    free(pile->order);
}

static void keep_rows(struct pile *pile, uint32_t *rows, size_t count)
{
    struct pile copy = pick_rows(pile, NULL, rows, count);
    pile_free(pile);
    pile->series = copy.series;
    pile->rounds = copy.rounds;
    pile->order = NULL;
    free(rows);
}

static bool has_value(const struct nf_column *columns, size_t column_count, size_t row)
{
    for (size_t c = 0; c < column_count; c++)
        if (columns[c].values && !isnan(columns[c].values[row]))
            return true;
    return false;
}

/* The rows in which any of these columns has a value; NULL if that is all of them. */
static uint32_t *filled_rows(const struct nf_column *columns, size_t column_count, size_t total,
                             size_t *count)
{
    *count = 0;
    for (size_t row = 0;
         row < total && (column_count > 1 || (column_count == 1 && columns->values)); row++)
        *count += has_value(columns, column_count, row);
    uint32_t *rows = *count < total ? xcalloc(*count, sizeof *rows) : NULL;
    for (size_t row = 0, kept = 0; rows && kept < *count; row++)
        if (has_value(columns, column_count, row))
            rows[kept++] = (uint32_t)row;
    return rows;
}

static void hand_over(struct sink *sink, struct pile *pile, struct nf_run *run)
{
    struct nf_series *series = run_add_series(run, "");
    *series = pile->series;
    for (size_t row = 0; row < series->sample_count; row++) {
        if (row == 0 || by_round(pile, row - 1, row) != 0) {
            if (series->round_count == MAX_ROUNDS)
                sink_fail(
                    sink,
                    "%s has more than %d rounds, which is the limit; leave the round column out",
                    series->name, MAX_ROUNDS);
            else
                *series_add_round(series) =
                    (struct nf_round){.index = pile->rounds ? pile->rounds[row] : 0, .first = row};
        }
        series->rounds[series->round_count - 1].count++;
    }
    free(pile->rounds);
    free(pile->order);
}

static void drop_values(struct nf_column *column, const char *why)
{
    free(column->values);
    column->values = NULL;
    if (!isnan(column->summary.median))
        return;
    column->state = NF_COLUMN_UNAVAILABLE;
    if (!column->note[0])
        nf_format(column->note, sizeof column->note, "%s", why);
}

/* A column with holes becomes a series of its own, so that every sample of any series is whole. */
static void settle(struct sink *sink, struct pile *pile, struct nf_run *run)
{
    struct nf_series *series = &pile->series;
    size_t count = series->sample_count, first = run->series_count;
    uint32_t *rows = time_order(pile);
    if (rows)
        keep_rows(pile, rows, count);
    rows = filled_rows(series->columns, series->column_count, series->sample_count, &count);
    if (rows)
        keep_rows(pile, rows, count);

    bool whole = series->sample_count == 0;
    for (size_t c = 0; c < series->column_count; c++) {
        struct nf_column *column = &series->columns[c];
        rows = filled_rows(column, 1, series->sample_count, &count);
        if (rows && count > 0) {
            struct pile part = pick_rows(pile, column, rows, count);
            nf_append(part.series.name, sizeof part.series.name, "/column=%s", column->name);
            sink_notice(sink,
                        "%s has a value in only %zu of %zu rows, and is read as the series %s",
                        column->name, count, series->sample_count, part.series.name);
            hand_over(sink, &part, run);
        }
        if (rows || count == 0)
            drop_values(column, count ? "some rows lack it, so it is a series of its own"
                                      : "the input has no value");
        whole |= column->values != NULL;
        free(rows);
    }
    if (!whole) {
        pile_free(pile);
        return;
    }
    hand_over(sink, pile, run);
    struct nf_series own = run->series[run->series_count - 1];
    memmove(run->series + first + 1, run->series + first,
            (run->series_count - 1 - first) * sizeof own);
    run->series[first] = own;
}

bool sink_finish(struct sink *sink)
{
    struct results *results = sink->results;
    size_t first = results->run_count;
    sink->lines.number = 0;
    if (sink->pile_count == 0)
        sink_fail(sink, "it holds no samples");
    if (sink->holes > 0 && !sink->failed)
        sink_notice(sink, "skipped %zu %s NaN, infinite or not counted", sink->holes,
                    sink->holes == 1 ? "value that is" : "values that are");
    for (size_t i = 0; !sink->failed && i < sink->run_count; i++) {
        struct nf_run *run = results_add_run(results, NF_IMPORTED);
        *run = sink->run;
        run->platform = NF_IMPORTED;
        run->complete = !run->damage[0];
    }
    for (size_t i = 0; i < sink->pile_count; i++) {
        if (sink->failed)
            pile_free(sink->piles[i]);
        else
            settle(sink, sink->piles[i], &results->runs[first + sink->piles[i]->run]);
        free(sink->piles[i]);
    }
    while (sink->failed && results->run_count > first)
        run_free(&results->runs[--results->run_count]);
    free(sink->piles);
    json_object_put(sink->index);
    return !sink->failed;
}
