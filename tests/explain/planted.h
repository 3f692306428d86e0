/* Simulated series with one planted cause, or none. Every figure is drawn afresh from a seed. */
#ifndef NF_TESTS_EXPLAIN_PLANTED_H
#define NF_TESTS_EXPLAIN_PLANTED_H
#include "host/explain/explain.h"

struct sample {
    size_t index, count;
    size_t round, position; /* in the round */
    double start;
    double slowdown; /* 1 for a plain sample */
    double stretch;  /* of the TSC against the cycles */
    double work, clears;
    unsigned flags;
};

/* What a scenario may vary from seed to seed. */
struct draw {
    double effect; /* 8% to 40% */
    double rate;   /* 20% to 40% */
    double where;  /* 0.3 to 0.7 of the way */
    double noise;  /* 0.2% to 1% */
    uint64_t seed;
};

enum { WITH_START = 1, WITH_ROUNDS = 2, WITH_COUNTERS = 4, WITH_LAYOUTS = 8, WITH_ALL = 7 };

struct scenario {
    const char *name;
    enum cause cause; /* CAUSE_COUNT for a quiet series */
    unsigned needs;   /* what the series must have; the seed decides on the rest */
    size_t fewest;    /* samples that can show it */
    void (*plant)(struct sample *sample, const struct draw *draw);
    double step; /* of the timer, as a share of the level; 0 for a fine one */
};

extern const struct scenario scenarios[];
extern const size_t scenario_count;
/* Fails the test if there is none. */
const struct scenario *scenario_named(const char *name);

double planted_uniform(void);
double planted_normal(void);

/* Appends a run with one series. */
struct nf_series *plant(struct results *results, const struct scenario *scenario, size_t count,
                        uint64_t seed);
/* The share of seeds for which the first finding is the planted one, or a quiet series has none. */
double share_right(const struct scenario *scenario, size_t count, size_t seeds);

/* Appends an imported run with one column and one round. */
struct nf_series *plant_column(struct results *results, const char *name, size_t count);
/* Adds a column of zeros, and returns its values. */
double *add_values(struct nf_series *series, const char *name, const char *unit);
/* What the running test made, and the explanation of its first series. planted_clear is a cmocka
 * teardown, which also restarts the random numbers. */
extern struct results planted;
const struct explanation *explained(void);
int planted_clear(void **unused);
#define PLANTED_TEST(name) cmocka_unit_test_teardown(name, planted_clear)

bool notes_have(const struct explanation *explanation, const char *text);
#endif
