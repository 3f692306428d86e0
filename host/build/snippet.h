/* --asm: a workload from a few instructions. */
#ifndef NF_HOST_BUILD_SNIPPET_H
#define NF_HOST_BUILD_SNIPPET_H
#include "host/build/recipe.h"

/* Adds the objects of the recipe's snippet. Exits if it does not assemble. */
void snippet_compile(const struct recipe *recipe, struct words *objects);
#endif
