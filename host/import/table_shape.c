/* Finding a table's separator and header. */
#include "host/import/table.h"

#include <stdlib.h>

#define NONE WINDOW

/* The first lines that have content. */
struct window {
    size_t count;
    char *lines[WINDOW];
    struct position before[WINDOW];
    struct cells *cells;
    size_t width, header, first; /* the cells in a row; two of the lines, or NONE */
};

/* How one line splits at a separator. */
struct census {
    size_t cells, filled, numeric;
    bool known; /* it has no number, and a name that means something */
};

bool has_content(const char *line)
{
    if (*line >= '0' && *line != ';' && *line != '=' && *line != '|' && *line != '`')
        return true;
    line += strspn(line, " \t");
    /* A column may be named #. */
    if (*line == '#' && !is_one_of(line, SHEET_ERRORS) && (!line[1] || !strchr(",;\t", line[1])))
        return false;
    return line[strspn(line, ",;\t |\"-=:+\x1a")] && strncmp(line, "```", 3) != 0;
}

const char *unguarded(const char *name)
{
    return name + (name[0] == '\'' && name[1] && strchr("=+-@' ", name[1]));
}

static struct census take_census(struct cells *cells, const char *line, char separator)
{
    split_cells(line, separator, cells);
    struct census census = {.cells = cells->count};
    for (size_t i = 0; i < NF_MIN(census.cells, MAX_CELLS); i++) {
        enum number_kind kind = kind_of(cells->at[i]);
        census.filled += kind != NO_VALUE;
        census.numeric += kind >= NUMBER;
    }
    for (size_t i = 0; !census.numeric && !census.known && i < NF_MIN(census.cells, MAX_CELLS); i++)
        census.known = *cells->at[i] && is_known_heading(cells->at[i]);
    return census;
}

/* The header is the best line of words before the data gets going: it has as many cells as a row,
 * the most of them filled, and names that mean something. Of equals, titles come first. */
static void find_header(struct window *window, char separator)
{
    window->header = window->first = NONE;
    for (size_t i = 0, rows = 0, best = 0, fullest = 0; i < window->count && rows < 5; i++) {
        const char *text = window->lines[i];
        struct census line = take_census(window->cells, text, separator);
        bool headed = window->header != NONE, fits = line.cells == window->width;
        size_t score = fits ? 2 * line.filled + line.known : line.filled >= window->width;
        /* As "about 12" is, or digits of another script. */
        bool is_spoilt_row =
            headed && score == best &&
            (take_census(window->cells, text, ' ').numeric > 0 || (unsigned char)*text > 127);
        if (line.numeric == 0 && line.filled > fullest && score >= best && !is_spoilt_row) {
            window->header = i;
            window->first = NONE;
            best = score;
            rows = 0;
        } else if (line.numeric > 0 && (fits || headed || line.numeric == line.filled)) {
            window->first = NF_MIN(window->first, i);
            fullest = NF_MAX(fullest, line.filled);
            rows++;
        }
    }
}

/* Titles and notes lie at the ends, so the middle one of the lines that split into numbers is a
 * row. NULL if they are under a third of the lines with digits. */
static const char *typical_row(const struct window *window, char separator)
{
    size_t rows[WINDOW], count = 0, with_digits = 0;
    for (size_t i = 0; i < window->count; i++) {
        const char *line = window->lines[i];
        with_digits += strpbrk(line, "0123456789") != NULL;
        split_cells(line, separator, window->cells);
        if ((window->cells->count > 1 || separator == '\n') &&
            take_census(window->cells, line, separator).numeric &&
            (separator != ':' || has_match(line, "^[ \t]*[0-9][^:]*:[ \t]+[0-9][0-9,]* *$", NULL)))
            rows[count++] = i;
    }
    return count && (3 * count >= with_digits || separator == '\n') ? window->lines[rows[count / 2]]
                                                                    : NULL;
}

/* It is '\n' for one column, and 0 if there are no rows. A comma or a space can also stand inside
 * one number, so there the names must agree. */
static char choose_separator(struct window *window, const char *given)
{
    for (const char *tried = ":\t;|, \n"; *tried; tried++) {
        const char *row = typical_row(window, *tried);
        if (!row)
            continue;
        struct census census = take_census(window->cells, row, *tried);
        window->width = census.cells;
        find_header(window, *tried);
        const char *header = window->header != NONE ? window->lines[window->header] : NULL;
        size_t names = given    ? take_census(window->cells, given, ',').cells
                       : header ? take_census(window->cells, header, *tried).cells
                                : 0;
        bool doubtful = *tried == ',' ? names == 1
                                      : *tried == ' ' && (census.numeric < census.cells ||
                                                          (names && names != census.cells));
        if (window->first != NONE && !(doubtful && take_census(window->cells, row, '\n').numeric))
            return *tried;
    }
    return 0;
}

