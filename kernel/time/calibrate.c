#include "kernel/time/calibrate.h"
#include "arch/hw.h"

#define HALF_SPAN_TICKS BIT64(24) /* under the PIT's 55 ms from 0.3 GHz up */
#define READS           8
#define ATTEMPTS        5
#define TOLERANCE       0.002
#define LEAST_TSC_HZ    2e8
#define MOST_TSC_HZ     2e10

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

static struct reading read_after(const struct reference_timer *timer, struct reading earlier)
{
    while (hw_rdtsc() - earlier.tsc < HALF_SPAN_TICKS)
        hw_add_chain(10); /* an emulator is slow to read the TSC */
    return read_both(timer);
}

static double seconds_between(const struct reference_timer *timer, struct reading from,
                              struct reading to)
{
    return ((to.count - from.count) & timer->mask) / timer->hz;
}

/* Two halves must agree, which they do not if the timer wrapped unseen or gave a wrong reading. */
uint64_t calibrate_tsc(const struct reference_timer *timer)
{
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct reading start = read_both(timer);
        struct reading middle = read_after(timer, start), end = read_after(timer, middle);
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
