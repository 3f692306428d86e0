/* The controls of one series, as a plan asks for them. */
#ifndef NF_CORE_SETTINGS_H
#define NF_CORE_SETTINGS_H
#include "core/base.h"

enum nf_freq { NF_FREQ_BASE, NF_FREQ_MIN, NF_FREQ_TURBO, NF_FREQ_KEEP, NF_FREQ_EXACT };
enum nf_fence {
    NF_FENCE_LFENCE,
    NF_FENCE_RDTSCP,
    NF_FENCE_CPUID,
    NF_FENCE_CR0,
    NF_FENCE_SERIALIZE
};
enum nf_switch { NF_AS_FOUND, NF_ON, NF_OFF };
enum nf_warmth { NF_WARM, NF_COLD };
enum nf_neighbour { NF_ALONE, NF_SPIN, NF_STREAM, NF_SHARE, NF_SIBLING };
enum nf_pagesize { NF_PAGES_4K, NF_PAGES_2M };
enum nf_sched { NF_SCHED_NORMAL, NF_SCHED_FIFO };
enum nf_layout_part { NF_VARY_STACK = 1, NF_VARY_HEAP = 2, NF_VARY_CODE = 4, NF_VARY_PAGES = 8 };
#define NF_VARY_ALL 15u

struct nf_settings {
    unsigned cpu;
    enum nf_freq freq;
    uint32_t freq_khz;         /* for NF_FREQ_EXACT */
    uint32_t uncore_khz;       /* 0: as found */
    unsigned layout;           /* the parts that vary */
    enum nf_pagesize pagesize; /* of the heap */
    enum nf_fence fence;
    enum nf_warmth cache, predictors;
    enum nf_switch prefetch, ssbd, c1e;
    enum nf_neighbour neighbour;
    enum nf_sched sched; /* Linux only; the image has no scheduler to ask */
    uint32_t batch;      /* calls per sample */
};
#endif
