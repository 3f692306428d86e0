/* Linux's settings that add noise, read from /sys and /proc. */
#ifndef NF_HOST_LINUX_CHECKS_H
#define NF_HOST_LINUX_CHECKS_H
#include "core/base.h"

enum finding_state {
    FINDING_UNKNOWN,
    FINDING_OK,
    FINDING_NOISY,
    FINDING_NOTE, /* worth knowing, but no source of noise in our own runs */
};

struct finding {
    enum finding_state state;
    char found[256];
    char remedy[512]; /* commands, a line each; "" if there is none */
};

struct check {
    const char *name;
    void (*run)(unsigned cpu, struct finding *finding); /* the finding starts as all zeros */
};

/* NULL past the last. */
const struct check *check_at(size_t index);

/* For the checks: sets the state and the text. */
NF_PRINTF(3, 4)
void finding_set(struct finding *finding, enum finding_state state, const char *format, ...);
#endif
