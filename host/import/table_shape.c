#include "host/import/table_shape.h"

#include "core/plan.h"
#include <string.h>

#define WINDOW 200 /* lines */

struct window {
    size_t count;
    struct span lines[WINDOW];
    size_t numbers[WINDOW];
};

/* How one line splits at a separator. */
struct census {
    size_t cells, filled, numeric;
};

bool has_content(struct span line)
{
    if (span_size(line) > 0 && *line.at >= '0' && *line.at != ';' && *line.at != '=' &&
        *line.at != '|')
        return true;
    line = span_trim(line);
    if (span_starts(line, "#") && !span_is_any(line, SHEET_ERRORS) && !span_starts(line, "#,") &&
        !span_starts(line, "#;") && !span_starts(line, "#\t"))
        return false;
    while (line.at < line.end && strchr(",;\t |\"-=:+", *line.at))
        line.at++;
    return line.at < line.end;
}

enum number_kind parse_cell(struct span cell, char *mark, double *value, double *ns)
{
    enum number_kind kind = parse_number(cell, mark, value);
    const char *unit = cell.end;
    *ns = 0;
    if (kind != NOT_A_NUMBER)
        return kind;
    while (unit > cell.at && nf_digit(unit[-1]) >= 10)
        unit--;
    *ns = nanoseconds_in(span_trim((struct span){unit, cell.end}));
    return *ns > 0 && unit > cell.at ? parse_number((struct span){cell.at, unit}, mark, value)
                                     : NOT_A_NUMBER;
}

static enum number_kind kind_of(struct span cell)
{
    double value, ns;
    return parse_cell(cell, &(char){0}, &value, &ns);
}

static struct census take_census(struct span line, char separator)
{
    struct span cells[MAX_CELLS];
    struct census census = {split_cells(line, separator, cells), 0, 0};
    for (size_t i = 0; i < NF_MIN(census.cells, MAX_CELLS); i++) {
        census.filled += kind_of(cells[i]) != NO_VALUE;
        census.numeric += kind_of(cells[i]) >= NUMBER;
    }
    return census;
}

struct reading {
    size_t cells;         /* in the usual row of data */
    size_t first, header; /* lines of the window; header is WINDOW if there is none */
    size_t header_cells;
};

/* False unless most lines that have a number split alike. */
static bool try_separator(const struct window *window, char separator, struct reading *reading)
{
    struct census census[WINDOW];
    size_t most = 0, with_digits = 0, votes[MAX_CELLS + 2] = {0};
    for (size_t i = 0; i < window->count; i++) {
        census[i] = take_census(window->lines[i], separator);
        size_t cells = NF_MIN(census[i].cells, MAX_CELLS + 1);
        with_digits += census[i].numeric > 0 || take_census(window->lines[i], ',').numeric > 0;
        if (census[i].numeric > 0 && ++votes[cells] > most) {
            most = votes[cells];
            reading->cells = cells;
        }
    }
    if (most == 0 || (separator && (reading->cells < 2 || 3 * most < with_digits)))
        return false;
    /* The data starts after the last line of words that is fuller than any line of numbers before
     * it. */
    size_t fullest = 0, data_lines = 0;
    reading->header = reading->first = WINDOW;
    for (size_t i = 0; i < window->count && data_lines < 5; i++) {
        bool spoilt_row = reading->header < WINDOW &&
                          census[i].filled <= census[reading->header].filled &&
                          (take_census(window->lines[i], ' ').numeric > 0 ||
                           (unsigned char)*window->lines[i].at > 127);
        if (census[i].numeric == 0 && census[i].filled > fullest && !spoilt_row) {
            reading->header = i;
            reading->header_cells = census[i].cells;
            reading->first = WINDOW;
            data_lines = 0;
        } else if (census[i].numeric > 0) {
            bool usual = census[i].cells == reading->cells || reading->header < WINDOW;
            reading->first = usual ? NF_MIN(reading->first, i) : reading->first;
            fullest = NF_MAX(fullest, census[i].filled);
            data_lines++;
        }
    }
    return reading->first < WINDOW;
}

