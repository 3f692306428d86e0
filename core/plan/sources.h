/* Where a plan comes from, and which source wins. */
#ifndef NF_CORE_PLAN_SOURCES_H
#define NF_CORE_PLAN_SOURCES_H
#include "core/plan.h"
#include "core/stick.h"

#define NF_LAST_PLAN_FILE NF_PLAN_FILE_TXT /* what is put at its end overrides every file */

/* Any of them may be NULL. */
struct nf_plan_sources {
    const char *linked_in;
    /* Adds the file of this name to the plan. It is no mistake if there is no such file. */
    bool (*add_file)(void *folder, const char *name, struct nf_plan *plan, struct nf_error *error);
    void *folder;
    const char *command_line;
    char *const *arguments; /* a key=value each */
    size_t argument_count;
};

/* Adds the sources in the order above, so that a later one wins. It reads them all even after a
 * mistake, so that a later console= or then= still counts, and reports the first. */
NF_MUST_CHECK bool nf_plan_gather(struct nf_plan *plan, const struct nf_plan_sources *sources,
                                  struct nf_error *error);

/* Adds one argument of a command. The shell has read its quotes, so the value is taken as it is. */
NF_MUST_CHECK bool nf_plan_add_argument(struct nf_plan *plan, const char *argument,
                                        struct nf_error *error);
#endif
