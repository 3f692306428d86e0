/* Measures the calling core's clock: APERF over MPERF, or else cycles over the TSC.
 */
#ifndef NF_ARCH_METAL_SPEEDOMETER_H
#define NF_ARCH_METAL_SPEEDOMETER_H
#include "core/base.h"

#define NO_COUNTER              UINT32_MAX
#define SPEEDOMETER_SHORTEST_US 50 /* gives the clock to a tenth of a percent */

struct speedometer {
    uint32_t
        counter; /* the rdpmc index of running cycles, for a core without APERF; or NO_COUNTER */
    bool valid;
    uint64_t tsc, cycles, mperf;
};

void speedometer_start(struct speedometer *meter);
/* The mean since the start or the last lap; 0 if unknown. */
uint32_t speedometer_lap_khz(struct speedometer *meter);
#endif
