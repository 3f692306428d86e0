/* Why each series varies: its modes, its changes of level, and findings that name a cause. */
#ifndef NF_HOST_EXPLAIN_H
#define NF_HOST_EXPLAIN_H
#include "host/model/results.h"

#define MAX_MODES    8
#define MAX_CHANGES  32
#define MAX_FINDINGS 12
#define MAX_NOTES    24
#define MAX_CONTROLS 16

enum cause {
    CAUSE_WORK,
    CAUSE_FREQUENCY,
    CAUSE_INTERRUPT,
    CAUSE_SMI,
    CAUSE_WARMUP,
    CAUSE_REGIME,
    CAUSE_ROUND,
    CAUSE_LAYOUT,
    CAUSE_PERIODIC,
    CAUSE_COUNTER,
    CAUSE_CONTROL,
    CAUSE_UNEXPLAINED,
    CAUSE_COUNT
};
extern const char *const cause_names[CAUSE_COUNT];

/* Every string here may hold users' text, and is to be escaped for wherever it is written. */
struct finding {
    enum cause cause;
    double share;     /* of the excess time, 0 to 1; for a control, of the spread */
    double period;    /* CAUSE_PERIODIC: in the unit of start, or in samples if that is unknown */
    char counter[64]; /* the column that shows it; may be "" */
    char control[32]; /* CAUSE_CONTROL: the plan word that removed the spread */
    char part[32];    /* the part of the layout, as "heap"; "" if unknown or no layout */
    char text[640];   /* the evidence, in whole sentences */
    char next[256];   /* the next experiment, with its plan words; may be "" */
};

enum outcome {
    OUTCOME_CONFIRMED,
    OUTCOME_NOT_CONFIRMED, /* it looked good in the first half only */
    OUTCOME_NO_EFFECT,
    OUTCOME_ADDS_SPREAD,
    OUTCOME_NOT_TRIED,
    OUTCOME_COUNT
};
extern const char *const outcome_names[OUTCOME_COUNT];

/* One control of mode=investigate. */
struct control {
    char word[32];
    enum outcome outcome;
    /* Of the spread, in each half; negative if it adds, and NaN if it was not tried. */
    double removed[2];
};

struct explanation {
    char name[NF_NAME_SIZE];
    char counter[64], unit[16]; /* the column that was explained */
    size_t sample_count, run_count;
    double spread;      /* p95 - p5, over the median; NaN if there are no samples */
    double unexplained; /* the share of the excess time that no cause accounts for, or NaN */
    size_t control_count;
    struct control controls[MAX_CONTROLS]; /* ranked by the first half */
    size_t mode_count, change_count, finding_count, note_count;
    double modes[MAX_MODES];       /* ascending */
    double mode_shares[MAX_MODES]; /* of the samples */
    size_t changes[MAX_CHANGES];   /* each new level's first sample, from 0, with runs end to end */
    struct finding findings[MAX_FINDINGS]; /* strongest first; none for a quiet series */
    char *notes[MAX_NOTES]; /* what could not be told or tried; a command is on a line of its own */
};

struct explanations {
    size_t count;
    struct explanation *series;
    void *by_name; /* a tree of their names, each the first member of its explanation */
};

/* One explanation for each series, over the runs that can be pooled.
 * The controls of mode=investigate get none of their own, but are judged in their baseline's. */
struct explanations explain_results(const struct results *results);
void explanations_free(struct explanations *explanations);

/* NULL if there is none. */
const struct explanation *explanation_of(const struct explanations *explanations, const char *name);
#endif
