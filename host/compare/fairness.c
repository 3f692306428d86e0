/* What differs between the sides besides the thing being compared. */
#include "host/compare/steps.h"
#include <math.h>
#include <string.h>

static bool texts_differ(const char *a, const char *b)
{
    return *a && *b && strcmp(a, b) != 0;
}

/* Linux without root cannot read the UUID. Its "os-" id says nothing against an image's. */
static bool ids_are_comparable(const struct nf_run *a, const struct nf_run *b)
{
    return nf_glob_match("os-*", run_field(a, "box-id")) ==
           nf_glob_match("os-*", run_field(b, "box-id"));
}

static bool compare_machines(const struct nf_run *a, const struct nf_run *b, struct notes *unfair)
{
    static const struct {
        const char *key, *what;
        bool other_work;
    } facts[] = {
        {"code-hash", "code", true},
        {"compiler", "compiler", false},
        {"flags", "compiler flags", false},
        {"cpu", "CPU", true},
        {"signature", "CPU signature", true},
        {"microcode", "microcode", false},
        {"box-id", "box", false},
        {"firmware", "firmware", false},
        {"tool", "measuring tool", false},
    };
    bool same_work = true;
    for (size_t i = 0; i < ARRAY_LEN(facts); i++) {
        if (!texts_differ(run_field(a, facts[i].key), run_field(b, facts[i].key)) ||
            (strcmp(facts[i].key, "box-id") == 0 && !ids_are_comparable(a, b)))
            continue;
        notes_add(unfair, "Other %s: %s in A, %s in B.", facts[i].what, run_field(a, facts[i].key),
                  run_field(b, facts[i].key));
        same_work &= !facts[i].other_work;
    }
    const char *under_a = run_field(a, "hypervisor");
    const char *under_b = run_field(b, "hypervisor");
    if (!*under_a != !*under_b && a->platform != NF_IMPORTED && b->platform != NF_IMPORTED) {
        notes_add(unfair, "Only %c ran under a hypervisor (%s%s).", *under_a ? 'A' : 'B', under_a,
                  under_b);
        same_work = false;
    }
    const struct nf_run *metal = a->platform == NF_LINUX ? b : a;
    if (a->platform != b->platform && *nf_fact(&metal->facts, "unlike-linux"))
        notes_add(unfair, "Linux sets up this CPU otherwise. On bare metal, %s.",
                  nf_fact(&metal->facts, "unlike-linux"));
    return same_work;
}

/* A control as it read back, else as it was asked for. */
static const char *setting(const struct nf_series *series, const char *key)
{
    char got[NF_NAME_SIZE];
    nf_format(got, sizeof got, "got-%s", key);
    return series_field(series, *series_field(series, got) ? got : key);
}

static bool compare_settings(const struct nf_series *a, const struct nf_series *b,
                             struct notes *unfair)
{
    bool alike = true;
    struct nf_param axis;
    for (size_t i = 0; nf_series_axis(a, i, &axis); i++) {
        const char *key = axis.name;
        const char *in_a = setting(a, key), *in_b = setting(b, key);
        if (!strcmp(key, "cpu") || !strcmp(key, "freq") || !*in_a || !*in_b ||
            strcmp(in_a, in_b) == 0)
            continue;
        notes_add(unfair, "Other %s: %s in A, %s in B.",
                  strcmp(key, "pagesize") == 0 ? "page size" : key, in_a, in_b);
        alike = false;
    }
    return alike;
}

bool clocks_apart(double a, double b)
{
    return a > 0 && b > 0 && fmax(a, b) / fmin(a, b) > 1.01;
}

static void compare_clocks(struct comparison *comparison, struct notes *unfair)
{
    const struct side *a = &comparison->sides[A], *b = &comparison->sides[B];
    if (clocks_apart(a->figures.mhz, b->figures.mhz))
        notes_add(unfair, "Other clock for %s: %.0f MHz in A, %.0f MHz in B.", comparison->name,
                  a->figures.mhz, b->figures.mhz);

    double a_hz = pool_run(a->pool)->tsc_hz;
    double b_hz = pool_run(b->pool)->tsc_hz;
    if (strcmp(comparison->unit, "ticks") == 0 && clocks_apart(a_hz, b_hz)) {
        notes_add(unfair, "Other unit: the TSC ticks at %.0f MHz in A, %.0f MHz in B.", a_hz / 1e6,
                  b_hz / 1e6);
        notes_add(&comparison->notes, "Ticks of different length allow no verdict.");
        comparison->barred = true;
    }

    bool in_a = nf_find_column(pool_series(a->pool), "cycles");
    bool in_b = nf_find_column(pool_series(b->pool), "cycles");
    if (in_a != in_b && strcmp(a->column, "tsc") == 0)
        notes_add(unfair, "Other unit: only %c has cycles, so both are compared in TSC %s.",
                  in_a ? 'A' : 'B', comparison->unit);
}

static void check_side(struct comparison *comparison, int which, struct notes *unfair)
{
    const struct pool *pool = comparison->sides[which].pool;
    char letter = 'A' + which;
    if (pool->failed)
        notes_add(&comparison->notes, "A run of it in %c is left out (%s).", letter,
                  nf_status_names[pool->failed->status]);
    const char *note = nf_fact(&pool_series(pool)->facts, "note");
    const struct pool *other = comparison->sides[which == A ? B : A].pool;
    if (*note && !strcmp(nf_fact(&pool_series(other)->facts, "note"), note))
        notes_add(&comparison->notes, "On both sides, %s.", note);
    else if (*note)
        notes_add(&comparison->notes, "In %c, %s.", letter, note);

    for (size_t i = 0; i < pool->count; i++) {
        const struct nf_run *run = pool->members[i].run;
        if (!run->complete)
            notes_add(unfair, "A run in %c is incomplete.", letter);
        for (enum nf_warning kind = 0; kind < NF_WARNING_COUNT; kind++)
            if (*run->warnings[kind])
                notes_add(unfair, "In %c, %s.", letter, run->warnings[kind]);
    }
    if (nf_count_flagged(pool_series(pool), NF_FLAG_WORK))
        notes_add(&comparison->notes, "The work differs between samples in %c.", letter);
}

bool check_fairness(struct comparison *comparison, struct notes *unfair)
{
    const struct pool *pool_a = comparison->sides[A].pool, *pool_b = comparison->sides[B].pool;
    const struct nf_series *a = pool_series(pool_a), *b = pool_series(pool_b);
    bool same_work = compare_machines(pool_run(pool_a), pool_run(pool_b), unfair);
    /* Within one run, a setting that differs is what was asked about. */
    if (pool_run(pool_a) != pool_run(pool_b))
        same_work &= compare_settings(a, b, unfair);
    compare_clocks(comparison, unfair);

    if (texts_differ(series_field(a, "batch"), series_field(b, "batch"))) {
        notes_add(&comparison->notes, "A sample is %s calls in A and %s in B: use one batch=.",
                  series_field(a, "batch"), series_field(b, "batch"));
        comparison->barred = true;
    }
    if (texts_differ(series_field(a, "checksum"), series_field(b, "checksum")) &&
        !texts_differ(series_field(a, "workload"), series_field(b, "workload"))) {
        notes_add(unfair, "Other result: %s returned %s in A, %s in B.", comparison->name,
                  series_field(a, "checksum"), series_field(b, "checksum"));
        same_work = false;
    }
    for (int i = A; i < SIDES; i++)
        check_side(comparison, i, unfair);
    return same_work;
}
