/* QEMU under remote control: its GDB stub for registers and breakpoints, and QMP for the rest. Any
 * failure ends the program, and QEMU with it. */
#ifndef NF_TESTS_REPLAY_QEMU_H
#define NF_TESTS_REPLAY_QEMU_H
#include "tests/model/model.h"

/* In the stub's order. */
enum guest_register { RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP = 16, GENERAL_REGISTERS };

struct stop {
    unsigned apic_id;
    uint64_t registers[GENERAL_REGISTERS];
    uint32_t flags, cs, ss;
    uint64_t instructions; /* that all CPUs have executed so far */
};

/* Starts it halted, with a CPU for each of the model's, and COM1 going to the log. */
void qemu_start(const struct model *model, const char *image, const char *log, unsigned timeout_s);
void qemu_break_at(uint64_t address, bool on);
/* Runs to the next breakpoint. False if the guest has powered off instead. */
NF_MUST_CHECK bool qemu_continue(struct stop *stop);

/* These act on the CPU that stopped. */
void qemu_step(struct stop *stop);
void qemu_set(struct stop *stop, enum guest_register which, uint64_t value);
uint64_t qemu_read(uint64_t address);
void qemu_write(uint64_t address, uint64_t value);
void qemu_send_nmi(const struct stop *stop);
/* A command of the human monitor. The answer, in JSON's escapes, lasts until the next call. */
const char *qemu_monitor(const struct stop *stop, const char *command);
#endif
