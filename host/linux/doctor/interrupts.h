/* One CPU's column of /proc/interrupts. */
#ifndef NF_HOST_LINUX_INTERRUPTS_H
#define NF_HOST_LINUX_INTERRUPTS_H
#include "core/base.h"

struct interrupt {
    char label[16]; /* a device's number, or "LOC" and its kind */
    char about[48];
    uint64_t count;
};

struct interrupts {
    size_t count;
    struct interrupt *rows; /* for the caller to free */
};

/* No rows if the file cannot be read, or lacks that CPU. */
struct interrupts interrupts_read(unsigned cpu);
#endif
