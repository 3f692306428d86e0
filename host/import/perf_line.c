#include "host/import/perf_line.h"

#include <json-c/json.h>
#include <math.h>
#include <string.h>

static bool set_count(struct perf_count *count, struct span value, char mark, struct span unit,
                      struct span event)
{
    *count = (struct perf_count){.supported = !span_is(value, "<not supported>"), .running = 100};
    enum number_kind kind = parse_number(value, &mark, &count->value);
    count->value = kind == NUMBER ? count->value : NAN;
    span_copy(event, count->event, sizeof count->event);
    span_copy(unit, count->unit, sizeof count->unit);
    char first = nf_lower(count->event[0]);
    return span_size(value) > 0 && kind != NOT_A_NUMBER && first >= 'a' && first <= 'z';
}

bool perf_plain_line(struct span line, char mark, struct perf_count *count)
{
    struct span rest = span_trim(line), value = span_word(&rest), word;
    if (span_is(value, "<not"))
        value.end = span_word(&rest).end;
    /* Some locales group digits with plain spaces. */
    while (word = span_word(&rest),
           span_size(word) >= 3 && nf_digit(word.at[0]) < 10 && word.at == value.end + 1)
        value.end = word.end;
    struct span unit = span_of(""), after = rest, next = span_word(&after);
    if (span_size(next) > 0 && !strchr("#(", *next.at)) {
        if (next.at != word.end + 1 && !span_is_any(word, "ns,msec,Joules,MiB"))
            return false;
        unit = word;
        word = next;
    }
    if (!set_count(count, value, mark, unit, word))
        return false;
    count->repeated = span_find(rest, "+-");
    const char *bracket = memrchr(rest.at, '(', span_size(rest));
    if (bracket && rest.end - bracket > 3 && rest.end[-2] == '%')
        parse_number(span_trim((struct span){bracket + 1, rest.end - 2}), &mark, &count->running);
    return true;
}

static bool all_digits(struct span cell)
{
    const char *at = cell.at;
    while (at < cell.end && nf_digit(*at) < 10)
        at++;
    return at == cell.end && at > cell.at;
}

static char mark_in(struct span number)
{
    return span_find(number, ",") && !span_find(number, ".") ? ',' : '.';
}

/* value, unit, event, [variance], running time, percentage. Under a locale with a decimal comma,
 * -x, splits each fraction in two. */
static bool read_fields(const struct span *cell, const struct span *end, char separator,
                        struct perf_count *count)
{
    struct span value = *cell++;
    bool split = separator == ',' && all_digits(*cell);
    value.end = split ? cell++->end : value.end;
    struct span unit = *cell++, event = *cell++;
    while (cell < end &&
           memchr(event.at, '/', span_size(event)) == memrchr(event.at, '/', span_size(event)) &&
           span_find(event, "/"))
        event.end = cell++->end;
    /* perf groups no digits here, so a whole count with a comma has been through a spreadsheet. */
    char mark = span_size(unit) == 0 && separator == ',' && !split ? '.' : mark_in(value);
    if (all_digits(unit) || !set_count(count, value, mark, unit, event))
        return false;
    for (const struct span *ahead = cell; ahead < end && ahead < cell + 2 && !count->repeated;
         ahead++) {
        count->repeated = span_size(*ahead) > 0 && ahead->end[-1] == '%';
        cell = count->repeated ? ahead + 1 : cell;
    }
    double ignored;
    return end - cell >= 2 && parse_number(cell[0], &(char){0}, &ignored) >= NUMBER &&
           parse_number(cell[1], &(char){mark_in(cell[1])}, &count->running) == NUMBER &&
           count->running <= 100;
}

bool perf_separated_line(struct span line, struct perf_count *count)
{
    struct span cells[MAX_CELLS];
    for (const char *separator = ";\t|,"; *separator; separator++) {
        size_t total = split_cells(line, *separator, cells);
        if (total >= 5 && total <= MAX_CELLS &&
            read_fields(cells, cells + total, *separator, count))
            return true;
    }
    return false;
}

static struct span member(json_object *object, const char *key)
{
    json_object *value = json_object_object_get(object, key);
    return span_of(value ? json_object_get_string(value) : "");
}

bool perf_json_line(struct span line, struct perf_count *count)
{
    char text[1024];
    size_t size = nf_format(text, sizeof text - 1, "%.*s", (int)span_size(line), line.at);
    /* perf prints numbers by the locale, and leaves the object open on some lines. */
    for (size_t i = 1; i + 1 < size; i++)
        if (text[i] == ',' && nf_digit(text[i - 1]) < 10 && nf_digit(text[i + 1]) < 10)
            text[i] = '.';
    nf_append(text, sizeof text, "}");
    json_object *object = span_find(line, "\"counter-value\"") ? json_tokener_parse(text) : NULL;
    bool read = object && set_count(count, member(object, "counter-value"), '.',
                                    member(object, "unit"), member(object, "event"));
    if (read) {
        count->repeated = json_object_object_get(object, "variance");
        parse_number(member(object, "pcnt-running"), &(char){'.'}, &count->running);
    }
    json_object_put(object);
    return read;
}
