/* The causes, looked for in turn. Each takes what it accounts for out of the residual, so that the
 * next sees only what is left, and where it returns a bool, that says whether it made a finding. */
#ifndef NF_HOST_EXPLAIN_CAUSES_H
#define NF_HOST_EXPLAIN_CAUSES_H
#include "host/explain/findings.h"
#include "host/explain/shape.h"

struct inquiry {
    const struct trace *trace;
    /* These three are in fractions of the median. */
    float *residual;
    double margin; /* also more than a timer step, where that was measured */
    double step;   /* the timer's, measured or inferred */
    bool sorted;   /* the samples are no longer in time order */
    double excess; /* the sum over all samples of what has been taken out */
    struct explanation *out;
};

/* What one stray sample counts for. A few task switches of a thousand times the median would
 * otherwise outweigh a cause that doubles every other sample. */
static inline double capped(double excess)
{
    return excess > 10 ? 10 : excess;
}

/* Adds to the inquiry's excess, and returns the same for a finding to claim. */
static inline double account(struct inquiry *inquiry, double excess)
{
    inquiry->excess += excess;
    return excess;
}

/* For a next step that is mode=investigate, which is no advice in such a run. */
static inline const char *unless_investigated(const struct inquiry *inquiry, const char *next)
{
    return inquiry->trace->pieces->run->mode == NF_MODE_INVESTIGATE ? "" : next;
}

/* Short stretches within which the level can be taken as steady. The caller frees the items. */
struct spans steady_stretches(const struct inquiry *inquiry);

/* These two start on the wall clock's residual, and the second leaves the main column's. */
void blame_flags(struct inquiry *inquiry);
void blame_clocks(struct inquiry *inquiry);

/* Counts of work and of interrupts, and the rounds' measured clock. */
void blame_direct_counts(struct inquiry *inquiry);
bool has_event_counters(const struct trace *trace);
bool blame_event_counters(struct inquiry *inquiry);
/* The stall or uop count that goes best with the residual, or NULL. */
const char *find_symptom(const struct inquiry *inquiry);

void blame_warmup(struct inquiry *inquiry);
bool groups_differ(const struct inquiry *inquiry, struct spans groups);
void blame_runs(struct inquiry *inquiry);
bool blame_layout(struct inquiry *inquiry);
/* Whether the rounds differ as time passes, and not each on its own. */
bool rounds_follow_time(const struct inquiry *inquiry);
void blame_rounds(struct inquiry *inquiry);
bool blame_periodic(struct inquiry *inquiry);
bool blame_regime(struct inquiry *inquiry);

/* Adds a finding if the samples with these flags come at a period. */
void blame_flag_period(struct inquiry *inquiry, unsigned flags, double excess);

/* All of the above in turn, and what they leave. The trace has samples. */
void find_causes(const struct trace *trace, struct explanation *out);
#endif
