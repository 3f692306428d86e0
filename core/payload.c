/* Packed, a payload is a magic word, a count of parts, and the parts: each a 64-bit size and its
 * bytes, padded to a multiple of 8. The plan comes first, then four parts per variant. */
#include "core/payload.h"

#include <string.h>

#define MAGIC             UINT64_C(0x3164616f6c70666e) /* "nfpload1" */
#define PARTS_PER_VARIANT 4

static size_t put_part(char *out, size_t at, const void *bytes, uint64_t size)
{
    size_t padded = align_up(size, 8);
    if (out) {
        memcpy(out + at, &size, 8);
        memcpy(out + at + 8, bytes, size);
        memset(out + at + 8 + size, 0, padded - size);
    }
    return at + 8 + padded;
}

static size_t put_text(char *out, size_t at, const char *text)
{
    return put_part(out, at, text, strlen(text) + 1);
}

size_t nf_payload_pack(const struct nf_payload *payload, void *out)
{
    uint64_t header[] = {MAGIC, 1 + PARTS_PER_VARIANT * payload->variant_count};
    if (out)
        memcpy(out, header, sizeof header);
    size_t at = put_text(out, sizeof header, payload->plan);
    for (size_t i = 0; i < payload->variant_count; i++) {
        const struct nf_variant *variant = &payload->variants[i];
        at = put_text(out, at, variant->name);
        at = put_text(out, at, variant->compiler);
        at = put_text(out, at, variant->flags);
        at = put_part(out, at, variant->elf, variant->elf_size);
    }
    return at;
}

struct cursor {
    const uint64_t *at;
    size_t words_left;
};

static const char *take_part(struct cursor *cursor, size_t *size)
{
    if (cursor->words_left == 0 || *cursor->at > (cursor->words_left - 1) * 8)
        return NULL;
    const char *bytes = (const char *)(cursor->at + 1);
    *size = *cursor->at;
    size_t words = 1 + align_up(*size, 8) / 8;
    cursor->at += words;
    cursor->words_left -= words;
    return bytes;
}

static bool take_text(struct cursor *cursor, const char **text)
{
    size_t size = 0;
    *text = take_part(cursor, &size);
    return *text && size > 0 && (*text)[size - 1] == '\0';
}

bool nf_payload_open(struct nf_payload *payload, const void *bytes, size_t size,
                     struct nf_error *error)
{
    const uint64_t *header = bytes;
    if (size < 16 || header[0] != MAGIC)
        return nf_fail(error, "no workloads are linked in; make this file with `noisefloor image`");
    struct cursor cursor = {header + 2, size / 8 - 2};
    payload->variant_count = header[1] / PARTS_PER_VARIANT;
    bool whole = payload->variant_count >= 1 && payload->variant_count <= NF_MAX_VARIANTS &&
                 take_text(&cursor, &payload->plan);
    for (size_t i = 0; whole && i < payload->variant_count; i++) {
        struct nf_variant *variant = &payload->variants[i];
        whole = take_text(&cursor, &variant->name) && take_text(&cursor, &variant->compiler) &&
                take_text(&cursor, &variant->flags);
        variant->elf = take_part(&cursor, &variant->elf_size);
        whole = whole && variant->elf;
    }
    return whole || nf_fail(error, "the linked-in workloads are damaged; write the image again");
}
