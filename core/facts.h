/* Named strings that describe a run or a series, kept in order and logged as they are. The struct
 * holds no pointers, so it can be copied or live in shared memory. docs/log-format.md lists the
 * keys that readers rely on. */
#ifndef NF_CORE_FACTS_H
#define NF_CORE_FACTS_H
#include "core/base.h"

struct nf_facts {
    size_t used;
    char text[4088]; /* key, NUL, value, NUL, ... */
};

/* Replaces an earlier value of the key. Values are cut at 511 bytes; a full store drops the fact.
 */
NF_PRINTF(3, 4) void nf_fact_set(struct nf_facts *facts, const char *key, const char *format, ...);

/* The value, or "" if there is none. */
const char *nf_fact(const struct nf_facts *facts, const char *key);
bool nf_fact_is(const struct nf_facts *facts, const char *key, const char *value);
/* The value as a whole number; 0 if there is none. */
uint64_t nf_fact_u64(const struct nf_facts *facts, const char *key);

/* The key after this one; NULL starts and ends the walk. */
const char *nf_fact_next(const struct nf_facts *facts, const char *key);
#endif
