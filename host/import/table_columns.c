/* What each column of a table is for, by its name and by its first cells. */
#include "host/import/table.h"

#define DATE "^[0-9]{4}[-/][0-9]|^[0-9]{1,2}[-/. ][^ ]+[-/. ][0-9]{4}|[0-9]:[0-9]{2}:[0-9]"

struct profile {
    size_t words, numbers, dates, sentences, distinct, rises;
    bool counts_rows; /* it goes up by one from 0 or 1, and may start again */
    bool is_swept;    /* as by a harness's loops */
    double least, most;
    char mark;
};

/* Values in equal blocks, which come round in one order. Measurements never do. A full
 * window may be all one block, but a rare event's count stays at 0 as well. */
static bool is_sweep(const double *values, size_t count, size_t distinct, bool is_all)
{
    size_t block = 1;
    while (block < count && values[block] == values[0])
        block++;
    for (size_t i = 0; i < count; i++)
        if (values[i] != values[i / block % distinct * block])
            return false;
    return 2 * distinct <= count &&
           (is_all ? distinct > 1 && count % block == 0 : distinct > 1 || values[0] != 0);
}

static struct profile take_profile(struct cells *cells, char *const *rows, size_t count,
                                   struct shape *shape, size_t place)
{
    struct profile profile = {.counts_rows = true, .least = NAN, .most = NAN};
    json_object *seen = json_object_new_object();
    double first = NAN, previous = NAN, values[WINDOW];
    for (size_t i = 0; i < count; i++) {
        split_cells(rows[i], shape->separator, cells);
        const char *cell = cell_at(cells, place);
        enum number_kind kind = parse_number(cell, &profile.mark, &NO_NUMBER);
        bool is_word = kind_of(cell) == NOT_A_NUMBER;
        if (kind == NO_VALUE || is_total(cell_at(cells, 0)) || (is_word && cells->count == 1))
            continue;
        json_object_object_add(seen, cell, NULL);
        profile.words += is_word;
        profile.numbers += !is_word;
        profile.sentences += strchr(cell, ' ') != strrchr(cell, ' ');
        profile.dates += is_word && has_match(cell, DATE, NULL);
        shape->headings[place].has_whole |= kind == NUMBER;
        double value = number_in(cell, mark_in(cell, shape->separator)).value;
        first = isnan(first) ? value : first;
        profile.rises += value > previous;
        profile.least = fmin(profile.least, value);
        profile.most = fmax(profile.most, value);
        profile.counts_rows &= value == first || value == previous + 1;
        previous = values[profile.words + profile.numbers - 1] = value;
    }
    profile.distinct = (size_t)json_object_object_length(seen);
    profile.counts_rows &= profile.distinct > 2 && (first == 0 || first == 1);
    profile.is_swept = profile.numbers > 2 && !profile.words &&
                       is_sweep(values, profile.numbers, profile.distinct, count < WINDOW / 2);
    json_object_put(seen);
    return profile;
}

/* When in doubt, text makes series: too many of those show at once, and pooled rows do not. */
static enum column_use use_of(const char *name, const struct profile *profile, bool is_export)
{
    enum column_use use = use_named(name);
    /* An id that never repeats numbers the rows. */
    if (use == USE_RUN && !nf_same_word(name, "run") &&
        2 * profile->distinct > profile->words + profile->numbers)
        return USE_INDEX;
    /* Nobody sweeps a narrow range in no order: that was counted. */
    if (use == USE_PARAMETER && !profile->words && !profile->is_swept &&
        profile->rises >= profile->distinct / 4 && profile->rises + 1 != profile->distinct &&
        profile->distinct > 2 && profile->most < 1.25 * profile->least)
        return USE_VALUE;
    if (use > USE_TALLY || 2 * profile->dates > profile->words + profile->numbers)
        return use > USE_TALLY ? use : USE_DATE;
    if (profile->words <= profile->numbers && is_export && *name)
        return USE_VALUE;
    if (profile->words <= profile->numbers)
        return profile->counts_rows && !is_known_heading(name) ? USE_INDEX : use;
    bool is_free = profile->distinct >= profile->words &&
                   (use == USE_INDEX || (use == USE_VALUE && profile->sentences > 0));
    return is_free || use == USE_TIMESTAMP ? USE_NONE : USE_PARAMETER;
}

