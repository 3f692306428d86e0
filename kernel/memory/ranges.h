/* A set of physical addresses, kept as sorted ranges that neither touch nor overlap. Firmware's
 * maps promise none of that. Touches no hardware. */
#ifndef NF_KERNEL_MEMORY_RANGES_H
#define NF_KERNEL_MEMORY_RANGES_H
#include "core/base.h"

#define MAX_RANGES 256

struct range {
    uint64_t start, end;
};

/* Starts as all zeros. A full set loses addresses, and never gains any. */
struct ranges {
    size_t count;
    struct range at[MAX_RANGES];
};

/* A size that would wrap around ends at the top of the address space. */
void ranges_add(struct ranges *set, uint64_t start, uint64_t size);
void ranges_remove(struct ranges *set, uint64_t start, uint64_t size);
bool ranges_contain(const struct ranges *set, uint64_t start, uint64_t size);
uint64_t ranges_size(const struct ranges *set);
/* Keeps only whole aligned blocks. The alignment is a power of two. */
void ranges_trim(struct ranges *set, uint64_t alignment);
#endif
