/* What differs between the sides besides the thing being compared. */
#include "host/compare/steps.h"
#include <math.h>
#include <string.h>

static bool facts_differ(const struct nf_facts *a, const struct nf_facts *b, const char *key)
{
    return *nf_fact(a, key) && *nf_fact(b, key) && !nf_fact_is(a, key, nf_fact(b, key));
}

/* Linux without root cannot read the UUID. Its "os-" id says nothing against an image's. */
static bool ids_are_comparable(const struct nf_run *a, const struct nf_run *b)
{
    return nf_glob_match("os-*", nf_fact(&a->facts, "box-id")) ==
           nf_glob_match("os-*", nf_fact(&b->facts, "box-id"));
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
        if (!facts_differ(&a->facts, &b->facts, facts[i].key) ||
            (strcmp(facts[i].key, "box-id") == 0 && !ids_are_comparable(a, b)))
            continue;
        notes_add(unfair, "Other %s: %s in A, %s in B.", facts[i].what,
                  nf_fact(&a->facts, facts[i].key), nf_fact(&b->facts, facts[i].key));
        same_work &= !facts[i].other_work;
    }
    const char *under_a = nf_fact(&a->facts, "hypervisor");
    const char *under_b = nf_fact(&b->facts, "hypervisor");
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
    return nf_fact(&series->facts, *nf_fact(&series->facts, got) ? got : key);
}

/* Any other fact of a series is a control or a parameter. The clock is judged as measured. */
static bool is_setting(const char *key)
{
    static const char *const others[] = {"workload", "variant", "pass",     "cpu",     "*freq",
                                         "*-khz",    "*-ticks", "found-*",  "witness", "why",
                                         "checksum", "note",    "baseline", "control", "replicate"};
    for (size_t i = 0; i < ARRAY_LEN(others); i++)
        if (nf_glob_match(others[i], key))
            return false;
    return true;
}

static bool compare_settings(const struct nf_series *a, const struct nf_series *b,
                             struct notes *unfair)
{
    bool alike = true;
    for (const char *fact = NULL; (fact = nf_fact_next(&a->facts, fact));) {
        const char *key = strncmp(fact, "got-", 4) == 0 ? fact + 4 : fact;
        const char *in_a = setting(a, key), *in_b = setting(b, key);
        if (!is_setting(fact) || !*in_a || !*in_b || strcmp(in_a, in_b) == 0)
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

    double a_hz = nf_fact_u64(&pool_run(a->pool)->facts, "tsc-hz");
    double b_hz = nf_fact_u64(&pool_run(b->pool)->facts, "tsc-hz");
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
    if (*note && nf_fact_is(&pool_series(other)->facts, "note", note))
        notes_add(&comparison->notes, "On both sides, %s.", note);
    else if (*note)
        notes_add(&comparison->notes, "In %c, %s.", letter, note);

    for (size_t i = 0; i < pool->count; i++) {
        const struct nf_run *run = pool->members[i].run;
        if (!run->complete)
            notes_add(unfair, "A run in %c is incomplete.", letter);
        for (const char *key = NULL; (key = nf_fact_next(&run->facts, key));)
            if (nf_glob_match("warning-*", key))
                notes_add(unfair, "In %c, %s.", letter, nf_fact(&run->facts, key));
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

    if (facts_differ(&a->facts, &b->facts, "batch")) {
        notes_add(&comparison->notes, "A sample is %s calls in A and %s in B: use one batch=.",
                  nf_fact(&a->facts, "batch"), nf_fact(&b->facts, "batch"));
        comparison->barred = true;
    }
    if (facts_differ(&a->facts, &b->facts, "checksum") &&
        !facts_differ(&a->facts, &b->facts, "workload")) {
        notes_add(unfair, "Other result: %s returned %s in A, %s in B.", comparison->name,
                  nf_fact(&a->facts, "checksum"), nf_fact(&b->facts, "checksum"));
        same_work = false;
    }
    for (int i = A; i < SIDES; i++)
        check_side(comparison, i, unfair);
    return same_work;
}
