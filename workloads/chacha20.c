/* The ChaCha20 key stream of RFC 8439, in plain C: arithmetic with no branch on data. */
#include "workloads/parts/support.h"
#include <string.h>

enum { WORDS = 16, BLOCK = 4 * WORDS, COUNTER = 12 };

/* The test vector of section 2.3.2: constants, key, block counter and nonce; then its block. */
static const uint32_t first_state[WORDS] = {
    0x61707865, 0x3320646e, 0x79622d32, 0x6b206574, 0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c,
    0x13121110, 0x17161514, 0x1b1a1918, 0x1f1e1d1c, 0x00000001, 0x09000000, 0x4a000000, 0x00000000,
};
static const uint32_t first_block[WORDS] = {
    0xe4e7f110, 0x15593bd1, 0x1fdd0f50, 0xc47120a3, 0xc7f4d1c7, 0x0368c033, 0x9aaa2204, 0x4e6cd4c3,
    0x466482d2, 0x09aa9f07, 0x05d7c214, 0xa2028bd9, 0xd19c12b5, 0xb94e16de, 0xe883d0cb, 0x4e3c50a2,
};

struct key_stream {
    size_t block_count;
    uint32_t blocks[][WORDS];
};

static inline uint32_t rotate(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

static inline void quarter_round(uint32_t *x, int a, int b, int c, int d)
{
    x[d] = rotate(x[d] ^ (x[a] += x[b]), 16);
    x[b] = rotate(x[b] ^ (x[c] += x[d]), 12);
    x[d] = rotate(x[d] ^ (x[a] += x[b]), 8);
    x[b] = rotate(x[b] ^ (x[c] += x[d]), 7);
}

static void make_block(uint32_t *block, uint32_t index)
{
    uint32_t x[WORDS];
    memcpy(x, first_state, sizeof x);
    x[COUNTER] += index;
    for (int round = 0; round < 20; round += 2) {
        quarter_round(x, 0, 4, 8, 12);
        quarter_round(x, 1, 5, 9, 13);
        quarter_round(x, 2, 6, 10, 14);
        quarter_round(x, 3, 7, 11, 15);
        quarter_round(x, 0, 5, 10, 15);
        quarter_round(x, 1, 6, 11, 12);
        quarter_round(x, 2, 7, 8, 13);
        quarter_round(x, 3, 4, 9, 14);
    }
    for (int i = 0; i < WORDS; i++)
        block[i] = x[i] + first_state[i];
    block[COUNTER] += index;
}

/* Returns the sum of the first word of every block. */
static uint64_t chacha20_run(void *state)
{
    struct key_stream *stream = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < stream->block_count; i++) {
        make_block(stream->blocks[i], i);
        sum += stream->blocks[i][0];
    }
    return sum;
}

static void *chacha20_setup(void)
{
    size_t size = align_up(param_within("size", 1, LARGEST_SIZE), BLOCK);
    struct key_stream *stream = allocate(sizeof *stream + size);
    stream->block_count = size / BLOCK;
    make_block(stream->blocks[0], 0);
    if (memcmp(stream->blocks[0], first_block, BLOCK) != 0)
        nf_abort("the first block differs from the test vector of RFC 8439");
    return stream;
}

NF_WORKLOAD(.name = "chacha20", .about = "The ChaCha20 key stream of RFC 8439, in plain C",
            .params = "size=1K", .setup = chacha20_setup, .run = chacha20_run,
            .traits = NF_BUILT_IN);
