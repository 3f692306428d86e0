/* Checks of a freshly linked bundle. None of its code is run. */
#ifndef NF_HOST_BUILD_INSPECT_H
#define NF_HOST_BUILD_INSPECT_H
#include "core/bundle.h"
#include "host/cli/tools.h"

struct linked {
    const char *path;
    struct bytes file;
    struct nf_bundle bundle;
    const unsigned char *base; /* of the loaded copy */
    const struct nf_bundle_table *table;
};

/* Exits if the loader would refuse the file. */
struct linked linked_open(const char *path);

/* The names of the user's own workloads. Exits if one lacks a name or .run, or two share a name. */
struct words linked_own_names(const struct linked *linked);
/* True if a built-in workload has one of these names. */
bool linked_has_built_in(const struct linked *linked, const struct words *names);

/* Exits if the code holds a system call instruction. */
void linked_refuse_system_calls(const struct linked *linked);
/* Warns of each of the user's workloads whose run function only returns a constant. */
void linked_warn_of_empty_bodies(const struct linked *linked, const char *variant);
#endif
