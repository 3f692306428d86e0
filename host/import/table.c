/* Our own CSV, and plain columns of numbers. */
#include "host/import/table_shape.h"

#include <stdlib.h>
#include <string.h>

struct table {
    struct sink *sink;
    struct table_shape shape;
    char mark;
    double units[MAX_CELLS]; /* by cell: 1 if its numbers came with a unit of time, -1 if without */
    struct pile *pile;       /* of the last row, which had these cells for its run and series */
    struct span run, series;
    size_t stray_line; /* the first line after the data so far that is no row of it */
};

/* Some later number may show which the decimal mark is. */
static bool settle_mark(struct table *table, struct span doubtful)
{
    const struct table_shape *shape = &table->shape;
    struct lines ahead = table->sink->lines;
    struct span line, cells[MAX_CELLS];
    double value, ns;
    for (ahead.rest.at = doubtful.at;
         ahead.rest.at > table->sink->input->text && !strchr("\r\n", ahead.rest.at[-1]);)
        ahead.rest.at--;
    while (shape->separator != ',' && !table->mark &&
           ahead.number < table->sink->lines.number + 100000 && next_line(&ahead, &line)) {
        size_t count = has_content(line) ? split_cells(line, shape->separator, cells) : 0;
        for (size_t i = 0; i < NF_MIN(count, shape->count); i++)
            if (shape->roles[i] == VALUE || shape->roles[i] == START)
                parse_cell(cells[i], &table->mark, &value, &ns);
    }
    /* Where commas separate, or nothing hints at another locale, the point is the decimal mark. */
    if (!table->mark &&
        (shape->separator == ',' || (shape->separator != ';' && span_find(doubtful, "."))))
        table->mark = '.';
    return table->mark ||
           sink_fail(table->sink,
                     "'%.*s' may have a decimal mark or grouped digits, and no other number "
                     "shows which; give --decimal point or --decimal comma",
                     SPAN_ARGS(doubtful));
}

/* NaN if the cell has no value. */
static bool read_number(struct table *table, struct span cell, size_t place, double *value)
{
    double ns;
    if (table->units[place] < 0 && parse_simple(cell, table->mark, value))
        return true;
    enum number_kind kind = parse_cell(cell, &table->mark, value, &ns);
    if (kind == AMBIGUOUS && settle_mark(table, cell))
        kind = parse_cell(cell, &table->mark, value, &ns);
    if (kind == NO_VALUE) {
        table->sink->holes += span_size(cell) > 0;
        *value = NAN;
        return true;
    }
    if (kind != NUMBER)
        return sink_fail(table->sink,
                         "'%.*s' in the column '%s' is not a number%s; mend or remove it",
                         SPAN_ARGS(cell), table->shape.names[place],
                         parse_cell(cell, &(char){0}, value, &ns) >= NUMBER
                             ? " with the decimal mark of the others"
                             : "");
    if (table->units[place] == (ns > 0 ? -1 : 1))
        return sink_fail(table->sink,
                         "only some numbers in the column '%s' have a unit; give all or none",
                         table->shape.names[place]);
    table->units[place] = ns > 0 ? 1 : -1;
    *value = ns > 0 ? scaled(*value, ns) : *value;
    return true;
}

static bool same_text(struct span a, struct span b)
{
    return span_size(a) == span_size(b) && memcmp(a.at, b.at, span_size(a)) == 0;
}

static bool choose_pile(struct table *table, struct span run, struct span series)
{
    if (table->pile && same_text(run, table->run) && same_text(series, table->series))
        return true;
    char run_name[NF_NAME_SIZE], name[2 * NF_NAME_SIZE];
    span_copy(run, run_name, sizeof run_name);
    span_copy_name(series, name, sizeof name);
    table->pile = sink_pile(table->sink, run_name, name[0] ? name : "data");
    table->run = run;
    table->series = series;
    bool is_new = table->pile && table->pile->series.column_count == 0;
    for (size_t i = 0; is_new && i < table->shape.count; i++)
        if (table->shape.roles[i] == VALUE)
            sink_column(table->sink, table->pile, table->shape.names[i], "");
    return table->pile;
}

