/* A seeded storm of every kind of allocation, with each block's contents checked. */
#include <assert.h>
#include <errno.h>
#include <noisefloor.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 64, STEPS = 3000 };

struct slot {
    unsigned char *data;
    size_t size;
};

static void renew(struct slot *slot, unsigned char mark, unsigned *seed)
{
    size_t size = 1 + rand_r(seed) % (1 << rand_r(seed) % 13), kept = 0, alignment = 16;
    int kind = rand_r(seed) % 4;
    if (kind == 0) {
        kept = size < slot->size ? size : slot->size;
        slot->data = realloc(slot->data, size);
    } else {
        free(slot->data);
        alignment <<= kind == 1 ? rand_r(seed) % 9 : 0;
        slot->data = kind == 1   ? aligned_alloc(alignment, size)
                     : kind == 2 ? calloc(size, 1)
                                 : malloc(size);
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the caller frees every slot */
    const unsigned char *data = nf_opaque(slot->data);
    assert(data && (uintptr_t)data % alignment == 0);
    for (size_t i = 0; i < size; i++)
        assert((i >= kept || data[i] == mark) && (kind != 2 || data[i] == 0));
    memset(slot->data, mark, size);
    slot->size = size;
}

/* Returns 1 if, with everything freed, the heap is one piece again. */
static uint64_t run_storm(void *state __attribute__((unused)))
{
    static unsigned seed = 1;
    struct slot slots[SLOTS] = {0};
    void *first = malloc(1);
    uintptr_t start = nf_opaque((uintptr_t)first);
    free(first);
    for (int step = 0; step < STEPS; step++) {
        int index = rand_r(&seed) % SLOTS;
        for (size_t i = 0; i < slots[index].size; i++)
            assert(slots[index].data[i] == index);
        renew(&slots[index], index, &seed);
    }
    for (int index = 0; index < SLOTS; index++)
        free(slots[index].data);
    void *large = malloc(1 << 20);
    bool whole = nf_opaque((uintptr_t)large) == start;
    free(large);
    return whole;
}

static uint64_t run_too_much(void *state __attribute__((unused)))
{
    errno = 0;
    void *blocks[] = {malloc(nf_opaque(SIZE_MAX)), calloc(nf_opaque(SIZE_MAX / 2), 4),
                      malloc(nf_opaque(UINT64_C(1) << 39))};
    uint64_t refused = *nf_opaque(&errno) == ENOMEM;
    for (size_t i = 0; i < 3; i++) {
        refused += !nf_opaque(blocks[i]);
        free(blocks[i]);
    }
    return refused;
}

NF_WORKLOAD(.name = "storm", .run = run_storm);
NF_WORKLOAD(.name = "too-much", .run = run_too_much);
