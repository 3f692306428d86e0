/* Finds a period among events: a distance at which one event is followed by another far more often
 * than at the distances around it. That needs no steady phase, and holds where the samples come in
 * bursts of their own, as interleaved rounds do. */
#ifndef NF_HOST_EXPLAIN_ECHO_H
#define NF_HOST_EXPLAIN_ECHO_H
#include "core/base.h"

#define MAX_EVENTS 1024

/* Where events can be seen: at `count` places. */
struct axis {
    size_t count;
    double spacing; /* the usual distance between neighbours */
    /* Ascending. If this is NULL, place i is at i times the spacing. */
    double (*position)(const void *context, size_t place);
    const void *context;
};

struct events {
    size_t count;
    size_t covered;            /* places in the bursts that the events begin; may be 0 */
    size_t places[MAX_EVENTS]; /* ascending */
};

struct echo {
    double p;      /* corrected for the search; 1 if there is no period */
    double period; /* along the axis */
    double share;  /* of the events that are echoed, among those whose echo could be seen */
};

struct echo find_echo(const struct events *events, const struct axis *axis);
#endif
