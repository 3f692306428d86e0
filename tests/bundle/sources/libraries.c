/* Debian's libz.a and liblz4.a, unmodified: each packs and unpacks a text. */
#include <assert.h>
#include <lz4.h>
#include <noisefloor.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { SIZE = 4096 };

struct buffers {
    char text[SIZE], packed[2 * SIZE], unpacked[SIZE];
};

static void *setup(void)
{
    struct buffers *buffers = calloc(1, sizeof *buffers);
    for (int at = 0, line = 0; at < SIZE - 32; line++)
        at += snprintf(buffers->text + at, 32, "line %d is %.2f\n", line, line / 7.0);
    return buffers;
}

static uint64_t checksum(const struct buffers *buffers, size_t packed_size)
{
    assert(packed_size < SIZE && memcmp(buffers->text, buffers->unpacked, SIZE) == 0);
    return crc32(0, (const Bytef *)buffers->packed, packed_size);
}

static uint64_t run_zlib(void *state)
{
    struct buffers *buffers = state;
    uLongf size = sizeof buffers->packed, unpacked_size = SIZE;
    compress((Bytef *)buffers->packed, &size, (Bytef *)buffers->text, SIZE);
    uncompress((Bytef *)buffers->unpacked, &unpacked_size, (Bytef *)buffers->packed, size);
    return checksum(buffers, size);
}

static uint64_t run_lz4(void *state)
{
    struct buffers *buffers = state;
    int size = LZ4_compress_default(buffers->text, buffers->packed, SIZE, sizeof buffers->packed);
    LZ4_decompress_safe(buffers->packed, buffers->unpacked, size, SIZE);
    return checksum(buffers, size);
}

NF_WORKLOAD(.name = "zlib", .setup = setup, .run = run_zlib);
NF_WORKLOAD(.name = "lz4", .setup = setup, .run = run_lz4);