/* Names for rows that have no header: one value, or the two usual forms of a histogram. */
static const char *default_names(const struct window *window, char separator)
{
    char *const *rows = window->lines + window->first;
    /* uniq -c puts its count to the right of seven places; "1: 1203" may only number the rows. */
    bool from_uniq = **rows == ' ', numbered = strtod(*rows, NULL) <= 1;
    for (size_t i = 0; i < window->count - window->first; i++) {
        from_uniq &= has_match(rows[i], "^[ 0-9]{6}[0-9] [^ ]+$", NULL);
        numbered &= strtod(rows[i], NULL) == strtod(*rows, NULL) + (double)i;
    }
    if (window->width == 1)
        return "value";
    return numbered ? NULL : separator == ':' ? "value,count" : from_uniq ? "count,value" : NULL;
}

static bool name_columns(struct importer *importer, const struct window *window,
                         struct shape *shape)
{
    const char *given = importer->options->columns, *header = shape->header;
    const char *names = given ? given : *header ? header : default_names(window, shape->separator);
    split_cells(names ? names : "", names == header ? shape->separator : ',', window->cells);
    shape->count = window->cells->count;
    if (shape->count > MAX_CELLS || window->width > MAX_CELLS)
        return import_fail(importer, "it passes the limit of 256 columns; give each sample a line");
    if (given && shape->count != window->width)
        return import_fail(importer, "--columns names %zu columns, and the rows have %zu",
                           shape->count, window->width);
    if (!names)
        return import_fail(
            importer,
            "there are %zu columns and no header; name them, as in --columns "
            "cycles,instructions, or time,count for a histogram%s",
            window->width,
            shape->separator == ',' ? "; or give one name if the comma is a decimal mark" : "");
    for (size_t i = 0; i < shape->count; i++)
        copy_text(shape->headings[i].name, sizeof shape->headings->name,
                  unguarded(window->cells->at[i]));
    return true;
}

static bool read_window(struct importer *importer, struct window *window, struct shape *shape)
{
    shape->separator = choose_separator(window, importer->options->columns);
    /* Our own export need not have a number in any row. */
    if (window->count > 1 && nf_glob_match("series,round,sample,start,*", window->lines[0])) {
        window->width = take_census(window->cells, window->lines[0], shape->separator = ',').cells;
        window->first = (window->header = 0) + 1;
    }
    importer->position.line = 0;
    if (!shape->separator)
        return import_fail(importer, "it is no noisefloor log, no output of Google Benchmark, "
                                     "hyperfine or perf stat, and has no rows of numbers");
    /* gnuplot and NumPy put the header in a comment. */
    struct census comment = take_census(window->cells, shape->header, shape->separator);
    if (window->header != NONE || comment.cells != window->width || comment.cells < 2 ||
        comment.numeric)
        nf_format(shape->header, sizeof shape->header, "%s",
                  window->header != NONE ? window->lines[window->header] : "");
    size_t first = window->header != NONE ? window->header + 1 : window->first;
    importer->position.line = window->before[NF_MIN(window->header, first)].line + 1;
    bool found = name_columns(importer, window, shape) &&
                 assign_uses(importer, window->lines + first, window->count - first, shape);
    importer->position = window->before[first];
    return found;
}

bool find_shape(struct importer *importer, struct shape *shape)
{
    struct window window = {.cells = &importer->cells, .before = {importer->position}};
    for (const char *line; window.count < WINDOW - 1 && (line = next_record(importer));) {
        if (has_content(line) && !(importer->position.line == 1 && nf_glob_match("sep=?", line)))
            window.lines[window.count++] = xasprintf("%s", line);
        else if (window.count == 0 && strchr(line, '#'))
            nf_format(shape->header, sizeof shape->header, "%s", strchr(line, '#') + 1);
        window.before[window.count] = importer->position;
    }
    bool found = !importer->failed && read_window(importer, &window, shape);
    while (window.count > 0)
        free(window.lines[--window.count]);
    importer->damage[importer->losses = 0] = '\0'; /* these lines will be read again */
    return found;
}
