/* Which cores a JSON file of events is for. The files do not say, but their names do. */
#ifndef NF_HOST_EVENTS_FILE_CORES_H
#define NF_HOST_EVENTS_FILE_CORES_H
#include "core/text.h"

/* By an event's "Unit" in the file: none or cpu, cpu_core, cpu_atom, cpu_lowpower. NULL: skip it.
 */
struct file_cores {
    const char *plain, *big, *atom, *low_power;
};

/* Splits PATH or PATH@CORE. The caller frees *path. */
NF_MUST_CHECK bool file_cores_find(const char *argument, char **path, struct file_cores *cores,
                                   struct nf_error *error);
#endif
