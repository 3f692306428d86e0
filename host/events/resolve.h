/* Vendors' event names, turned into codes on the host so that the image needs no tables of them. */
#ifndef NF_HOST_EVENTS_RESOLVE_H
#define NF_HOST_EVENTS_RESOLVE_H
#include "core/text.h"

/* Copies the plan's list of events to out, with each vendor name replaced by cpu/.../ items that
 * carry the name, the cores and the counter limits. The meter picks the item for its own core.
 *
 * Names are looked up in json_file if it is not NULL, else in libpfm4. json_file is the value of
 * --events-file: a perfmon file, or a pmu-events file or folder, as PATH or PATH@CORE. With
 * for_this_cpu, a name that this machine's cores lack is refused; without, any core will do. */
NF_MUST_CHECK bool events_resolve(const char *list, const char *json_file, bool for_this_cpu,
                                  char *out, size_t size, struct nf_error *error);
#endif
