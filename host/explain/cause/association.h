/* Whether the residual goes with another signal: from sample to sample, or between rounds. */
#ifndef NF_HOST_EXPLAIN_ASSOCIATION_H
#define NF_HOST_EXPLAIN_ASSOCIATION_H
#include "host/explain/cause/causes.h"

/* The samples to test on. They depend on the residual only, and serve for any number of signals. */
struct probe {
    const struct inquiry *inquiry;
    struct spans stretches; /* a choice of the steady ones */
    struct spans units;     /* rounds, or parts of them if they are few */
    double *unit_levels;
    float *signal; /* the caller fills in each signal to test, one value per sample */
};

struct fit {
    double gain;      /* how much it lowers the residual's mean deviation; 0 if there is no fit */
    double slope;     /* of the residual over the signal */
    double dead;      /* the signal counts as 0 within this: a rare event's counter has noise too */
    bool between;     /* it holds for the units' levels, and not for single samples */
    double low, high; /* the signal where it is low, and where it is high */
};

struct fit_rules {
    double alpha;
    double steepest; /* slope that makes physical sense */
    bool may_fall;
};

struct probe probe_open(const struct inquiry *inquiry);
void probe_close(struct probe *probe);

struct fit fit_signal(const struct probe *probe, struct fit_rules rules);
/* Takes the fit out of the residual, and returns the sum of what that moved. */
double fit_subtract(const struct probe *probe, const struct fit *fit);
#endif
