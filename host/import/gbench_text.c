/* Google Benchmark's CSV and console output. */
#include "host/import/gbench.h"

#include <string.h>

#define PREAMBLE_LINES 200
#define NAME_ROOM      (2 * NF_NAME_SIZE)

enum field {
    NAME,
    ITERATIONS,
    REAL_TIME,
    CPU_TIME,
    TIME_UNIT,
    ERROR_OCCURRED,
    ERROR_MESSAGE,
    FIELD_COUNT
};

struct reader {
    struct sink *sink;
    char separator; /* 0 for the console */
    size_t places[FIELD_COUNT];
    char mark;
    char run[24], aggregated[NAME_ROOM]; /* the benchmark whose aggregates came last */
    double repetitions;
    bool after_header;
};

static bool read_header(struct reader *reader, struct span line)
{
    static const char *const names[] = {"name",
                                        "iterations",
                                        "real_time,real time",
                                        "cpu_time,cpu time",
                                        "time_unit,time unit",
                                        "error_occurred,error occurred",
                                        "error_message,error message"};
    struct span cells[MAX_CELLS], rest = line;
    if (span_is(span_word(&rest), "Benchmark") && span_is(span_word(&rest), "Time") &&
        span_is(span_word(&rest), "CPU")) {
        reader->separator = 0;
        return true;
    }
    for (const char *separator = ",;\t|"; *separator && span_size(line) > 24; separator++) {
        size_t count = split_cells(line, *separator, cells), places[FIELD_COUNT], needed = 0;
        for (size_t field = 0; field < FIELD_COUNT; field++) {
            for (places[field] = 0; places[field] < NF_MIN(count, MAX_CELLS) &&
                                    !span_is_any(cells[places[field]], names[field]);)
                places[field]++;
            needed += field <= TIME_UNIT && places[field] < NF_MIN(count, MAX_CELLS);
        }
        if (needed == TIME_UNIT + 1) {
            reader->separator = *separator;
            memcpy(reader->places, places, sizeof places);
            return true;
        }
    }
    return false;
}

static bool is_nearby(const struct sink *sink, const char *base, const char *suffix)
{
    char name[NAME_ROOM + 16];
    const char *at = sink->lines.rest.at;
    nf_format(name, sizeof name, "%s%s", base, suffix);
    return span_find((struct span){at - NF_MIN((size_t)(at - sink->input->text), MAX_LINE),
                                   at + NF_MIN(span_size(sink->lines.rest), MAX_LINE)},
                     name);
}

/* These formats mark an aggregate only by a suffix, which a benchmark's own name can have too. */
static void add_named(struct reader *reader, struct span whole_name, struct gbench_row row)
{
    char name[NAME_ROOM];
    span_copy(whole_name, name, sizeof name);
    char *suffix = strrchr(name, '_');
    row.run = reader->run;
    row.name = name;
    if (suffix) {
        *suffix = '\0';
        struct span word = span_of(suffix + 1);
        bool usual = span_is_any(word, "mean,median,stddev,cv") &&
                     is_nearby(reader->sink, name, "_stddev") &&
                     is_nearby(reader->sink, name, "_mean");
        bool custom =
            strcmp(name, reader->aggregated) == 0 && row.iterations == reader->repetitions;
        if (usual || custom || span_is_any(word, "BigO,RMS")) {
            row.aggregate = suffix + 1;
            reader->repetitions = row.iterations;
            nf_format(reader->aggregated, sizeof reader->aggregated, "%s", name);
        } else {
            *suffix = '_';
        }
    }
    /* The console repeats its header when the counters change; another output repeats a name too.
     */
    if (reader->after_header && sink_find(reader->sink, reader->run, name) && !row.aggregate)
        nf_format(reader->run, sizeof reader->run, "%zu", reader->sink->lines.number);
    reader->after_header = false;
    gbench_add(reader->sink, &row);
}

static double csv_number(struct reader *reader, struct span cell)
{
    double value;
    enum number_kind kind = parse_number(cell, &reader->mark, &value);
    /* The tool groups no digits, so a lone mark is the decimal one unless the separator is too. */
    if (kind == AMBIGUOUS)
        kind = parse_number(
            cell, &(char){span_find(cell, ",") && reader->separator != ',' ? ',' : '.'}, &value);
    if (kind == NOT_A_NUMBER)
        sink_fail(reader->sink, "'%.*s' is not a number; mend or remove the row", SPAN_ARGS(cell));
    return kind == NUMBER ? value : NAN;
}

