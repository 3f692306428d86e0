/* Intervals of every length read as a comb with one tooth per step. A tooth is up to four values
 * wide: a fractional step rounds either way, and some TSCs add a tick so as never to repeat. */
#include "arch/tsc_step.h"
#include "arch/hw.h"
#include <math.h>

#define TALLY_SIZE   1024
#define INTERVALS    4096
#define WIDEST_TOOTH 4
#define MAX_TEETH    128

struct comb {
    size_t count;
    double centres[MAX_TEETH];
    unsigned weights[MAX_TEETH];
    unsigned in_teeth, in_blocks; /* intervals in narrow runs of values, and in wide ones */
};

static void find_teeth(const uint16_t *tally, size_t size, struct comb *comb)
{
    for (size_t first = 0; first < size && comb->count < MAX_TEETH; first++) {
        unsigned weight = 0;
        double sum = 0;
        size_t end = first;
        for (; end < size && tally[end] > 1; end++) { /* a single reading is a stray */
            weight += tally[end];
            sum += (double)tally[end] * (double)end;
        }
        if (end - first > WIDEST_TOOTH) {
            comb->in_blocks += weight;
        } else if (weight > 0) {
            comb->in_teeth += weight;
            comb->weights[comb->count] = weight;
            comb->centres[comb->count++] = sum / weight;
        }
        first = end;
    }
}

/* How much of the comb lies on multiples of a step, and the step that fits those teeth best. */
static unsigned fit(const struct comb *comb, double *step)
{
    unsigned explained = 0;
    double ticks = 0, steps = 0;
    for (size_t i = 0; i < comb->count; i++) {
        double multiple = rint(comb->centres[i] / *step);
        if (fabs(comb->centres[i] - multiple * *step) > NF_MIN(*step / 5, 1 + multiple / 2))
            continue;
        explained += comb->weights[i];
        ticks += comb->weights[i] * comb->centres[i];
        steps += comb->weights[i] * multiple;
        if (steps > 0)
            *step = ticks / steps;
    }
    return explained;
}

double tsc_step_of(const uint16_t *tally, size_t size)
{
    struct comb comb = {0};
    find_teeth(tally, size, &comb);
    double best = 1;
    for (size_t i = 1; i < comb.count; i++) {
        double step = comb.centres[i] - comb.centres[i - 1];
        if (fit(&comb, &step) >= 0.9 * (comb.in_teeth + comb.in_blocks) && step > best + 0.5)
            best = step;
    }
    /* Base clocks are multiples of 25 MHz, so steps of 10 ns are multiples of a quarter. */
    double quarters = rint(4 * best) / 4;
    return fabs(best - quarters) < 0.05 ? quarters : best;
}

/* Laps of two and of three instructions, so that even an instruction count takes every value. */
static void delay(uint64_t short_laps, uint64_t long_laps)
{
    __asm__ volatile("1: dec %0; jns 1b; 2: nop; dec %1; jns 2b"
                     : "+r"(short_laps), "+r"(long_laps));
}

double tsc_measure_step(void)
{
    uint16_t tally[TALLY_SIZE] = {0};
    uint64_t seed = 0;
    for (unsigned i = 0; i < INTERVALS; i++) {
        uint64_t laps = nf_random(&seed), start = hw_rdtsc();
        delay(laps % 256, laps >> 62);
        uint64_t ticks = hw_rdtsc() - start;
        if (ticks < TALLY_SIZE)
            tally[ticks]++;
    }
    return tsc_step_of(tally, TALLY_SIZE);
}
