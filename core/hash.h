/* The one checksum: XXH64 with seed 0, or seeded with an earlier hash to cover several pieces. */
#ifndef NF_CORE_HASH_H
#define NF_CORE_HASH_H
#include "core/base.h"

uint64_t nf_hash(const void *bytes, size_t size, uint64_t seed);
#endif
