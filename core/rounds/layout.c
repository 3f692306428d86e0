#include "core/rounds/layout.h"

#include "core/hash.h"
#include "core/settings.h"

#define OFFSET_BITS   12
#define STRATUM       10
#define ABI_ALIGNMENT 16

uint32_t nf_layout_of_round(uint32_t round, uint32_t rounds)
{
    return round % NF_MAX((rounds + 1) / 2, 2);
}

static uint64_t seed_for(uint64_t seed, uint64_t part, uint64_t index)
{
    uint64_t words[] = {part, index};
    return nf_hash(words, sizeof words, seed);
}

static uint64_t stratified_offset(uint64_t seed, unsigned part, uint32_t index)
{
    uint64_t state = seed_for(seed, part, index / STRATUM), offset = 0;
    for (unsigned bit = 0; bit < OFFSET_BITS; bit++) {
        uint64_t pattern; /* this bit's value in each layout of the stratum */
        do
            pattern = nf_random(&state) % BIT64(STRATUM);
        while (__builtin_popcountll(pattern) != STRATUM / 2 ||
               __builtin_popcountll(pattern & 3) != 1);
        offset |= (pattern >> index % STRATUM & 1) << bit;
    }
    return offset;
}

struct nf_layout nf_layout_make(uint64_t seed, uint32_t index, unsigned parts,
                                size_t code_alignment)
{
    struct nf_layout layout = {parts ? index : 0, NF_STACK_TOP, NF_HEAP_BASE, NF_CODE_BASE, 0};
    if (parts & NF_VARY_STACK)
        layout.stack -= ABI_ALIGNMENT * stratified_offset(seed, NF_VARY_STACK, index);
    if (parts & NF_VARY_HEAP)
        layout.heap += ABI_ALIGNMENT * stratified_offset(seed, NF_VARY_HEAP, index);
    if (parts & NF_VARY_CODE)
        layout.code += code_alignment * stratified_offset(seed, NF_VARY_CODE, index);
    if (parts & NF_VARY_PAGES)
        layout.pages = (uint32_t)seed_for(seed, NF_VARY_PAGES, index) | 1;
    return layout;
}

size_t nf_turn(uint32_t round, size_t position, size_t count)
{
    return (round / 2 + (round % 2 ? count - 1 - position : position)) % count;
}
