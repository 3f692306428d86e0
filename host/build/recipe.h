/* What the arguments ask to have built: one recipe for each variant. */
#ifndef NF_HOST_BUILD_RECIPE_H
#define NF_HOST_BUILD_RECIPE_H
#include "core/payload.h"
#include "core/plan.h"
#include "host/cli/cli.h"
#include "host/cli/tools.h"

struct snippet {
    const char *body; /* NULL if there is no snippet */
    const char *init, *unroll;
};

struct recipe {
    const char *name; /* of the variant, or "" */
    struct words compiler, flags, link_flags, sources;
    const char *first_flag; /* of those given as arguments; NULL if there are none */
    struct snippet snippet;
};

/* Takes all the arguments, and returns the number of recipes. Exits on a bad one. */
size_t recipes_from_args(struct args *args, struct recipe recipes[NF_MAX_VARIANTS],
                         struct nf_plan *plan);

bool recipe_has_code(const struct recipe *recipe);
/* The flags and the snippet as one line, for the log. */
char *recipe_describe(const struct recipe *recipe);

void words_extend(struct words *words, const struct words *more);
bool words_hold(const struct words *words, const char *word);
#endif
