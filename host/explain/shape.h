/* What can be said of a column's values without asking why. */
#ifndef NF_HOST_EXPLAIN_SHAPE_H
#define NF_HOST_EXPLAIN_SHAPE_H
#include "host/explain/explain.h"
#include "host/explain/trace.h"

#define MARGIN 0.005 /* of the median: a smaller difference is no finding, however certain */

/* The timer's step, measured or inferred, in the column's unit; 0 if there is none. */
double step_of(const struct trace *trace, const struct track *track);
/* Whether someone sorted the samples within each of these groups. */
bool is_sorted(const struct trace *trace, struct spans groups);
/* Fills in the column's name, its spread and its modes. */
void describe_shape(const struct trace *trace, const struct track *track, struct explanation *out);
#endif
