/* One clock request for the whole machine. Cores that share a clock follow the highest request
 * among them, parked or not, so every CPU gets it. */
#ifndef NF_ARCH_METAL_CLOCK_REQUEST_H
#define NF_ARCH_METAL_CLOCK_REQUEST_H
#include "arch/metal/clock_scale.h"

enum request_kind { REQUEST_AS_FOUND, REQUEST_TURBO, REQUEST_LEVEL };

struct clock_request {
    enum request_kind kind;
    uint32_t level; /* for cores of the caller's kind */
    uint32_t khz;   /* others get the highest level that is not above this */
};

/* Called on every CPU, before the first request. */
void clock_remember_as_found(void);

/* The calling core's. */
const struct clock_scale *clock_scale(void);
double clock_level_khz(const struct clock_scale *scale, uint32_t level);
uint32_t clock_nearest_level(const struct clock_scale *scale, double khz);

/* Gives every CPU the request, unless they have it. True if anything was written. */
bool clock_send(struct clock_request request);
bool clock_is_as_found(void);
/* For trying a request, and then going back. */
void clock_save_request(void);
void clock_restore_request(void);
/* How many CPUs did not answer the last request, or read back another. */
unsigned clock_dissenters(void);

/* Turns HWP or CPPC on everywhere, for good. */
void clock_enable_finer(void);
bool clock_finer_was_tried(void);
#endif
