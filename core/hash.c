#include "core/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t nf_hash(const void *bytes, size_t size, uint64_t seed)
{
    return XXH64(bytes ? bytes : "", bytes ? size : 0, seed);
}
