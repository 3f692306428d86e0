#include "kernel/time/calibrate.h"
#include "arch/hw.h"

/* In TSC ticks; under the PIT's 55 ms from 0.4 GHz up. Equal spans would hide its wraps alike. */
#define FIRST_SPAN   20000000
#define SECOND_SPAN  13000000
#define READS        8
#define ATTEMPTS     5
#define TOLERANCE    0.002
#define LEAST_TSC_HZ 1e7 /* Bochs is that slow */
#define MOST_TSC_HZ  2e10

struct reading {
    uint64_t tsc;
    uint32_t count;
};

/* The quickest of several reads: no SMI fell into that one. */
static struct reading read_both(const struct reference_timer *timer)
{
    struct reading best = {0};
    uint64_t least = UINT64_MAX;
    for (unsigned i = 0; i < READS; i++) {
        uint64_t before = hw_rdtsc();
        uint32_t count = timer->read();
        uint64_t took = hw_rdtsc() - before;
        if (took < least) {
            least = took;
            best = (struct reading){before + took / 2, count};
        }
    }
    return best;
}

static struct reading read_after(const struct reference_timer *timer, struct reading earlier,
                                 uint64_t span)
{
    while (hw_rdtsc() - earlier.tsc < span)
        hw_add_chain(10); /* an emulator is slow to read the TSC */
    return read_both(timer);
}

static double seconds_between(const struct reference_timer *timer, struct reading from,
                              struct reading to)
{
    return ((to.count - from.count) & timer->mask) / timer->hz;
}

/* The two spans must agree, which they do not if the timer wrapped unseen or gave a wrong reading.
 */
uint64_t calibrate_tsc(const struct reference_timer *timer)
{
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct reading start = read_both(timer);
        struct reading middle = read_after(timer, start, FIRST_SPAN);
        struct reading end = read_after(timer, middle, SECOND_SPAN);
        double first = seconds_between(timer, start, middle);
        double second = seconds_between(timer, middle, end);
        if (first == 0 || second == 0)
            return 0;
        double hz = (double)(end.tsc - start.tsc) / (first + second);
        double mismatch = (double)(middle.tsc - start.tsc) / first / hz - 1;
        if (__builtin_fabs(mismatch) < TOLERANCE && hz > LEAST_TSC_HZ && hz < MOST_TSC_HZ)
            return (uint64_t)hz;
    }
    return 0;
}
