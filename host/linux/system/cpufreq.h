/* How Linux drives one CPU's clock. */
#ifndef NF_HOST_LINUX_CPUFREQ_H
#define NF_HOST_LINUX_CPUFREQ_H
#include "core/settings.h"

struct cpufreq {
    char governor[32];         /* "" if Linux does not drive the clock */
    uint32_t min_khz, max_khz; /* the governor's limits */
    uint32_t lowest_khz;       /* the hardware's; each of these four is 0 if unknown */
    uint32_t base_khz;         /* the highest without turbo */
    enum nf_switch turbo;      /* NF_AS_FOUND if there is no such switch */
    const char *turbo_off;     /* the command that turns it off */
};

struct cpufreq cpufreq_read(unsigned cpu);

/* The clock that these limits hold the CPU at, or 0 if it may move. */
uint32_t cpufreq_held_khz(const struct cpufreq *cpufreq);
#endif
