/* The payload: the bundles and the linked-in plan in one block of bytes, which an image embeds and
 * the Linux runner takes unchanged. */
#ifndef NF_CORE_PAYLOAD_H
#define NF_CORE_PAYLOAD_H
#include "core/text.h"

#define NF_MAX_VARIANTS 8

struct nf_variant {
    const char *name;     /* "" when there is only one build */
    const char *compiler; /* its version line */
    const char *flags;
    const void *elf; /* the bundle; 8-byte aligned */
    size_t elf_size;
};

struct nf_payload {
    const char *plan;
    size_t variant_count;
    struct nf_variant variants[NF_MAX_VARIANTS];
};

/* Returns the packed size, and writes the bytes too unless out is NULL. */
size_t nf_payload_pack(const struct nf_payload *payload, void *out);
/* The payload points into the bytes, which are 8-byte aligned and may have padding after them. */
NF_MUST_CHECK bool nf_payload_open(struct nf_payload *payload, const void *bytes, size_t size,
                                   struct nf_error *error);
#endif
