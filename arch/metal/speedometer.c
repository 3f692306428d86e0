#include "arch/metal/speedometer.h"
#include "arch/metal/msr.h"
#include "arch/metal/self_check.h"
#include "arch/metal/tsc.h"
#include <math.h>

#define FASTEST_HZ 1e10

void speedometer_start(struct speedometer *meter)
{
    if (self_check()->aperf_counts_cycles)
        meter->valid = hw_rdmsr(MSR_APERF, &meter->cycles) && hw_rdmsr(MSR_MPERF, &meter->mperf);
    else
        meter->valid = meter->counter != NO_COUNTER && hw_rdpmc(meter->counter, &meter->cycles);
    meter->tsc = hw_rdtsc();
}

uint32_t speedometer_lap_khz(struct speedometer *meter)
{
    const struct checked_pmu *pmu = self_check();
    struct speedometer before = *meter;
    speedometer_start(meter);
    if (!before.valid || !meter->valid || meter->tsc == before.tsc || meter_tsc_hz() == 0)
        return 0;
    uint64_t mask = pmu->aperf_counts_cycles ? UINT64_MAX : BIT64(pmu->counters.width) - 1;
    /* Only APERF's ratio to MPERF is architectural . */
    double seconds = pmu->aperf_counts_cycles && meter->mperf != before.mperf
                         ? (double)(meter->mperf - before.mperf) / (double)tsc_info()->mperf_hz
                         : (double)(meter->tsc - before.tsc) / (double)meter_tsc_hz();
    double hz = (double)((meter->cycles - before.cycles) & mask) / seconds;
    bool may_have_lapped = seconds * FASTEST_HZ > (double)mask;
    return may_have_lapped || hz > FASTEST_HZ ? 0 : lrint(hz / 1000);
}
