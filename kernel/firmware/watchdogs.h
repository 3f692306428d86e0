/* Stops the chipset's watchdogs, which firmware may leave running for an operating system to feed.
 * Those of a BMC or a Super I/O chip can only be turned off in the firmware's setup. */
#ifndef NF_KERNEL_FIRMWARE_WATCHDOGS_H
#define NF_KERNEL_FIRMWARE_WATCHDOGS_H
#include "core/facts.h"

void chipset_watchdogs_stop(void);
/* Adds the fact watchdog if there is one that would not stop. */
void chipset_watchdogs_describe(struct nf_facts *facts);
#endif
