/* The output of `perf stat`: each process that it timed is one sample. */
#include "host/import/perf_line.h"
#include "host/import/sink.h"

#include <string.h>

#define TITLE        "Performance counter stats for"
#define WELL_COUNTED 95 /* percent of the time; below it the scaled count is a guess */

enum format { NOT_PERF, PLAIN, SEPARATED, JSON, SPLIT_UP };

/* What one call of perf printed. */
struct block {
    char command[NF_NAME_SIZE];
    uint64_t repeats; /* of -r, where the format says */
    bool repeated;
    size_t count;
    struct perf_count counts[MAX_CELLS];
};

struct reader {
    struct sink *sink;
    struct block block;
    size_t summaries;
    bool in_block;
};

static enum format find_format(struct span head)
{
    struct lines lines = {head, 0};
    struct perf_count count;
    bool first = true;
    if (span_find(head, TITLE))
        return PLAIN;
    if (span_find(head, "\"counter-value\""))
        return JSON;
    for (struct span line; next_line(&lines, &line) && lines.number < 100;) {
        if (span_size(span_trim(line)) == 0 || span_starts(line, "#"))
            continue;
        /* Past the first line, which may be the program's own output, it takes a known event. */
        bool known = span_find(line, "task-clock") || span_find(line, "cycles") ||
                     span_find(line, "instructions");
        if (perf_separated_line(line, &count) && (first || known))
            return SEPARATED;
        /* A time, a CPU, or a core and its number of CPUs may stand before the count. */
        for (int cells = 0; known && cells < 2; cells++) {
            line.at = NF_MIN(line.at + strcspn(line.at, ",;\t|") + 1, line.end);
            if (perf_separated_line(line, &count))
                return SPLIT_UP;
        }
        first = false;
    }
    return NOT_PERF;
}

/* The pile for the block. A summary cannot be a row among samples, so it is a run of its own. */
static struct pile *pile_for(struct reader *reader)
{
    char run[24] = "";
    if (reader->block.repeated)
        nf_format(run, sizeof run, "%zu", reader->summaries);
    return sink_pile(reader->sink, run,
                     reader->block.command[0] ? reader->block.command : "perf stat");
}

/* "cycles:u" is what an unprivileged `perf stat` makes of "cycles". */
static void column_name(const struct block *block, const char *event, char *name, size_t size)
{
    size_t length = strlen(event),
           stem = length > 2 && strcmp(event + length - 2, ":u") == 0 ? length - 2 : length;
    for (size_t i = 0; i < block->count; i++) {
        const char *other = block->counts[i].event;
        if (other != event && strncmp(other, event, stem) == 0 &&
            (!other[stem] || other[stem] == ':'))
            stem = length;
    }
    nf_format(name, size, "%.*s", (int)stem, event);
    if (strcmp(name, "cpu-cycles") == 0 || strcmp(name, "duration_time") == 0)
        nf_format(name, size, "%s", name[0] == 'c' ? "cycles" : "time");
}

static void annotate(struct nf_column *column, const struct perf_count *count)
{
    const char *note = NULL;
    if (isnan(count->value)) {
        note = count->supported ? NULL : "perf stat: not supported";
    } else if (count->running < WELL_COUNTED) {
        column->state = NF_COLUMN_SUSPECT;
        nf_format(column->note, sizeof column->note,
                  "counted for only %.2f%% of the time; perf scaled it up", count->running);
    } else if (count->repeated) {
        note = strcmp(column->name, "time") == 0
                   ? "the mean of perf stat -r, not a median"
                   : "from perf stat -r: the mean, or in some versions only the last run's count";
    } else if (strstr(count->event, ":u")) {
        note = "user mode only";
    }
    if (note && !column->note[0])
        nf_format(column->note, sizeof column->note, "%s", note);
}

static void store_count(struct reader *reader, struct pile *pile, struct perf_count *count)
{
    char name[64];
    column_name(&reader->block, count->event, name, sizeof name);
    double ns = nanoseconds_in(span_of(count->unit));
    bool is_clock = span_is_any(span_of(name), "task-clock,cpu-clock,time");
    const char *unit = ns > 0 || (is_clock && !count->unit[0])                       ? "ns"
                       : count->unit[0]                                              ? count->unit
                       : strstr(name, "ref-cycles") || strcmp(name, "msr/tsc/") == 0 ? "ticks"
                       : strstr(name, "cycles")                                      ? "cycles"
                       : strcmp(name, "instructions") == 0 ? "instructions"
                                                           : "events";
    struct nf_column *column = sink_column(reader->sink, pile, name, unit);
    if (!column)
        return;
    count->repeated = reader->block.repeated;
    double value = ns > 0 ? scaled(count->value, ns) : count->value;
    reader->sink->holes += isnan(value) && count->supported;
    if (!count->repeated) {
        sink_put(pile, column, value);
    } else if (pile->series.sample_count > 0 && strcmp(name, "time") == 0) {
        return; /* --table gave each run's time */
    } else if (!isnan(value)) {
        column->summary.median = value;
        column->summary.count = reader->block.repeats;
    }
    annotate(column, count);
}