static bool read_flags(struct table *table, struct span cell, uint8_t *flags)
{
    *flags = 0;
    if (span_size(cell) == 0 || span_is_any(cell, "0,-,na,n/a,nan,null,none"))
        return true;
    for (const char *at = cell.at, *end; at < cell.end; at = end + 1) {
        end = memchr(at, '+', (size_t)(cell.end - at));
        end = end ? end : cell.end;
        unsigned bit = 0;
        while (bit < NF_FLAG_COUNT &&
               !span_is(span_trim((struct span){at, end}), nf_flag_names[bit]))
            bit++;
        if (bit == NF_FLAG_COUNT)
            return sink_fail(table->sink,
                             "unknown flag in '%.*s'; flags are smi, nmi, interrupt, switch and "
                             "work, joined by +",
                             SPAN_ARGS(cell));
        *flags |= 1u << bit;
    }
    return true;
}

static bool read_index(struct table *table, struct span cell, size_t place, uint32_t **indices,
                       size_t row)
{
    double value;
    *indices = grow_array(*indices, row, row + 1, sizeof **indices);
    /* An index has no fraction, so either mark in it groups digits. */
    enum number_kind kind =
        parse_simple(cell, 0, &value) ? NUMBER : parse_number(cell, &(char){0}, &value);
    if (kind == AMBIGUOUS)
        kind = parse_number(cell, &(char){span_find(cell, ",") ? '.' : ','}, &value);
    if (kind == NO_VALUE)
        value = row ? (*indices)[row - 1] : 0;
    if (kind == NOT_A_NUMBER || !(value >= 0 && value <= UINT32_MAX) ||
        value != (double)(uint32_t)value)
        return sink_fail(
            table->sink,
            "'%.*s' in the column '%s' is not a whole number from 0; mend it, or rename the column",
            SPAN_ARGS(cell), table->shape.names[place]);
    (*indices)[row] = (uint32_t)value;
    return true;
}

static bool read_cell(struct table *table, struct span cell, size_t place,
                      struct nf_column **column)
{
    struct pile *pile = table->pile;
    struct nf_series *series = &pile->series;
    size_t row = series->sample_count - 1;
    double value = NAN;
    switch (table->shape.roles[place]) {
    case VALUE:
        if (span_size(cell) > 0 && !read_number(table, cell, place, &value))
            return false;
        sink_put(pile, (*column)++, value);
        return true;
    case START:
        series->start = grow_array(series->start, row, row + 1, sizeof *series->start);
        return read_number(table, cell, place, &series->start[row]);
    case FLAGS:
        series->flags = grow_array(series->flags, row, row + 1, sizeof *series->flags);
        return read_flags(table, cell, &series->flags[row]);
    case ROUND:
        return read_index(table, cell, place, &pile->rounds, row);
    case SAMPLE:
        return read_index(table, cell, place, &pile->order, row);
    default:
        return true;
    }
}

static bool starts_like_number(struct span cell)
{
    return span_size(cell) > 0 && (nf_digit(*cell.at) < 10 || strchr("+-.,\xe2", *cell.at));
}

/* A note, or a spreadsheet's line of totals. */
static bool is_footer(const struct table *table, const struct span *cells, size_t count)
{
    const struct table_shape *shape = &table->shape;
    bool has_number = false, has_words = false;
    double value;
    /* Most rows go on the series of the one before, and have a plain number. */
    if (count == shape->count && table->pile &&
        parse_simple(cells[shape->place_of[VALUE]], table->mark, &value) &&
        (same_text(cells[0], table->series) || nf_digit(*cells[0].at) < 10))
        return false;
    for (size_t i = 0; i < NF_MIN(count, shape->count); i++) {
        bool is_value = shape->roles[i] == VALUE;
        if (starts_like_number(cells[i]) || span_size(cells[i]) == 0) {
            has_number |= (is_value || shape->roles[i] > SERIES) && span_size(cells[i]) > 0;
            continue;
        }
        if (i == shape->place_of[SERIES] && table->pile && same_text(cells[i], table->series))
            continue;
        bool is_last = span_size(span_trim(table->sink->lines.rest)) == 0;
        if (span_is_any(cells[i], "total,totals,grand total,total:")
                ? is_last || i != shape->place_of[SERIES]
                : span_is_any(cells[i], "sum,mean,average,median,min,max,stdev") &&
                      i != shape->place_of[SERIES] && shape->roles[i] != IGNORED)
            return true;
        has_words |= parse_number(cells[i], &(char){0}, &value) == NOT_A_NUMBER &&
                     (is_value || count < shape->count);
    }
    return has_words && !has_number;
}

