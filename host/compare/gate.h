/* The gate: is any series worse than its baseline, missing or crashed? */
#ifndef NF_HOST_COMPARE_GATE_H
#define NF_HOST_COMPARE_GATE_H
#include "host/compare/compare.h"

/* From best to worst. */
enum gate_outcome { GATE_PASS, GATE_UNDECIDED, GATE_FAIL };
extern const char *const gate_outcome_names[3];

/* Strings may hold users' text. */
struct gate_item {
    const char *name;
    const struct comparison *comparison; /* NULL if it has no partner */
    enum gate_outcome outcome;
    struct notes reasons;
};

struct gate_box {
    char name[NF_NAME_SIZE];
    struct results sides[SIDES]; /* one of them may be empty */
    struct study study;
    enum gate_outcome outcome;
    const char *remark; /* why it has no items; else NULL */
    size_t item_count;
    struct gate_item *items;
};

struct gate {
    double margin;
    enum gate_outcome outcome;
    size_t box_count;
    struct gate_box *boxes;
};

/* Takes over the runs of both sides, and leaves them empty. With `candidate` NULL, checks the
 * baseline's later variants against its first. */
struct gate gate_check(struct results *baseline, struct results *candidate,
                       const struct compare_options *options);
void gate_free(struct gate *gate);

/* One comparison, of `among` that are checked together. */
struct gate_item gate_judge(const struct comparison *comparison, double margin, size_t among);

void gate_print(const struct gate *gate, bool markdown);
#endif
