/* The least that a harness can do: time an empty call with fenced rdtsc, and sort the readings.
 * Prints their median, in ticks. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <x86intrin.h>

static uint64_t empty(void)
{
    return 0;
}

static inline uint64_t fenced_rdtsc(void)
{
    _mm_lfence();
    uint64_t ticks = __rdtsc();
    _mm_lfence();
    return ticks;
}

static int ascending(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

int main(int argc, char **argv)
{
    size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    uint64_t *ticks = count ? calloc(count, sizeof *ticks) : NULL;
    if (!ticks) {
        fputs("usage: plain_loop SAMPLES\n", stderr);
        return 2;
    }
    uint64_t (*volatile body)(void) = empty;
    for (size_t i = 0; i < count; i++) {
        uint64_t start = fenced_rdtsc();
        body();
        ticks[i] = fenced_rdtsc() - start;
    }
    qsort(ticks, count, sizeof *ticks, ascending);
    printf("%" PRIu64 "\n", ticks[count / 2]);
    free(ticks);
    return 0;
}