static void read_row(struct table *table, struct span line)
{
    const struct table_shape *shape = &table->shape;
    struct sink *sink = table->sink;
    struct span cells[MAX_CELLS + 1], empty = {line.at, line.at};
    size_t count = split_cells(line, shape->separator, cells);
    cells[MAX_CELLS] = empty;
    while (count > shape->count && count <= MAX_CELLS && span_size(cells[count - 1]) == 0)
        count--;
    if (is_footer(table, cells, count)) {
        table->stray_line = table->stray_line ? table->stray_line : sink->lines.number;
        return;
    }
    if (table->stray_line) {
        sink->lines.number = table->stray_line;
        sink_fail(sink, "this line is among the rows of numbers, and is not one; remove it, or "
                        "start it with #");
    } else if (count > shape->count) {
        sink_fail(sink,
                  "the row has %zu cells, and the header %zu; quote any number or name that holds "
                  "the separator",
                  count, shape->count);
    } else if (count < shape->count && line.end == sink->input->end) {
        run_note_damage(&sink->run, "line %zu is cut short, and was left out", sink->lines.number);
        return;
    } else if (count < shape->count && shape->separator == ' ') {
        sink_fail(sink, "the row has %zu cells, and the header %zu; write NaN for a missing value",
                  count, shape->count);
    }
    for (; count < shape->count; count++)
        cells[count] = empty;
    if (sink->failed ||
        !choose_pile(table, cells[shape->place_of[RUN]], cells[shape->place_of[SERIES]]) ||
        !sink_add_row(sink, table->pile))
        return;
    struct nf_column *column = table->pile->series.columns;
    for (size_t i = 0; i < count && read_cell(table, cells[i], i, &column);)
        i++;
}

static void finish_pile(const struct table *table, struct nf_series *series)
{
    const char *unit = table->sink->options->unit;
    for (size_t i = 0, c = 0; i < table->shape.count; i++)
        if (table->shape.roles[i] == VALUE)
            nf_column_set_unit(&series->columns[c++], table->units[i] > 0 ? "ns"
                                                      : unit              ? unit
                                                                          : "");
    for (size_t row = 0; series->start && row < series->sample_count; row++) {
        if (isnan(series->start[row])) {
            free(series->start);
            series->start = NULL;
        }
    }
}

void import_table(struct sink *sink)
{
    static struct table table;
    const char *decimal = sink->options->decimal;
    table = (struct table){.sink = sink,
                           .mark = !decimal                        ? 0
                                   : strcmp(decimal, "comma") == 0 ? ','
                                                                   : '.'};
    if (!find_shape(sink, &table.shape))
        return;
    for (struct span line; sink_next_line(sink, &line);) {
        /* Files joined end to end repeat the header, and any byte-order mark. */
        line.at += *line.at == '\xef' && span_starts(line, "\xef\xbb\xbf") ? 3 : 0;
        if (sink->lines.number >= table.shape.first_line && has_content(line) &&
            !same_text(line, table.shape.header))
            read_row(&table, line);
    }
    if (table.stray_line && !sink->failed)
        sink_notice(sink, "the lines from %zu on are not rows of samples, and were left out",
                    table.stray_line);
    for (size_t i = 0; !sink->failed && i < sink->pile_count; i++)
        finish_pile(&table, &sink->piles[i]->series);
}
