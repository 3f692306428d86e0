/* The shape of a distribution: the timer's step, and the modes. */
#ifndef NF_HOST_EXPLAIN_MODES_H
#define NF_HOST_EXPLAIN_MODES_H
#include "core/base.h"

#define MAX_MODES 8

struct modes {
    size_t count;
    double at[MAX_MODES];    /* the median of each, ascending */
    double share[MAX_MODES]; /* of the values */
};

/* The step of the timer that gave these values, which it sorts; 0 if they show none. */
double infer_step(double *values, size_t count);

/* Peaks with a valley between them that is under half as dense as either, by more than chance.
 * Peaks within the margin or a step of each other are one, and groups under 2% count as tail.
 * Sorts the values, of which there is at least one. */
struct modes find_modes(double *values, size_t count, double step, double margin);
#endif
