/* What start-up found out, by trying it in a job. */
#ifndef NF_HOST_LINUX_MACHINE_H
#define NF_HOST_LINUX_MACHINE_H
#include "host/linux/meter/pmu.h"

struct machine {
    struct pmu pmu;   /* of the default CPU */
    unsigned witness; /* the flags that were proved */
    double tsc_step;  /* 0 if unknown */
};

/* The first call is not made from a job. meter_describe makes it. */
const struct machine *machine_probe(void);
#endif