static size_t first_with(const struct shape *shape, enum column_use use, size_t from)
{
    while (from < shape->count && shape->headings[from].use != use)
        from++;
    return from < shape->count ? from : MAX_CELLS;
}

/* In "count,time" the count is of the things timed, and in "time,frequency" that may be a clock. */
static enum column_use use_of_tally(const struct shape *shape, const struct profile *profiles,
                                    size_t place)
{
    size_t value = first_with(shape, USE_VALUE, 0);
    bool is_frequency = nf_glob_match("freq*", shape->headings[place].name);
    bool is_pair = first_with(shape, USE_VALUE, value + 1) == MAX_CELLS &&
                   first_with(shape, USE_TALLY, 0) == place;
    bool follows = value < place && profiles[place].distinct > 1 &&
                   (!is_frequency || profiles[value].rises + 1 == profiles[value].numbers);
    /* With no header, the names are the user's word. */
    if (is_pair &&
        (follows || !*shape->header || is_one_of(shape->headings[value].name, "value,bin,bucket")))
        return USE_TALLY;
    return is_frequency ? USE_VALUE : USE_PARAMETER;
}

static bool has_other_measurement(const struct shape *shape, const struct profile *profiles)
{
    for (size_t i = 0; (i = first_with(shape, USE_VALUE, i)) < MAX_CELLS; i++)
        if (!profiles[i].is_swept || is_known_heading(shape->headings[i].name))
            return true;
    return false;
}

/* Some uses depend on what the other columns are. */
static enum column_use use_among(const struct shape *shape, const struct profile *profiles,
                                 size_t place)
{
    enum column_use use = shape->headings[place].use;
    bool is_variant = nf_same_word(shape->headings[place].name, "variant");
    if (use == USE_NAME || (is_variant && first_with(shape, USE_NAME, 0) == MAX_CELLS))
        return first_with(shape, USE_SERIES, 0) == MAX_CELLS ? USE_SERIES : USE_PARAMETER;
    if (use == USE_TIMESTAMP)
        return first_with(shape, USE_START, 0) == MAX_CELLS ? USE_START : USE_NONE;
    if (use == USE_VALUE && profiles[place].is_swept &&
        !is_known_heading(shape->headings[place].name) && has_other_measurement(shape, profiles))
        return USE_PARAMETER;
    /* In "108500: 4000" the second is a count, unless it is named as a measurement. */
    if (shape->separator == ':' && place == 1 && shape->headings[0].use == USE_VALUE &&
        (use != USE_VALUE || !is_known_heading(shape->headings[1].name)))
        return USE_TALLY;
    return use == USE_TALLY   ? use_of_tally(shape, profiles, place)
           : use == USE_INDEX ? USE_NONE
                              : use;
}

/* A column of units, or --unit, is for the columns that are named as times; else for those whose
 * names say nothing; else for all. */
static unsigned claim_to_unit(const struct heading *heading)
{
    struct nf_column column = nf_column_make(heading->name, "", NF_ROLE_UNKNOWN);
    column_infer_role(&column);
    if (column.role == NF_ROLE_TIME || column.role == NF_ROLE_CPU_TIME ||
        column.role == NF_ROLE_OTHER_CLOCK)
        return 2;
    return column.role == NF_ROLE_UNKNOWN;
}

