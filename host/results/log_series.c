#include "host/results/log_series.h"

#include <stdlib.h>
#include <string.h>

uint64_t field_count(const struct nf_record *record, const char *key)
{
    char text[32];
    nf_record_field(record, key, text, sizeof text);
    return strtoull(text, NULL, 0);
}

static double field_real(const struct nf_record *record, const char *key)
{
    char text[32];
    double value = nf_record_field(record, key, text, sizeof text) ? strtod(text, NULL) : NAN;
    return isfinite(value) ? value : NAN;
}

size_t field_choice(const struct nf_record *record, const char *key, const char *const *names,
                    size_t count)
{
    char text[32];
    nf_record_field(record, key, text, sizeof text);
    while (--count > 0 && strcmp(text, names[count]) != 0)
        ;
    return count;
}

void fields_to_facts(const struct nf_record *record, size_t skipped, struct nf_facts *facts)
{
    char key[NF_FIELD_KEY_SIZE], value[512];
    for (size_t at = 0, i = 0; nf_record_next_field(record, &at, key, value, sizeof value); i++)
        if (i >= skipped)
            nf_fact_set(facts, key, "%s", value);
}

static bool gather_column(struct gathering *gathering, struct nf_series *series,
                          const struct nf_record *record)
{
    uint64_t index = field_count(record, "c");
    if (index >= NF_MAX_COLUMNS)
        return false;
    while (series->column_count <= index)
        series_add_column(series, "", "");
    struct nf_column *column = &series->columns[index];
    nf_record_field(record, "name", column->name, sizeof column->name);
    nf_record_field(record, "unit", column->unit, sizeof column->unit);
    nf_record_field(record, "note", column->note, sizeof column->note);
    column->state =
        field_choice(record, "state", nf_column_state_names, ARRAY_LEN(nf_column_state_names));
    column->step = fmax(field_real(record, "step"), 0);
    column->empty = field_real(record, "empty");
    column->summary = (struct nf_summary){
        field_count(record, "count"), field_real(record, "min"),     field_real(record, "median"),
        field_real(record, "p99"),    field_real(record, "p999"),    field_real(record, "max"),
        field_real(record, "floor"),  field_real(record, "between"),
    };
    gathering->slot_of[index] = field_count(record, "slot");
    return true;
}

static struct nf_round read_round(const struct nf_record *record)
{
    struct nf_round round = {
        .index = (uint32_t)field_count(record, "r"),
        .layout = {(uint32_t)field_count(record, "layout"), field_count(record, "stack"),
                   field_count(record, "heap"), field_count(record, "code"),
                   field_count(record, "pages")},
        .evidence = {.khz = (uint32_t)field_count(record, "khz"),
                     .celsius = (uint32_t)field_count(record, "celsius"),
                     .pinned = field_count(record, "pinned")},
        .checksum = field_count(record, "checksum"),
        .first_call_differs = field_count(record, "first-differs"),
    };
    nf_record_field(record, "throttle", round.evidence.throttle, sizeof round.evidence.throttle);
    nf_record_field(record, "spoiled", round.evidence.spoiled, sizeof round.evidence.spoiled);
    return round;
}

static void append_rows(struct gathering *gathering, struct nf_series *series,
                        const struct nf_rows *rows)
{
    size_t first = series->sample_count, count = first + rows->count;
    series->start = grow_array(series->start, first, count, sizeof *series->start);
    series->flags = grow_array(series->flags, first, count, sizeof *series->flags);
    for (size_t i = 0; i < rows->count; i++) {
        series->start[first + i] = (double)rows->words[i * rows->width + NF_ROW_START];
        series->flags[first + i] = (uint8_t)rows->words[i * rows->width + NF_ROW_FLAGS];
    }
    gathering->slot_count = rows->width - NF_ROW_VALUES;
    for (size_t slot = 0; slot < gathering->slot_count; slot++) {
        double *values = grow_array(gathering->slots[slot], first, count, sizeof *values);
        for (size_t i = 0; i < rows->count; i++)
            values[first + i] = (double)rows->words[i * rows->width + NF_ROW_VALUES + slot];
        gathering->slots[slot] = values;
    }
    series->sample_count = count;
}

static bool gather_samples(struct gathering *gathering, struct nf_series *series,
                           const struct nf_record *record)
{
    static uint64_t words[NF_MAX_BLOCK * NF_MAX_WIDTH];
    struct nf_rows rows = {.words = words};
    const char *data = memmem(record->body, record->body_size, " data=", 6);
    if (!data)
        return false;
    struct nf_record head = *record;
    head.body_size = (size_t)(data - record->body);
    if (!nf_unpack(data + 6, record->body_size - head.body_size - 6, &rows) ||
        (series->sample_count > 0 && rows.width != NF_ROW_VALUES + gathering->slot_count))
        return false;

    uint32_t index = (uint32_t)field_count(&head, "r");
    if (series->round_count == 0 || series->rounds[series->round_count - 1].index != index) {
        struct nf_round *round = series_add_round(series);
        /* A round whose own record was lost gets a layout that no other has. */
        *round = gathering->announced.index == index && gathering->announced.layout.code
                     ? gathering->announced
                     : (struct nf_round){.index = index, .layout.index = ~index};
        round->first = series->sample_count;
    }
    series->rounds[series->round_count - 1].count += rows.count;
    gathering->written = NF_MAX(gathering->written, field_count(&head, "at") + rows.count);
    append_rows(gathering, series, &rows);
    return true;
}

bool gather_record(struct gathering *gathering, struct nf_series *series,
                   const struct nf_record *record)
{
    if (strcmp(record->type, "samples") == 0)
        return gather_samples(gathering, series, record);
    if (strcmp(record->type, "column") == 0)
        return gather_column(gathering, series, record);
    if (strcmp(record->type, "round") == 0) {
        gathering->announced = read_round(record);
    } else if (strcmp(record->type, "about") == 0) {
        fields_to_facts(record, 1, &series->facts);
    } else if (strcmp(record->type, "series") == 0) {
        nf_record_field(record, "name", series->name, sizeof series->name);
        series->status =
            field_choice(record, "status", nf_status_names, ARRAY_LEN(nf_status_names));
        gathering->written = NF_MAX(gathering->written, field_count(record, "samples"));
    }
    return true;
}

void gather_finish(struct gathering *gathering, struct nf_series *series, bool keep_summaries)
{
    size_t named = 0;
    for (size_t i = 0; i < series->column_count; i++) {
        struct nf_column column = series->columns[i];
        size_t slot = gathering->slot_of[i];
        if (!column.name[0])
            continue;
        if (column.state != NF_COLUMN_UNAVAILABLE && slot < gathering->slot_count) {
            column.values = gathering->slots[slot];
            gathering->slots[slot] = NULL;
        }
        if (column.values && !keep_summaries)
            column.summary = NF_UNKNOWN_SUMMARY;
        series->columns[named++] = column;
    }
    series->column_count = named;
    for (size_t slot = 0; slot < gathering->slot_count; slot++) {
        char name[32];
        nf_format(name, sizeof name, "column-%zu", slot + 1);
        if (gathering->slots[slot])
            series_add_column(series, name, "")->values = gathering->slots[slot];
    }
    nf_mark_spoiled(series);
}
