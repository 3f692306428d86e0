/* A run's results, as the sampling loop fills them in and as every reader gives them back. */
#ifndef NF_CORE_RESULTS_H
#define NF_CORE_RESULTS_H
#include "core/facts.h"
#include <math.h>

#define NF_MAX_COLUMNS 24 /* of a measured series, unavailable ones included */
#define NF_NAME_SIZE   256

enum nf_flag {
    NF_FLAG_SMI = 1,
    NF_FLAG_NMI = 2,
    NF_FLAG_INTERRUPT = 4, /* Linux took the CPU: an interrupt, a fault or a switch */
    NF_FLAG_SWITCH = 8,    /* Linux ran another task */
    NF_FLAG_WORK = 16, /* the workload returned another checksum than in the round's first sample */
};
#define NF_FLAGS_DISTURBED (NF_FLAG_SMI | NF_FLAG_NMI | NF_FLAG_INTERRUPT | NF_FLAG_SWITCH)
#define NF_FLAG_COUNT      5
extern const char *const nf_flag_names[NF_FLAG_COUNT]; /* by bit number */

/* Quantiles interpolate between neighbours (R's type 7). An unknown figure is NaN, never 0. */
struct nf_summary {
    uint64_t count;
    double min, median, p99, p999, max;
    double floor;   /* median over rounds of (p95 - p5) / median, never under one timer step */
    double between; /* range of the round medians over the median */
};

#define NF_UNKNOWN_SUMMARY ((struct nf_summary){0, NAN, NAN, NAN, NAN, NAN, NAN, NAN})

enum nf_column_state {
    NF_COLUMN_OK,
    NF_COLUMN_STAND_IN,    /* counts the nearest event that this core has */
    NF_COLUMN_SUSPECT,     /* failed a self-check */
    NF_COLUMN_UNAVAILABLE, /* has no values and no summary */
};

extern const char *const nf_column_state_names[4];

struct nf_column {
    char name[64]; /* "tsc", "cycles", "time", an event */
    char unit[16]; /* "ticks", "cycles", "instructions", "events", "ns", or "" */
    enum nf_column_state state;
    char note[160]; /* the reason for any state but OK */
    double step;    /* the measured resolution; 0 if unknown */
    double empty;   /* median reading for the empty window; NaN if unknown */
    double *values; /* one per sample, all finite; NULL if unavailable or only summarised */
    struct nf_summary summary;
};

/* A round's placement. Rounds with the same index had the same one. */
struct nf_layout {
    uint32_t index;
    uint64_t stack, heap, code; /* virtual addresses; all 0 if unknown */
    uint64_t pages;             /* seeds the order of physical pages; 0 for the plain order */
};

/* What the hardware said about one round. */
struct nf_evidence {
    uint32_t khz;      /* the measured core clock; 0 if unknown */
    uint32_t celsius;  /* 0 if unknown */
    bool pinned;       /* a clock was asked for, and khz matched it */
    char throttle[48]; /* causes seen, as "thermal+power"; "" for none or unknown */
    char spoiled[112]; /* why the counters cannot be trusted for this round; "" if they can */
};

/* The samples first to first + count - 1 of its series; never empty. */
struct nf_round {
    uint32_t index; /* rounds of one run's series that share an index ran side by side */
    size_t first, count;
    struct nf_layout layout;
    struct nf_evidence evidence;
    uint64_t checksum;       /* returned by the round's first call */
    bool first_call_differs; /* in its checksum or in its instruction count */
};

enum nf_status { NF_OK, NF_CRASHED, NF_TIMEOUT, NF_SKIPPED };
extern const char *const nf_status_names[4];

struct nf_series {
    char name[NF_NAME_SIZE];
    enum nf_status status;
    struct nf_facts facts;
    size_t sample_count; /* in time order; 0 if only the summaries are known */
    size_t column_count, round_count;
    struct nf_column *columns;
    struct nf_round *rounds; /* they tile the samples; data without rounds has one */
    double *start;           /* TSC ticks since the run began; NULL if unknown */
    uint8_t *flags;          /* NULL if unknown */
};

enum nf_platform { NF_BARE_METAL, NF_VIRTUAL_MACHINE, NF_EMULATOR, NF_LINUX, NF_IMPORTED };
extern const char *const nf_platform_names[5];

struct nf_run {
    enum nf_platform platform;
    bool complete; /* it ended as planned, and no record is missing */
    struct nf_facts facts;
    const char *plan;      /* every key that was given, as plan words; NULL if unknown */
    const char *registers; /* CPUID leaves and MSRs, a line each; NULL if unknown */
    size_t series_count;
    struct nf_series *series;
};

/* NULL if there is no such column, or it is unavailable. */
const struct nf_column *nf_find_column(const struct nf_series *series, const char *name);
/* The column that stands for time: cycles, else tsc, else time, else the first usable one. */
const struct nf_column *nf_main_column(const struct nf_series *series);

/* Makes every counter but the TSC suspect if a round was spoiled. */
void nf_mark_spoiled(struct nf_series *series);

/* The number of samples that carry any of these flags. */
size_t nf_count_flagged(const struct nf_series *series, unsigned flags);
/* Writes words such as "smi+nmi", or "". */
void nf_format_flags(char *out, size_t size, unsigned flags);

/* True if the median is within ten timer steps of the empty window; *batch is then what to use. */
bool nf_too_short(const struct nf_series *series, uint64_t *batch);

struct nf_clock {
    double asked_mhz, measured_mhz; /* NaN if none was asked, or none measured */
    bool pinned;                    /* in every round */
};
struct nf_clock nf_series_clock(const struct nf_series *series);
/* Pinned only if every measured series was; asked_mhz is NaN where they differ. */
struct nf_clock nf_run_clock(const struct nf_run *run);
#endif
