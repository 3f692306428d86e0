/* Machine checks: Intel SDM volume 3, "Machine-Check Architecture". AMD's first banks are alike. */
#ifndef NF_KERNEL_CPU_MACHINE_CHECK_H
#define NF_KERNEL_CPU_MACHINE_CHECK_H
#include "core/base.h"

enum check_damage { CHECK_CAN_RESUME, CHECK_CANNOT_RESUME, CHECK_CORRUPT };

/* Describes the calling CPU's machine check, and makes ready for the next. The banks are left as
 * they are, for the firmware's own log. */
enum check_damage machine_check_collect(char *what, size_t size);

/* How many there have been, on all CPUs. */
unsigned machine_check_count(void);
#endif