static void end_block(struct reader *reader)
{
    struct block *block = &reader->block;
    struct pile *pile = block->count > 0 ? pile_for(reader) : NULL;

    if (pile && (block->repeated || sink_add_row(reader->sink, pile)))
        for (size_t i = 0; i < block->count; i++)
            store_count(reader, pile, &block->counts[i]);
    reader->summaries += pile && block->repeated;
    block->command[0] = '\0';
    block->count = block->repeats = 0;
    block->repeated = false;
}

static void add_count(struct reader *reader, const struct perf_count *count, bool repeat_ends_block)
{
    struct block *block = &reader->block;
    for (size_t i = 0; i < block->count; i++) {
        if (strcmp(block->counts[i].event, count->event) != 0)
            continue;
        /* One event can be asked for twice; only the first coming again starts another process. */
        if (!repeat_ends_block || i > 0)
            return;
        end_block(reader);
    }
    block->repeated |= count->repeated;
    if (block->count < MAX_CELLS)
        block->counts[block->count++] = *count;
}

static void start_plain_block(struct reader *reader, struct span title)
{
    struct block *block = &reader->block;
    const char *open = memchr(title.at, '\'', span_size(title)),
               *close = memrchr(title.at, '\'', span_size(title));
    end_block(reader);
    reader->in_block = true;
    if (!open || close == open)
        return;
    span_copy((struct span){open + 1, close}, block->command, sizeof block->command - 80);
    const char *number = close + strspn(close, "' (");
    block->repeated = nf_scan_u64(&number, &block->repeats);
}

static void read_plain_line(struct reader *reader, struct span line, char mark)
{
    struct perf_count count = {"time", "s", NAN, true, false, 100};
    struct span rest = line, first = span_word(&rest), second = span_word(&rest);
    if (span_find(line, TITLE)) {
        start_plain_block(reader, line);
    } else if (!reader->in_block) {
        return;
    } else if (span_find(line, "seconds time elapsed")) {
        parse_number(first, &mark, &count.value);
        add_count(reader, &count, false);
        reader->in_block = false;
    } else if (reader->block.repeated && (span_starts(second, "(+") || span_starts(second, "(-")) &&
               parse_number(first, &mark, &count.value) == NUMBER) {
        struct pile *pile = pile_for(reader);
        struct nf_column *column = pile ? sink_column(reader->sink, pile, "time", "ns") : NULL;

        if (column && sink_add_row(reader->sink, pile))
            sink_put(pile, column, scaled(count.value, 1e9));
    } else if (perf_plain_line(line, mark, &count)) {
        add_count(reader, &count, false);
    }
}

/* The elapsed time always has a fraction and is never grouped, so it shows the locale. */
static char find_mark(struct span rest, char earlier)
{
    const char *at = span_find((struct span){rest.at, rest.at + NF_MIN(span_size(rest), MAX_LINE)},
                               " seconds time elapsed");
    while (at && at > rest.at && *at != '.' && *at != ',' && *at != '\n')
        at--;
    return at && (*at == '.' || *at == ',') ? *at : earlier;
}

static bool is_split_up(struct span line)
{
    line = span_trim(line);
    return (span_starts(line, "CPU") && span_size(line) > 3 && nf_digit(line.at[3]) < 10) ||
           span_starts(line, "S0") || span_starts(line, "{\"interval\"") ||
           span_starts(line, "{\"cpu\"") || span_starts(line, "{\"socket\"") ||
           span_starts(line, "{\"core\"") || span_starts(line, "{\"thread\"");
}

bool import_perf(struct sink *sink)
{
    static struct reader reader;
    struct span line, text = sink->lines.rest;
    enum format format =
        find_format((struct span){text.at, text.at + NF_MIN(span_size(text), 16 * MAX_LINE)});
    if (format == NOT_PERF)
        return false;
    reader = (struct reader){.sink = sink};
    struct perf_count count;
    for (char mark = '.'; sink_next_line(sink, &line);) {
        if (span_find(line, TITLE))
            mark = find_mark(sink->lines.rest, mark);
        if (format == SPLIT_UP || (is_split_up(line) && (format != PLAIN || reader.in_block)))
            sink_fail(sink, "these counts are split by CPU or by interval; run perf stat without "
                            "-A, -I and --per-*");
        else if (format == PLAIN)
            read_plain_line(&reader, line, mark);
        else if (span_starts(line, "# started on"))
            end_block(&reader);
        else if ((format == JSON ? perf_json_line : perf_separated_line)(line, &count))
            add_count(&reader, &count, true);
        else if (span_size(line) > 0 && nf_digit(*line.at) < 10)
            sink_notice(sink, "line %zu is not a counter's line, and was skipped",
                        sink->lines.number);
    }
    end_block(&reader);
    sink->run.tool = NF_PERF_STAT;
    sink->run.sampling = NF_SAMPLES_ARE_PROCESSES;
    if (reader.summaries > 0 && !sink->failed)
        sink_notice(
            sink,
            "perf stat -r gives a summary, and some versions print the last run's counts rather "
            "than the mean; for samples, run `perf stat -x, -o FILE --append` in a loop");
    return true;
}
