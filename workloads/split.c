/* A planted layout effect, to try the analysis on: the same instructions cross a page boundary when
 * bit 4 of the heap's address is set, and stay inside one cache line when it is clear. */
#include "workloads/parts/support.h"
#include <string.h>

enum { PAGE = 4096, ACCESSES = 1000 };

typedef uint64_t unaligned_pair __attribute__((vector_size(16), aligned(1)));

static void *split_setup(void)
{
    char *buffer = memset(allocate(3 * PAGE), 1, 3 * PAGE);
    uintptr_t address = (uintptr_t)buffer;
    char *boundary = buffer + 2 * PAGE - address % PAGE;
    return boundary - (address & BIT64(4) ? 8 : 16);
}

static uint64_t split_run(void *state)
{
    volatile unaligned_pair *pair = state;
    for (int i = 0; i < ACCESSES; i++)
        *pair = *pair;
    return (*pair)[1];
}

NF_WORKLOAD(.name = "split", .about = "A planted effect: crosses a page in half of the layouts",
            .setup = split_setup, .run = split_run, .operations = ACCESSES, .traits = NF_BUILT_IN);
