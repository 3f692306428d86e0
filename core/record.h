/* The log's record lines: "@nf1 RUN NUMBER TYPE BODY *CHECKSUM". See docs/log-format.md. */
#ifndef NF_CORE_RECORD_H
#define NF_CORE_RECORD_H
#include "core/base.h"

#define NF_LOG_VERSION 1
#define NF_RECORD_SIZE 4000 /* with the newline: a tty in line mode drops what is past 4095 */
#define NF_RECORD_BODY (NF_RECORD_SIZE - 64)

struct nf_record {
    uint32_t version;
    uint32_t run;    /* differs between runs */
    uint64_t number; /* counts from 0 within a run */
    char type[16];
    const char *body; /* not terminated */
    size_t body_size;
};

/* Writes a line of at most NF_RECORD_SIZE bytes, and returns its length. */
size_t nf_record_format(const struct nf_record *record, char *line);

enum nf_record_scan { NF_NO_RECORD, NF_DAMAGED_RECORD, NF_INTACT_RECORD };

/* Finds the next record between *text and end, skipping any other text, and advances *text. */
enum nf_record_scan nf_record_scan(const char **text, const char *end, struct nf_record *record);

/* Most bodies are key=value words, escaped as in a web form's query. This decodes the
 * value of one key; false if it is absent. The first record, "run", has code-hash and plan-hash;
 * the last, "end", has outcome (an enum nf_outcome) and, if another boot may follow, boots. */
bool nf_record_field(const struct nf_record *record, const char *key, char *value, size_t size);

/* Walks the fields in order; *at starts as 0. */
#define NF_FIELD_KEY_SIZE 64
bool nf_record_next_field(const struct nf_record *record, size_t *at, char key[NF_FIELD_KEY_SIZE],
                          char *value, size_t size);

/* Writes a key or a value, unterminated, and returns its size. out holds 3 * length + 1 bytes. */
size_t nf_record_escape(const char *text, size_t length, char *out);
#endif
