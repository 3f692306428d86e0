/* The JSON of Google Benchmark and of hyperfine. Each has one long array, which json-c parses an
 * element at a time, since a tree of the whole would take over ten times the file's size. */
#include "host/import/gbench.h"

#include <json-c/json.h>
#include <string.h>

#define MAX_ELEMENT (1 << 27) /* bytes */

struct walk {
    struct sink *sink;
    json_tokener *tokener;
    struct span rest;
    char run[24], previous[2 * NF_NAME_SIZE]; /* the benchmark before this one */
    bool is_gbench;
};

static bool take_mark(struct walk *walk, char mark)
{
    while (walk->rest.at < walk->rest.end && (unsigned char)*walk->rest.at <= ' ')
        walk->rest.at++;
    bool found = walk->rest.at < walk->rest.end && *walk->rest.at == mark;
    walk->rest.at += found;
    return found;
}

static bool stop(struct walk *walk, const char *why)
{
    struct sink *sink = walk->sink;
    take_mark(walk, ' ');
    if (span_size(walk->rest) == 0 && sink->pile_count > 0) {
        run_note_damage(&sink->run, "the JSON is cut short; its whole entries were read");
        return false;
    }
    struct lines before = {{sink->input->text, NF_MIN(walk->rest.at + 1, walk->rest.end)}, 0};
    for (struct span line; next_line(&before, &line);)
        sink->lines.number = before.number;
    return sink_fail(sink, "this is not valid JSON (%s); export the results again",
                     span_size(walk->rest) ? why : "it is cut short");
}

static bool take_value(struct walk *walk, json_object **value)
{
    json_tokener_reset(walk->tokener);
    *value = json_tokener_parse_ex(walk->tokener, walk->rest.at,
                                   (int)NF_MIN(span_size(walk->rest), MAX_ELEMENT));
    enum json_tokener_error status = json_tokener_get_error(walk->tokener);
    walk->rest.at += json_tokener_get_parse_end(walk->tokener);
    return status == json_tokener_success ||
           stop(walk, status == json_tokener_continue ? "an entry passes the limit of 128 MiB"
                                                      : json_tokener_error_desc(status));
}

static const char *text_of(json_object *object, const char *key, char *out, size_t size)
{
    json_object *value = json_object_object_get(object, key);
    span_copy(span_of(value ? json_object_get_string(value) : ""), out, size);
    return out;
}

static double as_number(json_object *value)
{
    double number = NAN;
    if (json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int))
        number = json_object_get_double(value);
    else if (json_object_is_type(value, json_type_string) &&
             parse_number(span_of(json_object_get_string(value)), &(char){'.'}, &number) != NUMBER)
        number = NAN;
    return fabs(number) < 1e90 ? number : NAN;
}

static bool is_set(json_object *object, const char *key)
{
    return json_object_get_boolean(json_object_object_get(object, key));
}

/* Older versions mark an aggregate only by a suffix, which a benchmark's own name can have too. */
static const char *cut_aggregate(const struct walk *walk, json_object *entry, char *name)
{
    char type[16], *suffix = strrchr(name, '_');
    if (!suffix || strcmp(text_of(entry, "run_type", type, sizeof type), "iteration") == 0)
        return NULL;
    struct span word = span_of(suffix + 1);
    *suffix = '\0';
    if (type[0] || span_is_any(word, "BigO,RMS") ||
        (span_is_any(word, "mean,median,stddev,cv") && strcmp(name, walk->previous) == 0))
        return suffix + 1;
    *suffix = '_';
    return NULL;
}

static void add_benchmark(struct walk *walk, json_object *entry)
{
    char name[2 * NF_NAME_SIZE], aggregate[32], unit[16], message[256];
    text_of(entry, "aggregate_name", aggregate, sizeof aggregate);
    if (!text_of(entry, "run_name", name, sizeof name)[0])
        text_of(entry, "name", name, sizeof name);
    double ns = nanoseconds_in(span_of(text_of(entry, "time_unit", unit, sizeof unit)));
    struct gbench_row row = {
        .run = walk->run,
        .name = name,
        .aggregate = aggregate[0] ? aggregate : cut_aggregate(walk, entry, name),
        .skipped = is_set(entry, "skipped"),
        .real_ns = scaled(as_number(json_object_object_get(entry, "real_time")), ns),
        .cpu_ns = scaled(as_number(json_object_object_get(entry, "cpu_time")), ns),
        .iterations = as_number(json_object_object_get(entry, "iterations")),
    };
    nf_format(walk->previous, sizeof walk->previous, "%s", name);
    if (row.skipped || is_set(entry, "error_occurred"))
        row.error =
            text_of(entry, row.skipped ? "skip_message" : "error_message", message, sizeof message);
    if (!name[0] || (ns == 0 && !row.error && !row.aggregate))
        sink_fail(walk->sink,
                  "the benchmark '%.60s' has no name or no known time_unit; export it again", name);
    else
        gbench_add(walk->sink, &row);
}

