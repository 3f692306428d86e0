/* Comparing two sets of runs, or the series within one. docs/comparing.md has the method. */
#ifndef NF_HOST_COMPARE_H
#define NF_HOST_COMPARE_H
#include "core/histogram.h"
#include "host/compare/figures.h"
#include "host/compare/notes.h"
#include "host/stats/intervals.h"

#define DEFAULT_MARGIN 0.01
#define CONFIDENCE     0.95

enum { A, B, SIDES };

enum verdict { UNDECIDED, SAME, SLOWER, FASTER, VERDICT_COUNT };
extern const char *const verdict_names[VERDICT_COUNT];

/* What counts as one independent measurement. */
enum basis {
    BASIS_NONE,
    BASIS_EXACT,
    BASIS_PAIRED_RUNS,
    BASIS_PAIRED_ROUNDS,
    BASIS_RUNS,
    BASIS_PROCESSES,
    BASIS_ONE_BOOT,
    BASIS_COUNT
};
extern const char *const basis_names[BASIS_COUNT];

enum measure { MEASURE_LOG_MEDIAN, MEASURE_FLOOR, MEASURE_P99, MEASURE_P999, MEASURE_COUNT };

/* A value of each measure per replicate, in time order; NaN if unknown. */
struct replicates {
    size_t count;
    double *values[MEASURE_COUNT];
};

struct side {
    const struct pool *pool;
    const char *column, *tail_column;
    struct figures figures;
    struct replicates replicates;
};

/* The column of the side's newest run. */
const struct nf_column *side_column(const struct side *side);

/* Every string may hold users' text, and is to be escaped for wherever it is written. */
struct comparison {
    char name[NF_NAME_SIZE];
    const char *unit;
    struct side sides[SIDES];
    enum basis basis;
    struct interval ratio; /* of medians, B over A; what is unknown is NaN */
    double step;           /* the timer's, as a share of A's median */
    double margin;         /* never under the step */
    double drift;          /* what a change must exceed beyond the margin */
    bool barred;           /* no number of runs would give a verdict */
    enum verdict verdict;
    struct notes notes; /* caveats; if undecided, why, and what to run next */
    char *os_cost;      /* for bare metal against Linux; else NULL */
};

enum gap {
    GAP_ONLY_IN_A,
    GAP_ONLY_IN_B,
    GAP_FAILED_IN_A,
    GAP_FAILED_IN_B,
    GAP_SKIPPED_IN_BOTH,
    GAP_NO_COUNTER
};

struct unmatched {
    const struct pool *pool; /* B's for GAP_ONLY_IN_B and GAP_FAILED_IN_B, else A's */
    enum gap gap;
    char *why;
};

struct compare_options {
    double margin;
    const char *counter;      /* --counter */
    const char *names[SIDES]; /* --base and --new */
    bool keep_names;          /* a log's series are never paired just for being the only ones */
};

struct study {
    const struct results *results[SIDES];
    struct pools pools[SIDES]; /* B's is empty within one set of runs */
    struct notes unfair;
    size_t count, unmatched_count;
    struct comparison *comparisons;
    struct unmatched *unmatched;
};

/* Each side is one group of runs, and outlives the study. With b NULL, compares a's variants, its
 * only two series, or the named ones. Exits if a named series does not exist. */
struct study study_compare(const struct results *a, const struct results *b,
                           const struct compare_options *options);
void study_free(struct study *study);

/* Both sides' samples counted in the same bins. False if a side has none. */
bool comparison_histograms(const struct comparison *comparison, size_t bulk_bins,
                           struct nf_histogram histograms[SIDES]);
#endif
