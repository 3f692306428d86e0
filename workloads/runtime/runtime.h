/* What the files of a bundle's runtime share. */
#ifndef NF_WORKLOADS_RUNTIME_H
#define NF_WORKLOADS_RUNTIME_H
#include <noisefloor.h>

/* A library function that the user's own definition replaces. */
#define REPLACEABLE __attribute__((weak))

extern struct nf_round_env *nf_env;

uint64_t nf_empty(void *state);
#endif