static size_t count_names(const char *list)
{
    char name[64];
    size_t count = 0;
    while (list && nf_list_next(&list, name, sizeof name))
        count++;
    return count;
}

/* A comma or a space can also stand inside one number, so there the names must agree. */
static bool choose_separator(const struct window *window, size_t given_names, char *separator,
                             struct reading *reading)
{
    for (const char *tried = "\t;|, "; *tried; tried++) {
        if (!try_separator(window, *tried, reading))
            continue;
        size_t names = given_names                ? given_names
                       : reading->header < WINDOW ? reading->header_cells
                                                  : 0;
        struct span row = window->lines[reading->first];
        bool one_number = take_census(row, 0).numeric == 1;
        bool one_time =
            *tried == ' ' && one_number && take_census(row, ' ').numeric < reading->cells;
        bool doubtful =
            one_number &&
            (*tried == ',' ? names == 1 : *tried == ' ' && names > 0 && names != reading->cells);
        *separator = *tried;
        if (!one_time && !doubtful)
            return true;
    }
    *separator = 0;
    return try_separator(window, 0, reading);
}

static bool holds_text(const struct window *window, const struct reading *reading, char separator,
                       size_t place)
{
    struct span cells[MAX_CELLS];
    size_t words = 0, numbers = 0;
    for (size_t i = reading->first; i < window->count; i++) {
        if (split_cells(window->lines[i], separator, cells) <= place ||
            take_census(window->lines[i], separator).numeric == 0)
            continue;
        words += kind_of(cells[place]) == NOT_A_NUMBER;
        numbers += kind_of(cells[place]) >= NUMBER;
    }
    return words > numbers;
}

static enum role role_named(struct span name, bool is_text)
{
    static const char *const names[] = {
        [SERIES] = "series", [RUN] = "run",     [ROUND] = "round",
        [SAMPLE] = "sample", [START] = "start", [FLAGS] = "flags",
    };
    for (enum role role = SERIES; role < ROLE_COUNT; role++)
        if (span_is(name, names[role]))
            return role;
    if (is_text)
        return span_is_any(name, "name,benchmark,workload,test,command,label,variant,case")
                   ? SERIES
                   : IGNORED;
    return span_is_any(name, ",#,_,i,idx,index,iteration,iter,id,row,no,no.,nr,seq,trial,rep,"
                             "repetition,unnamed: 0")
               ? IGNORED
               : VALUE;
}

/* A timestamp beside measurements says when they were taken, and must not lead them. */
static void take_timestamp(struct table_shape *shape, size_t values)
{
    for (size_t i = 0; values > 1 && i < shape->count && shape->place_of[START] == MAX_CELLS; i++) {
        const char *name = shape->names[i];
        if (shape->roles[i] == VALUE &&
            (nf_glob_match("timestamp*", name) || nf_same_word("ts", name))) {
            shape->roles[i] = START;
            shape->place_of[START] = i;
            while (shape->roles[shape->place_of[VALUE]] != VALUE)
                shape->place_of[VALUE]++;
        }
    }
}

