/* The steps of one comparison, in the order that study_compare takes them. */
#ifndef NF_HOST_COMPARE_STEPS_H
#define NF_HOST_COMPARE_STEPS_H
#include "host/compare/compare.h"

#define LEAST_RUNS  4 /* a side, for a rank test to reach 5% */
#define LEAST_PAIRS 6 /* for a sign test to reach 5% */

/* Sets the columns and the unit; `wanted` may be NULL. False if the sides share no unit. */
NF_MUST_CHECK bool choose_counter(struct comparison *comparison, const char *wanted,
                                  struct nf_error *error);

/* Adds what differs besides the thing compared, and bars a verdict where that would mislead.
 * Returns false if the sides did other work, or ran on other processors. */
bool check_fairness(struct comparison *comparison, struct notes *unfair);
/* True if both are known, and more than 1% apart. */
bool clocks_apart(double a, double b);

/* Sets the basis and each side's replicates. */
void choose_replicates(struct comparison *comparison);
bool counts_rounds(enum basis basis);

/* How far the machine alone may have moved between the sides, as a share of the median. */
double drift_allowance(const struct comparison *comparison);

/* How far a measure of B lies above A's; all NaN if it is unknown, and no bounds without a basis.
 */
struct interval measure_shift(const struct comparison *comparison, enum measure measure,
                              double confidence);
/* The replicates a side that ranks need to reach this confidence. */
size_t replicates_needed(enum basis basis, double confidence);

/* A reading of exactly one timer step over must not round into more than that. */
static inline bool exceeds(double value, double limit)
{
    return value > limit * (1 + 1e-9);
}

/* Sets the ratio, the margin, the drift and the verdict. */
void judge(struct comparison *comparison, double margin);

/* For the caller to free; NULL unless one side is bare metal and the other Linux. */
char *describe_os_cost(const struct comparison *comparison, bool same_work);
#endif
