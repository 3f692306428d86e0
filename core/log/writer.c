#include "core/log/writer.h"

#include "core/platform.h"
#include "core/record.h"
#include <string.h>

#define VALUE_SIZE 512
#define USUAL_LINE 1600 /* a damaged byte costs the samples of one line */
#define NO_SERIES  SIZE_MAX

static struct {
    struct nf_record record;
    size_t series;
    enum nf_stream stream;
    uint64_t unsaved;
    char body[NF_RECORD_BODY];
} draft;

void nf_log_text(const char *text, size_t size)
{
    platform_write(NF_STREAM_TEXT, text, size);
}

static void begin_record(const char *type, size_t series)
{
    nf_format(draft.record.type, sizeof draft.record.type, "%s", type);
    draft.series = series;
    draft.record.body = draft.body;
    draft.record.body_size =
        series == NO_SERIES ? 0 : nf_format(draft.body, sizeof draft.body, "i=%zu", series);
}

static void end_record(void)
{
    static char line[NF_RECORD_SIZE];
    platform_write(draft.stream, line, nf_record_format(&draft.record, line));
    draft.record.number++;
    draft.unsaved += draft.stream == NF_STREAM_UNSAVED;
}

/* A full record is sent, and goes on in another of its type. */
static void put_text(const char *key, const char *value, size_t length)
{
    size_t *size = &draft.record.body_size;
    if (*size + 3 * (strlen(key) + length + 1) > sizeof draft.body) {
        char type[sizeof draft.record.type];
        memcpy(type, draft.record.type, sizeof type);
        end_record();
        begin_record(type, draft.series);
    }
    if (*size > 0)
        draft.body[(*size)++] = ' ';
    *size += nf_record_escape(key, strlen(key), draft.body + *size);
    draft.body[(*size)++] = '=';
    *size += nf_record_escape(value, length, draft.body + *size);
}

/* An absent field reads as empty, 0 or unknown. */
static void put_word(const char *key, const char *value)
{
    if (value[0])
        put_text(key, value, strlen(value));
}

static void put_count(const char *key, uint64_t value)
{
    char text[24];
    nf_format(text, sizeof text, value >> 40 ? "0x%llx" : "%llu", (unsigned long long)value);
    put_word(key, value ? text : "");
}

static void put_real(const char *key, double value)
{
    char text[32];
    nf_format(text, sizeof text, "%.15g", value);
    put_word(key, isfinite(value) ? text : "");
}

static void log_facts(const char *type, size_t series, const struct nf_facts *facts)
{
    begin_record(type, series);
    for (const char *key = NULL; (key = nf_fact_next(facts, key));)
        put_word(key, nf_fact(facts, key));
    end_record();
}

static void log_long_text(const char *type, const char *text)
{
    if (!text || !text[0])
        return;
    begin_record(type, NO_SERIES);
    for (size_t left = strlen(text), length; left > 0; left -= length, text += length) {
        length = NF_MIN(left, VALUE_SIZE - 1);
        put_text("text", text, length);
    }
    end_record();
}

void nf_log_begin(const struct nf_run *run, uint32_t id)
{
    draft.record = (struct nf_record){.run = id};
    draft.stream = NF_STREAM_RECORD;
    draft.unsaved = 0;
    begin_record("run", NO_SERIES);
    put_word("platform", nf_platform_names[run->platform]);
    put_word("code-hash", nf_fact(&run->facts, "code-hash"));
    put_word("plan-hash", nf_fact(&run->facts, "plan-hash"));
    end_record();
    struct nf_facts facts = run->facts;
    nf_fact_set(&facts, "platform", "%s", nf_platform_names[run->platform]);
    log_facts("facts", NO_SERIES, &facts);
    log_long_text("plan", run->plan);
    log_long_text("registers", run->registers);
}