static bool assign_roles(struct sink *sink, const struct window *window,
                         const struct reading *reading, struct table_shape *shape)
{
    size_t values = 0;
    for (size_t role = 0; role < ROLE_COUNT; role++)
        shape->place_of[role] = MAX_CELLS;
    for (size_t i = 0; i < shape->count; i++) {
        char *name = shape->names[i];
        bool is_text = holds_text(window, reading, shape->separator, i);
        enum role role = role_named(span_of(name), is_text);
        if (role == SERIES && shape->place_of[SERIES] < MAX_CELLS)
            role = IGNORED;
        if (span_is_any(span_of(name), "tsc,cycles,ref-cycles,instructions,time"))
            for (char *at = name; *at; at++)
                *at = nf_lower(*at);
        for (size_t earlier = 0; role != IGNORED && earlier < i; earlier++)
            if (nf_same_word(name, shape->names[earlier]))
                return sink_fail(sink, "two columns are named '%s'; rename one", name);
        if (role == IGNORED && name[0])
            sink_notice(sink, "the column '%s' holds no measurements, and is left out", name);
        shape->roles[i] = role;
        shape->place_of[role] = NF_MIN(shape->place_of[role], i);
        values += role == VALUE;
    }
    take_timestamp(shape, values);
    return values > 0 ||
           sink_fail(sink,
                     "no column holds numbers to measure; check the header and the separator");
}

static bool name_columns(struct sink *sink, const struct reading *reading,
                         struct table_shape *shape)
{
    const char *given = sink->options->columns;
    struct span cells[MAX_CELLS] = {span_of("value")};
    shape->count = given                      ? count_names(given)
                   : span_size(shape->header) ? split_cells(shape->header, shape->separator, cells)
                                              : 1;
    if (shape->count > MAX_CELLS || reading->cells > MAX_CELLS)
        return sink_fail(
            sink, "there are more than %d columns, which is the limit; put one sample on each line",
            MAX_CELLS);
    if (given && shape->count != reading->cells)
        return sink_fail(sink, "--columns names %zu columns, and the rows have %zu", shape->count,
                         reading->cells);
    if (!given && span_size(shape->header) == 0 && reading->cells > 1)
        return sink_fail(
            sink,
            "there are %zu columns and no header; name them, as in --columns cycles,instructions%s",
            reading->cells,
            shape->separator == ',' && reading->cells == 2
                ? ", or give one name if the comma is a decimal mark"
                : "");
    for (size_t i = 0; i < shape->count; i++) {
        if (given)
            nf_list_next(&given, shape->names[i], sizeof shape->names[i]);
        else
            span_copy_name(cells[i], shape->names[i], sizeof shape->names[i]);
    }
    return true;
}

/* gnuplot and NumPy put the header in a comment. */
static struct span commented_header(struct span comment, char separator, size_t cells)
{
    comment = span_trim(comment);
    if (cells < 2 || !span_starts(comment, "#"))
        return span_of("");
    comment.at++;
    struct census census = take_census(comment, separator);
    return census.cells == cells && census.numeric == 0 ? comment : span_of("");
}

bool find_shape(struct sink *sink, struct table_shape *shape)
{
    struct window window = {0};
    struct lines start = sink->lines;
    struct span line, comment = span_of("");
    while (window.count < WINDOW && sink_next_line(sink, &line)) {
        if (has_content(line) && !(sink->lines.number == 1 && span_starts(line, "sep="))) {
            window.numbers[window.count] = sink->lines.number;
            window.lines[window.count++] = line;
        } else if (window.count == 0 && span_size(line) > 0) {
            comment = line;
        }
    }
    struct reading reading;
    sink->lines = start;
    if (sink->failed || !choose_separator(&window, count_names(sink->options->columns),
                                          &shape->separator, &reading))
        return sink_fail(sink, "it is no noisefloor log, no output of Google Benchmark, hyperfine "
                               "or perf stat, and has no rows of numbers");
    bool headed = reading.header < WINDOW;
    shape->header = headed ? window.lines[reading.header]
                           : commented_header(comment, shape->separator, reading.cells);
    shape->first_line = headed ? window.numbers[reading.header] + 1 : window.numbers[reading.first];
    sink->lines.number = window.numbers[headed ? reading.header : reading.first];
    if (span_starts(shape->header, "command,mean,stddev,median"))
        return sink_fail(sink, "hyperfine's CSV has no samples; use its --export-json");
    bool found =
        name_columns(sink, &reading, shape) && assign_roles(sink, &window, &reading, shape);
    sink->lines = start;
    return found;
}
