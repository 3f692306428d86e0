/* Follows the guest's rounds and timed windows: plants disturbances in them, and writes a ledger of
 * what really happened, against which the tests hold the guest's own log. */
#ifndef NF_TESTS_REPLAY_ROUNDS_H
#define NF_TESTS_REPLAY_ROUNDS_H
#include "tests/replay/qemu.h"
#include <stdio.h>

/* Windows and rounds are counted from 1, in warm-up too; 0 means never. */
struct plot {
    unsigned smi_every, nmi_every; /* windows; for SMIs, also TSC reads outside them */
    unsigned machine_check_window, throttled_round;
    bool wrap; /* every counter, a few samples into each round */
    enum { SPREAD_NONE, SPREAD_STORE_BYPASS, SPREAD_PREFETCH } spread; /* what slows some samples */
};

/* The ledger is CSV: a row per window, and per SMI outside one. It may be NULL. */
void rounds_start(struct plot wanted, FILE *file);
void round_mark(struct model_cpu *cpu);
void round_end(void);

/* Call before a window reads a counter, or the TSC (NULL). False if an interrupt has been sent, and
 * the read must wait until the guest comes back to it. */
NF_MUST_CHECK bool window_reads(struct model_cpu *cpu, const struct stop *stop,
                                const struct model_counter *counter);
/* The TSC for any other code. */
uint64_t round_poll_tsc(struct model_cpu *cpu, const struct stop *stop);
#endif
