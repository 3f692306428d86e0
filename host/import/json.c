/* The JSON of Google Benchmark and of hyperfine. */
#include "host/import/importer.h"

#include <stdlib.h>

#define MAX_JSON (1 << 29) /* bytes; its tree takes some ten times as much */

const char *text_of(json_object *object, const char *key)
{
    json_object *value = json_object_object_get(object, key);
    return value ? json_object_get_string(value) : "";
}

size_t length_of(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static double number_at(json_object *array, size_t place)
{
    const char *text = json_object_get_string(json_object_array_get_idx(array, place));
    return number_in(text ? text : "", '.').value;
}

static void read_command(struct importer *importer, size_t run, json_object *entry)
{
    char command[NF_NAME_SIZE - 16], key[24];
    json_object *times = json_object_object_get(entry, "times"),
                *codes = json_object_object_get(entry, "exit_codes");
    copy_text(command, sizeof command, text_of(entry, "command"));
    if (!command[0] || length_of(times) == 0)
        import_fail(importer, "a result has no command or no times, so this is not hyperfine's "
                              "--export-json");
    /* One command given twice is how people test their noise. */
    nf_format(key, sizeof key, "%zu", importer->draft_count);
    struct draft *draft = find_draft(importer, run, key);
    if (!draft)
        return;
    name_draft(importer, draft, command, NULL);
    struct nf_column *column = put_value(importer, draft, "time", "ns", NO_NUMBER, NAN);
    size_t failures = 0;
    for (size_t i = 0; i < length_of(times); i++) {
        struct number time = scaled((struct number){.value = number_at(times, i)}, 1e9);
        failures += i < length_of(codes) && number_at(codes, i) != 0;
        if (isnan(time.value))
            import_damage(importer, "a time that is NaN, infinite or not counted was left out");
        else
            add_row(importer, draft, &time);
    }
    column->chosen = true;
    if (failures > 0) {
        column->state = NF_COLUMN_SUSPECT;
        nf_format(column->note, sizeof column->note,
                  "%zu of %zu runs failed: their exit code was not 0", failures, length_of(times));
        import_notice(importer, "%s: %s", draft->series.name, column->note);
    }
}

static void read_document(struct importer *importer, json_object *document)
{
    json_object *commands = json_object_object_get(document, "results");
    if (json_object_object_get(document, "benchmarks")) {
        read_gbench(importer, document, 0);
    } else if (length_of(commands) > 0) {
        char name[24];
        nf_format(name, sizeof name, "%zu", importer->results->run_count);
        size_t run = find_run(importer, name);
        importer->results->runs[run].tool = NF_HYPERFINE;
        importer->results->runs[run].sampling = NF_SAMPLES_ARE_PROCESSES;
        for (size_t i = 0; i < length_of(commands); i++)
            read_command(importer, run, json_object_array_get_idx(commands, i));
    } else {
        import_fail(importer, "this JSON has no \"benchmarks\" of Google Benchmark and no "
                              "\"results\" of hyperfine; give its numbers as CSV");
    }
}

/* printf writes inf and -nan, which json-c knows only as NaN. */
static void respell_non_finite(char *at)
{
    for (bool quoted = false; *at; at++) {
        if (quoted && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && *at == '-' && (nf_lower(at[1]) == 'n' || nf_lower(at[1]) == 'i'))
            *at = ' ';
        else if (!quoted && strncasecmp(at, "inf", 3) == 0 && nf_lower(at[3]) != 'i')
            at = (char *)mempcpy(at, "NaN", 3) - 1;
    }
}

/* Returns what follows the document. */
static char *parse_document(struct importer *importer, const char *text, char *at)
{
    json_tokener *tokener = json_tokener_new();
    json_object *document = json_tokener_parse_ex(tokener, at, (int)strlen(at));
    enum json_tokener_error status = json_tokener_get_error(tokener);
    char *end = at + json_tokener_get_parse_end(tokener), *last = strrchr(at, '}');
    json_tokener_free(tokener);
    /* A benchmark that crashes leaves the array open. */
    if (status == json_tokener_continue && last) {
        memcpy(last, "}]}", 4);
        document = json_tokener_parse(at);
        import_damage(importer, "the JSON is cut short; its whole entries were read");
        *end = '\0';
    }
    if (document) {
        read_document(importer, document);
    } else {
        for (importer->position.line = 1; text < end; text++)
            importer->position.line += *text == '\n';
        import_fail(importer, "this is not valid JSON (%s); export the results again",
                    status == json_tokener_continue ? "it is cut short"
                                                    : json_tokener_error_desc(status));
    }
    json_object_put(document);
    return end;
}

bool import_json(struct importer *importer, const char *head)
{
    const char *start = head + strspn(head, " \t\r\n");
    /* With 2>&1, the tool's preamble comes first. */
    if (*start != '{' && (strstr(head, "\"context\"") || strstr(head, "\"results\"")))
        start = strstr(head, "\n{");
    if (!start || (*start != '{' && *start != '\n'))
        return false;
    size_t size = (size_t)(importer->input->end - importer->input->text);
    if (size > MAX_JSON)
        return !import_fail(importer, "it is larger than the limit of 512 MiB for JSON; split it");
    char *text = memcpy(xcalloc(size + 3, 1), importer->input->text, size);
    char *at = text + (start - head);
    respell_non_finite(at);
    /* Outputs may be joined end to end, with any text between. */
    while (!importer->failed && (at = strchr(at, '{')))
        at = parse_document(importer, text, at);
    free(text);
    return true;
}
