/* The controls that a process can apply to itself. None changes a system-wide setting. */
#ifndef NF_HOST_LINUX_CONTROLS_H
#define NF_HOST_LINUX_CONTROLS_H
#include "core/meter.h"

/* Whether it is one of these. */
bool controls_include(enum nf_control control);

/* Applies them to the calling thread, reads them back, and reports them unless series is NULL.
 * False, with all as it was, if one cannot be applied. */
NF_MUST_CHECK bool controls_apply(const struct nf_settings *settings, struct nf_series *series,
                                  struct nf_error *error);
void controls_restore(void);
#endif
