/* What a column's name says about it, in our spelling, perf's or a vendor's. */
#ifndef NF_HOST_EXPLAIN_ROLES_H
#define NF_HOST_EXPLAIN_ROLES_H
#include "core/results.h"

#define NEXT_FOR_WORK "Give every call the same input, with .reset, and measure again."

enum column_role {
    COLUMN_CLOCK, /* time by another name */
    COLUMN_WORK,  /* counts what the code did */
    COLUMN_SMI,
    COLUMN_INTERRUPT,
    COLUMN_EVENT,   /* can cause a delay */
    COLUMN_SYMPTOM, /* rises with any delay */
};

struct meaning {
    enum column_role role;
    const char *next; /* the experiment that would prove it */
};

struct meaning meaning_of(const struct nf_column *column);
#endif
