/* When one series passes the gate. */
#include "core/summary.h"
#include "host/compare/gate.h"
#include "host/compare/steps.h"
#include "host/compare/wording.h"
#include <math.h>
#include <stdlib.h>

/* A spread is known far less exactly than a median, so it must also grow by this share of itself.
 */
#define SPREAD_GROWTH 0.25
/* A floor is watched more closely than a median: on a quiet box all of it is under the margin. */
#define FLOOR_MARGIN_SHARE 0.1

const char *const gate_outcome_names[3] = {"pass", "undecided", "FAIL"};

static void worsen(struct gate_item *item, enum gate_outcome outcome)
{
    item->outcome = NF_MAX(item->outcome, outcome);
}

/* A gate fails in one direction only, and its series share the 5% chance of failing wrongly. */
static double failing_confidence(size_t among)
{
    return fmax(CONFIDENCE, 1 - 2 * (1 - CONFIDENCE) / among);
}

static void judge_median(struct gate_item *item, size_t among)
{
    const struct comparison *comparison = item->comparison;
    double confidence = failing_confidence(among);
    double low = exp(measure_shift(comparison, MEASURE_LOG_MEDIAN, confidence).low);
    if (exceeds(low, 1 + comparison->margin + comparison->drift)) {
        worsen(item, GATE_FAIL);
        notes_add(&item->reasons, "The median is worse: %s times the baseline's.",
                  word_ratio(comparison->ratio).text);
    } else if (comparison->verdict == SLOWER) {
        size_t needed = NF_MAX(replicates_needed(comparison->basis, confidence),
                               comparison->sides[B].replicates.count + 1);
        worsen(item, GATE_UNDECIDED);
        notes_add(&item->reasons,
                  "Alone it would count as slower, but among %zu series that may be chance: it "
                  "needs at least %zu %s a side.",
                  among, needed, counts_rounds(comparison->basis) ? "rounds" : "runs");
    } else if (exceeds(comparison->ratio.high, 1 + comparison->margin)) {
        worsen(item, GATE_UNDECIDED);
        notes_add(&item->reasons, "The median may be up to %s worse; a wider --margin allows that.",
                  nf_percent(comparison->ratio.high - 1).text);
    }
}

/* Between two sessions, a guest's spread follows what the host's other guests are doing. */
static bool spread_is_the_hosts(const struct comparison *comparison)
{
    return comparison->drift > 0 && *run_field(pool_run(comparison->sides[B].pool), "hypervisor");
}

static void judge_spread(struct gate_item *item, enum measure measure, const char *name,
                         double margin, size_t among)
{
    const struct comparison *comparison = item->comparison;
    struct interval shift = measure_shift(comparison, measure, failing_confidence(among));
    if (isnan(shift.estimate))
        return;
    const struct replicates *baseline = &comparison->sides[A].replicates;
    double before = nf_median(baseline->values[measure], baseline->count);
    double allowed = fmax(fmax(margin, comparison->step), SPREAD_GROWTH * before);
    if (!exceeds(shift.estimate, allowed))
        return;
    bool sure = exceeds(shift.low, allowed) && !spread_is_the_hosts(comparison);
    /* Noise alone often lifts the estimate; it casts doubt only if the rise itself is real. */
    if (!sure && !(shift.low > 0))
        return;
    worsen(item, sure ? GATE_FAIL : GATE_UNDECIDED);
    notes_add(&item->reasons, "The %s %s worse: from %s to %s of the median.%s", name,
              sure ? "is" : "may be", nf_percent(before).text,
              nf_percent(before + shift.estimate).text,
              sure ? "" : " Take more runs, of both sides in turn.");
}

struct gate_item gate_judge(const struct comparison *comparison, double margin, size_t among)
{
    const struct pool *candidate = comparison->sides[B].pool;
    struct gate_item item = {.name = candidate->name, .comparison = comparison};
    if (pool_crashed(candidate)) {
        char *failure = pool_failure(candidate);
        worsen(&item, GATE_FAIL);
        notes_add(&item.reasons, "One of its runs ended as %s.", failure);
        free(failure);
    }
    if (comparison->barred || comparison->basis == BASIS_NONE) {
        worsen(&item, GATE_UNDECIDED);
    } else {
        judge_median(&item, among);
        judge_spread(&item, MEASURE_FLOOR, "floor", margin * FLOOR_MARGIN_SHARE, among);
        judge_spread(&item, MEASURE_P99, "tail (p99)", margin, among);
        judge_spread(&item, MEASURE_P999, "tail (p99.9)", margin, among);
    }
    for (size_t i = 0; item.outcome != GATE_PASS && i < comparison->notes.count; i++)
        notes_add(&item.reasons, "%s", comparison->notes.items[i]);
    return item;
}