static size_t length_of(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static void add_command(struct walk *walk, json_object *entry)
{
    struct sink *sink = walk->sink;
    char command[NF_NAME_SIZE - 16], name[NF_NAME_SIZE];
    json_object *times = json_object_object_get(entry, "times"),
                *codes = json_object_object_get(entry, "exit_codes");
    nf_format(name, sizeof name, "%s", text_of(entry, "command", command, sizeof command));
    if (!name[0] || length_of(times) == 0) {
        sink_fail(sink,
                  "a result has no command or no times, so this is not hyperfine's --export-json");
        return;
    }
    /* One command given twice is how people test their noise. */
    if (sink_find(sink, walk->run, name))
        nf_append(name, sizeof name, " (%zu)", sink->pile_count + 1);
    struct pile *pile = sink_pile(sink, walk->run, name);
    struct nf_column *column = pile ? sink_column(sink, pile, "time", "ns") : NULL;
    size_t failures = 0;
    for (size_t i = 0; column && i < length_of(times) && sink_add_row(sink, pile); i++) {
        double ns = scaled(as_number(json_object_array_get_idx(times, i)), 1e9);
        sink_put(pile, column, ns);
        sink->holes += isnan(ns) != 0;
        failures += i < length_of(codes) && as_number(json_object_array_get_idx(codes, i)) != 0;
    }
    if (failures > 0) {
        column->state = NF_COLUMN_SUSPECT;
        nf_format(column->note, sizeof column->note,
                  "%zu of %zu runs failed: their exit code was not 0", failures, length_of(times));
        sink_notice(sink, "%s: %s", name, column->note);
    }
    sink->run.tool = NF_HYPERFINE;
    sink->run.sampling = NF_SAMPLES_ARE_PROCESSES;
}

static bool walk_array(struct walk *walk, void (*add)(struct walk *walk, json_object *entry))
{
    while (!take_mark(walk, ']')) {
        json_object *entry;
        if (!take_value(walk, &entry))
            return false;
        add(walk, entry);
        json_object_put(entry);
        input_release(walk->sink->input, walk->rest.at);
        take_mark(walk, ',');
        if (walk->sink->failed)
            return false;
    }
    return true;
}

static bool walk_member(struct walk *walk, const char *key)
{
    if (strcmp(key, "benchmarks") == 0 && take_mark(walk, '[')) {
        walk->is_gbench = true;
        return walk_array(walk, add_benchmark);
    }
    if (strcmp(key, "results") == 0 && take_mark(walk, '['))
        return walk_array(walk, add_command);
    json_object *value;
    char text[128];
    if (!take_value(walk, &value))
        return false;
    if (strcmp(key, "context") == 0) {
        run_take_field(&walk->sink->run, "date", text_of(value, "date", text, sizeof text));
        run_take_field(&walk->sink->run, "host", text_of(value, "host_name", text, sizeof text));
    }
    json_object_put(value);
    return true;
}

static bool walk_object(struct walk *walk)
{
    while (!take_mark(walk, '}')) {
        json_object *key;
        if (!take_value(walk, &key))
            return false;
        bool going = json_object_is_type(key, json_type_string) && take_mark(walk, ':')
                         ? walk_member(walk, json_object_get_string(key))
                         : stop(walk, "a quoted name and a colon were expected");
        json_object_put(key);
        if (!going)
            return false;
        take_mark(walk, ',');
    }
    return true;
}

bool import_json(struct sink *sink)
{
    struct walk walk = {.sink = sink, .rest = sink->lines.rest};
    /* With 2>&1, the tool's preamble comes first. */
    struct span head = {walk.rest.at, walk.rest.at + NF_MIN(span_size(walk.rest), MAX_LINE)};
    const char *brace = span_find(head, "\n{");
    bool opened = take_mark(&walk, '{');
    if (!opened && brace && (span_find(head, "\"context\"") || span_find(head, "\"results\""))) {
        walk.rest.at = brace + 2;
        opened = true;
    }
    if (!opened)
        return take_mark(&walk, '[') &&
               !sink_fail(sink, "a JSON array is not what Google Benchmark or hyperfine writes; "
                                "give its numbers as CSV");
    walk.tokener = json_tokener_new();
    for (size_t document = 1; walk_object(&walk) && take_mark(&walk, '{'); document++)
        nf_format(walk.run, sizeof walk.run, "%zu", document);
    json_tokener_free(walk.tokener);
    if (sink->pile_count == 0)
        sink_fail(
            sink,
            "this JSON has no \"benchmarks\" of Google Benchmark and no \"results\" of hyperfine");
    if (walk.is_gbench)
        gbench_finish(sink);
    return true;
}
