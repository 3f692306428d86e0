/* One field of a run or a series, as the log spells it. */
#ifndef NF_TESTS_FIELDS_H
#define NF_TESTS_FIELDS_H
#include "core/fields.h"
#include "core/text.h"
#include <string.h>

struct field_search {
    const char *key;
    char *text;
};

static inline void keep_if_wanted(void *context, const char *key, const char *value)
{
    struct field_search *search = context;
    if (strcmp(key, search->key) == 0)
        nf_format(search->text, NF_FIELD_VALUE_SIZE, "%s", value);
}

/* A text lasts for the next few calls. */
static inline struct field_search start_search(const char *key)
{
    static char texts[8][NF_FIELD_VALUE_SIZE];
    static size_t next;
    char *text = texts[next++ % ARRAY_LEN(texts)];
    text[0] = '\0';
    return (struct field_search){key, text};
}

/* "" if it is unknown. */
static inline const char *run_field(const struct nf_run *run, const char *key)
{
    struct field_search search = start_search(key);
    nf_run_fields(run, keep_if_wanted, &search);
    return search.text;
}

static inline const char *series_field(const struct nf_series *series, const char *key)
{
    struct field_search search = start_search(key);
    nf_series_fields(series, keep_if_wanted, &search);
    return search.text;
}
#endif
