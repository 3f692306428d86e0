/* Builds firmware's tables by hand, in a small physical memory. */
#ifndef NF_TESTS_BOOT_FIXTURE_H
#define NF_TESTS_BOOT_FIXTURE_H
#include "kernel/firmware/table.h"
#include <stdlib.h>
#include <string.h>

static inline void put(unsigned char *at, size_t width, uint64_t value)
{
    memcpy(at, &value, width);
}

/* Sets one byte so that all of them sum to zero. */
static inline void put_checksum(unsigned char *bytes, size_t size, size_t at)
{
    bytes[at] = 0;
    for (size_t i = 0; i < size; i++)
        bytes[at] -= i == at ? 0 : bytes[i];
}

/* Feeds a parser damaged and shortened copies. Each ends where its allocation does, so that a
 * sanitizer sees any read past it. */
static inline void mangle(struct table whole, void (*parse)(struct table table))
{
    uint64_t random = whole.size;
    for (unsigned trial = 0; trial < 3000; trial++) {
        size_t size = trial % 2 ? whole.size : 1 + nf_random(&random) % whole.size;
        unsigned char *copy = malloc(size);
        memcpy(copy, whole.bytes, size);
        for (unsigned hit = 0; hit < trial % 4; hit++)
            copy[nf_random(&random) % size] = nf_random(&random) % 3 ? nf_random(&random) : 0;
        parse((struct table){copy, size});
        free(copy);
    }
}
#endif
