/* The loader for bundles: static position-independent ELF files of workloads. */
#ifndef NF_CORE_BUNDLE_H
#define NF_CORE_BUNDLE_H
#include "abi/noisefloor_abi.h"
#include "core/text.h"

struct nf_bundle {
    const unsigned char *elf;
    size_t elf_size;
    size_t size;        /* in memory, with the thread-local block */
    size_t sealed_size; /* the leading part, which is never written after loading */
    size_t alignment;   /* the largest of any section */
    size_t tls_at;      /* where FS points, from the bundle's base */
    uint64_t code_hash; /* of the loadable bytes, unrelocated */
};

/* Checks the file, which must outlive the bundle. Runs none of its code. */
NF_MUST_CHECK bool nf_bundle_open(struct nf_bundle *bundle, const void *elf, size_t size,
                                  struct nf_error *error);

/* Copies and relocates it into bundle->size zeroed bytes, aligned to 8 at least; to run it, to
 * bundle->alignment. The table's names can be read whether or not the memory is executable. */
const struct nf_bundle_table *nf_bundle_load(const struct nf_bundle *bundle, void *base);

/* The function around an offset from the base, or NULL. *into is the distance from its start. */
const char *nf_bundle_symbol(const struct nf_bundle *bundle, uint64_t offset, uint64_t *into);
#endif