static void log_column(size_t series, size_t index, size_t slot, const struct nf_column *column)
{
    const struct nf_summary *summary = &column->summary;
    begin_record("column", series);
    put_count("c", index);
    put_word("name", column->name);
    put_word("unit", column->unit);
    put_word("state", column->state == NF_COLUMN_OK ? "" : nf_column_state_names[column->state]);
    put_word("note", column->note);
    if (column->state != NF_COLUMN_UNAVAILABLE) {
        put_count("slot", slot);
        put_real("step", column->step);
        put_real("empty", column->empty);
    }
    if (summary->count > 0) {
        put_count("count", summary->count);
        put_real("min", summary->min);
        put_real("median", summary->median);
        put_real("p99", summary->p99);
        put_real("p999", summary->p999);
        put_real("max", summary->max);
        put_real("floor", summary->floor);
        put_real("between", summary->between);
    }
    end_record();
}

void nf_log_name(size_t index, const struct nf_series *series)
{
    begin_record("series", index);
    put_word("name", series->name);
    put_word("status", nf_status_names[series->status]);
    put_count("samples", series->sample_count);
    end_record();
}

void nf_log_series(size_t index, const struct nf_series *series)
{
    nf_log_name(index, series);
    log_facts("about", index, &series->facts);
    for (size_t i = 0, slot = 0; i < series->column_count; i++) {
        log_column(index, i, slot, &series->columns[i]);
        slot += series->columns[i].state != NF_COLUMN_UNAVAILABLE;
    }
}

static enum nf_stream stream_for(uint64_t reserve)
{
    return platform_log_room() > reserve + NF_RECORD_SIZE ? NF_STREAM_RECORD : NF_STREAM_UNSAVED;
}

void nf_log_next(size_t index, uint32_t round, uint64_t reserve)
{
    draft.stream = stream_for(reserve);
    begin_record("next", index);
    put_count("r", round);
    end_record();
    draft.stream = NF_STREAM_RECORD;
}

static void log_round_header(size_t index, const struct nf_round *round)
{
    begin_record("round", index);
    put_count("r", round->index);
    put_count("layout", round->layout.index);
    put_count("stack", round->layout.stack);
    put_count("heap", round->layout.heap);
    put_count("code", round->layout.code);
    put_count("pages", round->layout.pages);
    put_count("checksum", round->checksum);
    put_count("first-differs", round->first_call_differs);
    put_count("khz", round->evidence.khz);
    put_count("pinned", round->evidence.pinned);
    put_count("celsius", round->evidence.celsius);
    put_word("throttle", round->evidence.throttle);
    put_word("spoiled", round->evidence.spoiled);
    end_record();
}

/* Logs as many of the rows as suit one line, and returns how many would have filled it. */
static size_t log_block(size_t index, const struct nf_round *round, size_t done,
                        struct nf_rows *block)
{
    begin_record("samples", index);
    put_count("r", round->index);
    put_count("at", round->first + done);
    put_text("data", "", 0);
    size_t *size = &draft.record.body_size, packed;
    while (!(packed = nf_pack(block, draft.body + *size, sizeof draft.body - *size)))
        block->count /= 2;
    *size += packed;
    end_record();
    return NF_MIN(NF_MAX(block->count * USUAL_LINE / packed, 1), NF_MAX_BLOCK);
}

void nf_log_round(size_t index, const struct nf_round *round, const struct nf_rows *rows,
                  uint64_t reserve)
{
    static size_t suitable = 128;
    draft.stream = stream_for(reserve);
    log_round_header(index, round);
    for (size_t done = 0; done < rows->count;) {
        /* Equal blocks, since a short last one would be mostly header. */
        size_t left = rows->count - done, blocks = (left + suitable - 1) / suitable;
        struct nf_rows block = {rows->words + done * rows->width, (left + blocks - 1) / blocks,
                                rows->width};
        draft.stream = stream_for(reserve);
        suitable = log_block(index, round, done, &block);
        done += block.count;
    }
    draft.stream = NF_STREAM_RECORD;
}

void nf_log_end(unsigned outcome, bool stopped, uint64_t boots, const char *refusal)
{
    begin_record("end", NO_SERIES);
    put_word("outcome", (char[]){(char)('0' + outcome), '\0'});
    put_count("stopped", stopped);
    put_count("unsaved", draft.unsaved);
    put_count("boots", boots > 1 ? boots : 0);
    put_word("refusal", refusal ? refusal : "");
    end_record();
}