static void describe_values(struct shape *shape, const struct profile *profiles, const char *unit)
{
    size_t varying = 0, best = 0;
    for (size_t i = 0; (i = first_with(shape, USE_VALUE, i)) < MAX_CELLS; i++) {
        varying += profiles[i].distinct > 1;
        best = NF_MAX(best, claim_to_unit(&shape->headings[i]));
    }
    for (size_t i = 0; (i = first_with(shape, USE_VALUE, i)) < MAX_CELLS; i++) {
        struct heading *heading = &shape->headings[i];
        const struct profile *profile = &profiles[i];
        bool is_clock = claim_to_unit(heading) == 2 && profile->rises > 7 &&
                        profile->rises + 1 == profile->numbers;
        heading->is_setting =
            profile->distinct > 1 ? is_clock && varying > 1 : profile->numbers > 2 && varying;
        heading->takes_unit = claim_to_unit(heading) == best;
        unit_in_name(heading->name, heading->unit);
        if (unit && heading->takes_unit && !*heading->unit)
            copy_text(heading->unit, sizeof heading->unit, unit);
        heading->ns = nanoseconds_in(heading->unit);
    }
}

static bool may_group_rows(const struct heading *heading, const struct profile *profile,
                           size_t count)
{
    bool is_open = heading->use == USE_NONE
                       ? strcmp(heading->name, "_") != 0
                       : heading->use == USE_VALUE && !is_known_heading(heading->name);
    return is_open && 3 * profile->distinct <= profile->words + profile->numbers &&
           profile->distinct > (count < WINDOW / 2);
}

bool assign_uses(struct importer *importer, char *const *rows, size_t count, struct shape *shape)
{
    struct profile profiles[MAX_CELLS];
    size_t own_names = 0, spare = MAX_CELLS;
    for (size_t i = 0; i < shape->count; i++)
        own_names += is_one_of(shape->headings[i].name, "series,round,sample,start,flags");
    for (size_t i = 0; i < shape->count; i++) {
        char *name = shape->headings[i].name;
        profiles[i] = take_profile(&importer->cells, rows, count, shape, i);
        profiles[i].is_swept &= own_names != 5;
        enum column_use use = shape->headings[i].use = use_of(name, &profiles[i], own_names == 5);
        spare = use <= USE_TALLY && use_named(name) != USE_INDEX &&
                        profiles[i].numbers > profiles[i].words
                    ? i
                    : spare;
        if (!shape->mark && (use == USE_VALUE || use == USE_START))
            shape->mark = profiles[i].mark;
        for (char *at = name;
             *at && is_one_of(name, "tsc,cycles,ref-cycles,instructions,time,variant"); at++)
            *at = nf_lower(*at);
        for (size_t earlier = 0; use != USE_NONE && use != USE_INDEX && earlier < i; earlier++)
            if (nf_same_word(name, shape->headings[earlier].name))
                return import_fail(importer, "two columns are named '%s'; rename one", name);
    }
    /* With no other measurement, a size or a count is it. */
    if (first_with(shape, USE_VALUE, 0) == MAX_CELLS && spare < MAX_CELLS)
        shape->headings[spare].use = USE_VALUE;
    else if (first_with(shape, USE_VALUE, 0) == MAX_CELLS && own_names != 5)
        return import_fail(importer, "no column holds numbers to measure; check the separator");
    for (size_t i = 0; i < shape->count; i++) {
        struct heading *heading = &shape->headings[i];
        heading->use = use_among(shape, profiles, i);
        if (heading->use == USE_RUN || heading->use == USE_SERIES || heading->use == USE_PARAMETER)
            shape->keys[shape->key_count++] = i;
        if (heading->use == USE_VALUE)
            shape->values[shape->value_count++] = i;
        if (may_group_rows(heading, &profiles[i], count) &&
            (heading->use == USE_NONE ||
             first_with(shape, USE_VALUE, first_with(shape, USE_VALUE, 0) + 1) < MAX_CELLS))
            shape->grouping = heading->name;
        if (heading->use == USE_NONE && heading->name[0])
            import_notice(importer, "the column '%s' holds no measurements, and is left out",
                          heading->name);
    }
    for (enum column_use use = 0; use < USE_COUNT; use++)
        shape->place_of[use] = first_with(shape, use, 0);
    /* An export has scaled its values already, and says to what. */
    if (own_names != 5 || shape->place_of[USE_ABOUT] == MAX_CELLS)
        describe_values(shape, profiles, importer->options->unit);
    return true;
}
