/* The CPUs that this process may measure on. */
#ifndef NF_HOST_LINUX_CPUS_H
#define NF_HOST_LINUX_CPUS_H
#include "host/linux/system/sysfs.h"

/* Those it was started on, with the isolated ones unless it was confined on purpose, as by taskset.
 * Pinning does not change the answer. */
const cpu_set_t *cpus_usable(void);

/* Moves the calling thread there for good. */
NF_MUST_CHECK bool cpus_pin(unsigned cpu);

/* The other online threads of this CPU's core. */
cpu_set_t cpus_siblings(unsigned cpu);

/* The CPU that a plan gets if it names none. */
unsigned cpus_default(void);
#endif
