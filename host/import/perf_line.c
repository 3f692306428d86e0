#include "host/import/perf_line.h"

#include <ctype.h>

static bool set_count(struct perf_count *count, const char *value, char mark, const char *unit,
                      const char *event)
{
    *count = (struct perf_count){.supported = !nf_same_word(value, "<not supported>"),
                                 .running_ns = NAN,
                                 .running = 100,
                                 .cpus = NO_NUMBER};
    copy_text(count->event, sizeof count->event, event);
    copy_text(count->unit, sizeof count->unit, unit);
    return *value && parse_number(value, &mark, &count->number) != NOT_A_NUMBER &&
           (isalpha((unsigned char)*event) || strchr(event, '_'));
}

bool perf_plain_line(const char *line, char mark, struct perf_count *count)
{
    struct groups groups;
    /* Some locales group digits with plain spaces. */
    if (!has_match(line,
                   "^[ \t]*(<not [a-z]+>|[0-9][^ ]*( [0-9]{3}[^ ]*)*) +([^ #(]+ |(ns|msec|MiB) +)?"
                   "([^ #(]+) *([#(].*)?$",
                   &groups) ||
        !set_count(count, groups.at[1], mark, strsep(&(char *){groups.at[3]}, " "), groups.at[5]))
        return false;
    count->repeated = strstr(line, "+-");
    if (has_match(line, "\\( *([0-9.,]+)%\\) *$", &groups))
        count->running = number_in(groups.at[1], mark).value;
    return true;
}

static bool all_digits(const char *cell)
{
    return *cell && !cell[strspn(cell, "0123456789")];
}

/* value, unit, event, [variance], running time, percentage, metric, its unit. Under a locale with a
 * decimal comma, -x, splits each fraction in two. */
static bool read_fields(const struct cells *cells, char separator, struct perf_count *count)
{
    char value[80], event[256];
    size_t split = separator == ',' && all_digits(cells->at[1]), at = 1 + split;
    nf_format(value, sizeof value, "%s%s%s", cells->at[0], split ? "." : "",
              split ? cells->at[1] : "");
    const char *unit = cells->at[at++];
    /* An event such as cpu/event=1,umask=2/ holds commas too. */
    nf_format(event, sizeof event, "%s", cells->at[at++]);
    while (at < cells->count && strchr(event, '/') && strchr(event, '/') == strrchr(event, '/'))
        nf_append(event, sizeof event, "%c%s", separator, cell_at(cells, at++));
    /* A whole count with a comma has been through a spreadsheet. */
    if (all_digits(unit) ||
        !set_count(count, value, mark_in(value, *unit ? 0 : separator), unit, event))
        return false;
    size_t variance = strchr(cell_at(cells, at), '%')       ? 1
                      : strchr(cell_at(cells, at + 1), '%') ? 2
                                                            : 0;
    const char *runtime = cell_at(cells, at += variance), *percentage = cell_at(cells, at + 1);
    count->repeated = variance > 0;
    count->running_ns = number_in(runtime, mark_in(runtime, ',')).value;
    count->running = number_in(percentage, mark_in(percentage, 0)).value;
    if (nf_same_word(cell_at(cells, at + 3), "CPUs utilized"))
        count->cpus = number_in(cells->at[at + 2], mark_in(cells->at[at + 2], 0));
    return kind_of(runtime) >= NUMBER && count->running <= 100;
}

bool perf_separated_line(const char *line, struct cells *cells, struct perf_count *count)
{
    for (const char *separator = ";\t|,"; *separator; separator++) {
        split_cells(line, *separator, cells);
        if (cells->count >= 5 && cells->count <= MAX_CELLS && read_fields(cells, *separator, count))
            return true;
    }
    return false;
}

bool perf_json_line(char *line, struct perf_count *count)
{
    /* perf prints numbers by the locale, and leaves the object open on some lines. */
    for (char *at = line; (at = strchr(at, ',')); at++)
        if (at > line && isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1]))
            *at = '.';
    char text[1024];
    nf_format(text, sizeof text, "%s}", line);
    json_object *object = json_tokener_parse(text);
    bool read = set_count(count, text_of(object, "counter-value"), '.', text_of(object, "unit"),
                          text_of(object, "event"));
    count->repeated = *text_of(object, "variance");
    count->running_ns = number_in(text_of(object, "event-runtime"), '.').value;
    count->running = fmin(number_in(text_of(object, "pcnt-running"), '.').value, 100);
    if (nf_same_word(text_of(object, "metric-unit"), "CPUs utilized"))
        count->cpus = number_in(text_of(object, "metric-value"), '.');
    json_object_put(object);
    return read;
}
