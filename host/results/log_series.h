/* Gathers the records of one series of a log, in whatever order and state they come. */
#ifndef NF_HOST_RESULTS_LOG_SERIES_H
#define NF_HOST_RESULTS_LOG_SERIES_H
#include "core/log/pack.h"
#include "core/record.h"
#include "host/results/results.h"

/* Starts as all zeros. */
struct gathering {
    double *slots[NF_MAX_COLUMNS]; /* the values, by their place in a row */
    size_t slot_count;
    size_t slot_of[NF_MAX_COLUMNS]; /* by column */
    struct nf_round announced;      /* by the last `round` record */
    uint64_t written;               /* samples that the log should have */
};

uint64_t field_count(const struct nf_record *record, const char *key);
/* The index of the field's value among the names; 0 if it is absent or unknown. */
size_t field_choice(const struct nf_record *record, const char *key, const char *const *names,
                    size_t count);
/* Sets a fact for each field from the given one on. */
void fields_to_facts(const struct nf_record *record, size_t skipped, struct nf_facts *facts);

/* False if the record makes no sense; it then counts as damaged. */
bool gather_record(struct gathering *gathering, struct nf_series *series,
                   const struct nf_record *record);
/* Hands the values to the series' columns. The logged summaries stay only if asked, or if there are
 * no samples to make them from. */
void gather_finish(struct gathering *gathering, struct nf_series *series, bool keep_summaries);
#endif
