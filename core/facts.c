#include "core/facts.h"

#include "core/text.h"
#include <string.h>

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

const char *nf_fact_next(const struct nf_facts *facts, const char *key)
{
    const char *next = key ? after(after(key)) : facts->text;
    return next < facts->text + facts->used ? next : NULL;
}

static const char *find(const struct nf_facts *facts, const char *wanted)
{
    const char *key = nf_fact_next(facts, NULL);
    while (key && strcmp(key, wanted) != 0)
        key = nf_fact_next(facts, key);
    return key;
}

void nf_fact_set(struct nf_facts *facts, const char *key, const char *format, ...)
{
    char entry[64 + 512];
    size_t size = nf_format(entry, 64, "%s", key) + 1;
    va_list args;
    va_start(args, format);
    size += nf_vformat(entry + size, 512, format, args) + 1;
    va_end(args);

    const char *old = find(facts, entry);
    size_t at = old ? (size_t)(old - facts->text) : facts->used;
    size_t old_size = old ? (size_t)(after(after(old)) - old) : 0;
    if (facts->used - old_size + size > sizeof facts->text)
        return;
    memmove(facts->text + at + size, facts->text + at + old_size, facts->used - at - old_size);
    memcpy(facts->text + at, entry, size);
    facts->used += size - old_size;
}

const char *nf_fact(const struct nf_facts *facts, const char *key)
{
    const char *found = find(facts, key);
    return found ? after(found) : "";
}

bool nf_fact_is(const struct nf_facts *facts, const char *key, const char *value)
{
    return strcmp(nf_fact(facts, key), value) == 0;
}

uint64_t nf_fact_u64(const struct nf_facts *facts, const char *key)
{
    const char *text = nf_fact(facts, key);
    uint64_t value;
    return nf_scan_u64(&text, &value) ? value : 0;
}
