/* Cores by name, those of this machine, and those that a file of events is for. */
#ifndef NF_HOST_EVENTS_CORES_H
#define NF_HOST_EVENTS_CORES_H
#include "arch/core_names.h"
#include "core/text.h"

/* Takes the names of the table, and those that other cores get: "intel-12-01", "intel-12-01-atom".
 */
bool core_from_name(const char *name, struct cpu_id *cpu);
NF_MUST_CHECK bool core_must_exist(const char *name, struct cpu_id *cpu, struct nf_error *error);

struct cores {
    size_t count;
    struct cpu_id items[CPU_KIND_COUNT];
};

/* One for each name, among the CPUs that this process may use. */
void cores_of_this_machine(struct cores *cores);
bool cores_include(const struct cores *cores, const char *name);

/* By an event's "Unit" in the file: none or cpu, cpu_core, cpu_atom, cpu_lowpower. NULL: skip it.
 */
struct file_cores {
    const char *plain, *big, *atom, *low_power;
};

/* Splits PATH or PATH@CORE. *path lasts as long as the command. */
NF_MUST_CHECK bool file_cores_find(const char *argument, char **path, struct file_cores *cores,
                                   struct nf_error *error);
#endif
