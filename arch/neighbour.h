/* The load that other CPUs run for neighbour=. Works in any ring. */
#ifndef NF_ARCH_NEIGHBOUR_H
#define NF_ARCH_NEIGHBOUR_H
#include "core/settings.h"

struct neighbour_load {
    enum nf_neighbour kind;
    volatile uint64_t *line;   /* NF_SHARE writes to it */
    volatile uint64_t *buffer; /* NF_STREAM sweeps it; larger than the last cache, may be shared */
    size_t buffer_size;        /* in bytes; a multiple of 4096 */
    const volatile bool *stop; /* looked at every few microseconds */
};

/* Returns once *stop is true. NF_SPIN and NF_SIBLING keep the integer units busy. */
void neighbour_run(const struct neighbour_load *load);
#endif
