/* The controls that a process can apply to itself. None changes a system-wide setting. */
#ifndef NF_HOST_LINUX_CONTROLS_H
#define NF_HOST_LINUX_CONTROLS_H
#include "core/meter.h"

/* Applies them to the calling thread and reads them back; adds found-KEY and got-KEY unless facts
 * is NULL. False, with all as it was, if one cannot be applied. */
NF_MUST_CHECK bool controls_apply(const struct nf_settings *settings, struct nf_facts *facts,
                                  struct nf_error *error);
void controls_restore(void);
#endif