static void read_csv_row(struct reader *reader, struct span line)
{
    struct span cells[MAX_CELLS], field[FIELD_COUNT];
    size_t count = split_cells(line, reader->separator, cells);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        field[i] =
            reader->places[i] < NF_MIN(count, MAX_CELLS) ? cells[reader->places[i]] : span_of("");
    char message[256];
    span_copy(field[ERROR_MESSAGE], message, sizeof message);
    double ns = nanoseconds_in(field[TIME_UNIT]);
    if (span_is(field[ERROR_OCCURRED], "true"))
        add_named(reader, field[NAME], (struct gbench_row){.error = message});
    else if (ns > 0 && span_size(field[NAME]) > 0)
        add_named(reader, field[NAME],
                  (struct gbench_row){.real_ns = scaled(csv_number(reader, field[REAL_TIME]), ns),
                                      .cpu_ns = scaled(csv_number(reader, field[CPU_TIME]), ns),
                                      .iterations = span_size(field[ITERATIONS])
                                                        ? csv_number(reader, field[ITERATIONS])
                                                        : 0});
    else if (count > 2 && span_size(field[REAL_TIME]) > 0 && !span_find(field[NAME], "_BigO") &&
             !span_find(field[NAME], "_RMS") &&
             (span_size(field[TIME_UNIT]) > 0 || span_size(field[ITERATIONS]) > 0) &&
             !span_find(line, "Load Average"))
        sink_notice(reader->sink, "line %zu has no name or no time unit, and was skipped",
                    reader->sink->lines.number);
}

static bool take_time(struct span *rest, double *ns)
{
    double value;
    enum number_kind kind = parse_number(span_word(rest), &(char){'.'}, &value);
    struct span unit = span_word(rest);
    *ns = kind == NUMBER ? scaled(value, nanoseconds_in(unit)) : NAN;
    return kind != NOT_A_NUMBER && nanoseconds_in(unit) > 0;
}

/* A name can have spaces; the row is known by what follows it. Percentages and fits do not match.
 */
static void read_console_row(struct reader *reader, struct span line)
{
    const char *failed = span_find(line, " ERROR OCCURRED: "),
               *skipped = span_find(line, " SKIPPED: ");
    if (failed || skipped) {
        struct span quoted =
            span_trim((struct span){strchr(failed ? failed : skipped, ':') + 1, line.end});
        char message[256];
        span_copy(span_size(quoted) >= 2 ? (struct span){quoted.at + 1, quoted.end - 1} : quoted,
                  message, sizeof message);
        add_named(reader, span_trim((struct span){line.at, failed ? failed : skipped}),
                  (struct gbench_row){.error = message, .skipped = !failed});
        return;
    }
    for (struct span after_name = line; span_size(span_word(&after_name)) > 0;) {
        struct span rest = after_name;
        struct gbench_row row = {0};
        if (take_time(&rest, &row.real_ns) && take_time(&rest, &row.cpu_ns) &&
            parse_number(span_word(&rest), &(char){'.'}, &row.iterations) == NUMBER) {
            add_named(reader, span_trim((struct span){line.at, after_name.at}), row);
            return;
        }
    }
}

static struct span without_colours(struct span line)
{
    static char plain[MAX_LINE + 1];
    size_t size = 0;
    for (const char *at = line.at; at < line.end && size < MAX_LINE; at++) {
        if (*at != '\x1b')
            plain[size++] = *at;
        else
            while (at + 1 < line.end && *at != 'm')
                at++;
    }
    plain[size] = '\0';
    return (struct span){plain, plain + size};
}

bool import_gbench_text(struct sink *sink)
{
    struct reader reader = {.sink = sink};
    struct lines ahead = {
        {sink->lines.rest.at, sink->lines.rest.at + NF_MIN(span_size(sink->lines.rest), MAX_LINE)},
        0};
    struct span line;
    do {
        if (!next_line(&ahead, &line) || ahead.number > PREAMBLE_LINES)
            return false;
    } while (!read_header(&reader, without_colours(line)));

    while (sink_next_line(sink, &line)) {
        line = without_colours(line);
        if (read_header(&reader, line))
            reader.after_header = true;
        else if (sink->lines.number > ahead.number && !span_starts(span_trim(line), "#"))
            (reader.separator ? read_csv_row : read_console_row)(&reader, line);
    }
    gbench_finish(sink);
    return true;
}
