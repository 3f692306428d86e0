/* Carries out, on the model, an instruction at which the guest has stopped. */
#ifndef NF_TESTS_REPLAY_INSTRUCTIONS_H
#define NF_TESTS_REPLAY_INSTRUCTIONS_H
#include "tests/replay/qemu.h"
#include "tests/replay/sites.h"

void replay_instruction(struct model_cpu *cpu, struct stop *stop, const struct site *site);
#endif
