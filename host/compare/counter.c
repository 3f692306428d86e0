/* Choosing the counter that both sides can be compared in. */
#include "host/compare/steps.h"
#include <ctype.h>
#include <string.h>

const struct nf_column *side_column(const struct side *side)
{
    return nf_find_column(pool_series(side->pool), side->column);
}

/* A median survives a few spoiled rounds. */
static const char *spoiled_throughout(const struct nf_series *series)
{
    size_t spoiled = 0;
    for (size_t i = 0; i < series->round_count; i++) {
        const char *why = series->rounds[i].evidence.spoiled;
        if (*why && ++spoiled * 10 > series->round_count)
            return why;
    }
    return NULL;
}

/* Why a column that every run has cannot be trusted; NULL if it can. */
static const char *distrust(const struct pool *pool, const char *name)
{
    for (size_t i = 0; i < pool->count; i++) {
        const struct nf_series *series = pool->members[i].series;
        const struct nf_column *column = nf_find_column(series, name);
        if (column->state != NF_COLUMN_OK)
            return *column->note ? column->note : "it failed a check";
        if (column->summary.min == 0 && column->summary.max == 0)
            return "it is dead, and reads zero throughout";
        if (strcmp(name, "tsc") != 0 && spoiled_throughout(series))
            return spoiled_throughout(series);
    }
    return NULL;
}

/* NULL unless every run has the column, in one unit. */
static const char *unit_of(const struct pool *pool, const char *name)
{
    const char *unit = NULL;
    for (size_t i = 0; i < pool->count; i++) {
        const struct nf_column *column = nf_find_column(pool->members[i].series, name);
        if (!column || (unit && strcmp(unit, column->unit) != 0))
            return NULL;
        unit = column->unit;
    }
    return unit;
}

/* A plain column has no unit, but one called cycles can hardly hold anything else. */
static const char *implied_unit(const struct pool *pool, const char *name)
{
    const char *unit = unit_of(pool, name);
    if (!unit || *unit)
        return unit;
    if (strcmp(name, "tsc") == 0 || strcmp(name, "ticks") == 0)
        return "ticks";
    return strcmp(name, "cycles") == 0 || strcmp(name, "instructions") == 0 ? name : unit;
}

/* The unit in which two columns can be compared, or NULL. */
static const char *shared_unit(const struct side *sides, const char *in_a, const char *in_b)
{
    const char *a = implied_unit(sides[A].pool, in_a), *b = implied_unit(sides[B].pool, in_b);
    return a && b && strcmp(a, b) == 0 ? a : NULL;
}

/* True for headers such as time_ms, which are not to be paired with another. */
static bool names_a_unit(const char *name)
{
    static const char *const units[] = {
        "s",      "sec",          "secs",   "seconds",     "ms",           "msec",
        "millis", "milliseconds", "us",     "usec",        "ns",           "nsec",
        "nanos",  "tsc",          "ticks",  "micros",      "microseconds", "nanoseconds",
        "tick",   "cycle",        "cycles", "instructions"};
    while (*name) {
        size_t length = 0;
        while (isalpha((unsigned char)name[length]))
            length++;
        for (size_t i = 0; i < ARRAY_LEN(units); i++)
            if (strlen(units[i]) == length && strncasecmp(name, units[i], length) == 0)
                return true;
        name += length ? length : 1;
    }
    return false;
}

/* Takes the columns if they share a unit and, unless it is the last resort, can be trusted. */
static bool take(struct comparison *comparison, const char *in_a, const char *in_b,
                 bool last_resort)
{
    const char *unit = shared_unit(comparison->sides, in_a, in_b);
    if (!unit)
        return false;
    const char *names[SIDES] = {in_a, in_b};
    for (int i = A; i < SIDES; i++) {
        const char *why = distrust(comparison->sides[i].pool, names[i]);
        if (why)
            notes_add(&comparison->notes, "%s in %c is not trusted: %s.", names[i], 'A' + i, why);
        if (why && !last_resort)
            return false;
        comparison->barred |= why != NULL;
        comparison->sides[i].column = names[i];
    }
    comparison->unit = unit;
    return true;
}

static const struct nf_column *leading_column(const struct side *side)
{
    const struct nf_series *series = pool_series(side->pool);
    const struct nf_column *column = nf_main_column(series);
    return column || series->column_count == 0 ? column : &series->columns[0];
}

static bool take_best(struct comparison *comparison, const struct nf_column *a,
                      const struct nf_column *b)
{
    const char *const preferred[] = {"cycles", "tsc", "time", a->name, b->name};
    for (int last_resort = 0; last_resort < 2; last_resort++)
        for (size_t i = 0; i < ARRAY_LEN(preferred); i++)
            if (take(comparison, preferred[i], preferred[i], last_resort))
                return true;

    /* Columns of different names: both have one unit, or both are alone and name none. */
    const char *unit = shared_unit(comparison->sides, a->name, b->name);
    bool sole = pool_series(comparison->sides[A].pool)->column_count == 1 &&
                pool_series(comparison->sides[B].pool)->column_count == 1;
    if (!unit || strcmp(unit, "events") == 0 ||
        (!*unit && (!sole || names_a_unit(a->name) || names_a_unit(b->name))))
        return false;
    notes_add(&comparison->notes, "A's column %s is compared with B's column %s.", a->name,
              b->name);
    return take(comparison, a->name, b->name, true);
}

bool choose_counter(struct comparison *comparison, const char *wanted, struct nf_error *error)
{
    struct side *sides = comparison->sides;
    const struct nf_column *a = leading_column(&sides[A]), *b = leading_column(&sides[B]);
    if (!a || !b)
        return nf_fail(error, "%c has no values", a ? 'B' : 'A');
    for (int i = A; i < SIDES; i++) {
        const struct nf_column *column = i == A ? a : b;
        if (column->state == NF_COLUMN_UNAVAILABLE)
            return nf_fail(error, "%s in %c is unavailable: %s", column->name, 'A' + i,
                           column->note);
    }
    if (wanted && !take(comparison, wanted, wanted, true))
        return nf_fail(error, "not every run has %s in one unit; `show` lists the counters",
                       wanted);
    if (!wanted && !take_best(comparison, a, b))
        return nf_fail(error,
                       "no unit in common: A has %s (%s) and B has %s (%s); measure both alike, "
                       "or give plain columns their unit with --unit",
                       a->name, *a->unit ? a->unit : "no unit", b->name,
                       *b->unit ? b->unit : "no unit");

    /* Unprivileged cycle counts leave the kernel out, and so hide the tail. */
    bool tails_in_tsc = strcmp(sides[A].column, "cycles") == 0 &&
                        shared_unit(sides, "tsc", "tsc") && !distrust(sides[A].pool, "tsc") &&
                        !distrust(sides[B].pool, "tsc");
    for (int i = A; i < SIDES; i++)
        sides[i].tail_column = tails_in_tsc ? "tsc" : sides[i].column;
    return true;
}
