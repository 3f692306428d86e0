/* A loop of calls to a callee at a seeded distance, as into a shared library. The code is written
 * to the heap, since a bundle's own functions keep their distances. */
#ifndef NF_WORKLOADS_CALLS_H
#define NF_WORKLOADS_CALLS_H
#include <noisefloor.h>

enum { NF_CALL_COUNT = 1000 };
#define NF_CALL_PARAMS "distance=1M" /* the farthest; each layout draws its own below this */

enum nf_binding { NF_BIND_DIRECT, NF_BIND_LAZILY, NF_BIND_EAGERLY };

void *nf_calls_setup(enum nf_binding binding);
/* Returns the number of calls that reached the callee. */
uint64_t nf_calls_run(void *state);
#endif
