/* AMD's and Hygon's processors. */
#ifndef NF_TESTS_MODEL_AMD_H
#define NF_TESTS_MODEL_AMD_H
#include "tests/model/vendor.h"

#define HWCR 0xc0010015

/* Up to ZEN_6, the columns of the event table. */
enum amd_generation { K10, BULLDOZER, ZEN_1, ZEN_2, ZEN_3, ZEN_4, ZEN_5, ZEN_6, OTHER_AMD };

static inline bool amd_is_zen(const struct model_cpu *cpu)
{
    return cpu->family >= 0x17;
}

enum amd_generation amd_generation(const struct model_cpu *cpu);
void amd_list_events(struct model_cpu *cpu);

void amd_boot_pmu(struct model_cpu *cpu);
void amd_decode_counter(struct model_cpu *cpu, unsigned number);
void amd_check_counters(struct model_cpu *cpu);
void amd_stop_counters(struct model_cpu *cpu);

void amd_boot_clock(struct model_cpu *cpu);
uint32_t amd_request_khz(const struct model_cpu *cpu);
/* Before Zen, the boost states that come ahead of P0 among the definitions. */
unsigned amd_boost_states(const struct model_cpu *cpu);
#endif
