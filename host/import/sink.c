#include "host/import/sink.h"

#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>

bool sink_fail(struct sink *sink, const char *format, ...)
{
    char text[400], place[32] = "";
    va_list args;
    va_start(args, format);
    nf_vformat(text, sizeof text, format, args);
    va_end(args);
    if (sink->lines.number)
        nf_format(place, sizeof place, ", line %zu", sink->lines.number);
    /* The end of a long path says most. */
    const char *path = sink->input->path;
    if (!sink->failed)
        nf_fail(sink->error, "%s%s: %s", path + strlen(path) - NF_MIN(strlen(path), 160), place,
                text);
    sink->failed = true;
    return false;
}

void sink_notice(const struct sink *sink, const char *format, ...)
{
    char text[512];
    va_list args;
    va_start(args, format);
    nf_vformat(text, sizeof text, format, args);
    va_end(args);
    notice("%s: %s", sink->input->path, text);
}

bool sink_next_line(struct sink *sink, struct span *line)
{
    struct lines *lines = &sink->lines;
    const char *end = lines->rest.end;
    if (sink->failed)
        return false;
    if (lines->number % 1024 == 0)
        input_release(sink->input, lines->rest.at);
    lines->rest.end = lines->rest.at + NF_MIN(span_size(lines->rest), MAX_LINE + 3);
    bool found = next_line(lines, line);
    lines->rest.end = end;
    return found &&
           (span_size(*line) <= MAX_LINE ||
            sink_fail(sink, "the line is longer than the limit of %d bytes; put one sample on each",
                      MAX_LINE));
}

static bool within_limits(struct sink *sink)
{
    sink->failed =
        sink->failed || !results_within_limits(sink->results, sink->input->path, sink->error);
    return !sink->failed;
}

/* The number that a name stands for. A new name gets *count, which goes up, unless that is NULL. */
static size_t number_of(struct sink *sink, const char *run, const char *series, size_t *count)
{
    char key[2 * NF_NAME_SIZE + 16];
    json_object *found;
    nf_format(key, sizeof key, "%zu %.255s%s%s", strlen(run), run, series ? "/" : "",
              series ? series : "");
    sink->index = sink->index ? sink->index : json_object_new_object();
    if (json_object_object_get_ex(sink->index, key, &found))
        return (size_t)json_object_get_int64(found);
    if (!count)
        return SIZE_MAX;
    json_object_object_add(sink->index, key, json_object_new_int64((int64_t)*count));
    sink->results->series_read++;
    return (*count)++;
}

struct pile *sink_find(struct sink *sink, const char *run, const char *series)
{
    size_t number = number_of(sink, run, series, NULL);
    return number < sink->pile_count ? sink->piles[number] : NULL;
}

struct pile *sink_pile(struct sink *sink, const char *run, const char *series)
{
    if (strlen(series) >= NF_NAME_SIZE) {
        sink_fail(sink, "the name '%.40s...' is longer than the limit of %d bytes; shorten it",
                  series, NF_NAME_SIZE - 1);
        return NULL;
    }
    size_t known = sink->pile_count, number = number_of(sink, run, series, &sink->pile_count);
    if (number == known) {
        struct pile *pile = xcalloc(1, sizeof *pile);
        nf_format(pile->series.name, sizeof pile->series.name, "%s", series);
        pile->run = number_of(sink, run, NULL, &sink->run_count);
        sink->piles = grow_array(sink->piles, known, known + 1, sizeof(void *));
        sink->piles[known] = pile;
    }
    return within_limits(sink) ? sink->piles[number] : NULL;
}

struct nf_column *sink_column(struct sink *sink, struct pile *pile, const char *name,
                              const char *unit)
{
    struct nf_series *series = &pile->series;
    for (size_t i = 0; i < series->column_count; i++)
        if (strncmp(series->columns[i].name, name, sizeof series->columns[i].name - 1) == 0)
            return &series->columns[i];
    if (series->column_count == MAX_CELLS) {
        sink_fail(sink, "there are more than %d counters, which is the limit", MAX_CELLS);
        return NULL;
    }
    return series_add_column(series, name, unit);
}

bool sink_add_row(struct sink *sink, struct pile *pile)
{
    struct nf_series *series = &pile->series;
    size_t row = series->sample_count++;
    for (size_t c = 0; c < series->column_count; c++) {
        struct nf_column *column = &series->columns[c];
        if (!column->values)
            continue;
        column->values = grow_array(column->values, row, row + 1, sizeof(double));
        column->values[row] = NAN;
    }
    sink->results->values_read += series->column_count;
    return row % 1024 != 0 || within_limits(sink);
}

void sink_start_values(const struct pile *pile, struct nf_column *column)
{
    column->values = grow_array(NULL, 0, pile->series.sample_count, sizeof(double));
    for (size_t i = 0; i < pile->series.sample_count; i++)
        column->values[i] = NAN;
}
