/* What an export carries beside its samples, so that it compares as the log would: key=value words,
 * escaped as in a record, whose keys start with "run.", "series.", "column." or "round.". */
#ifndef NF_HOST_MODEL_ABOUT_H
#define NF_HOST_MODEL_ABOUT_H
#include "host/model/results.h"

/* The words for those of the three that are not NULL, for the caller to free. A series' words
 * describe its columns only if it has rounds here, or no samples at all. */
char *about_words(const struct nf_run *run, const struct nf_series *series,
                  const struct nf_round *round);

/* An importer calls this last, when the series has its columns, samples and rounds, and what the
 * importer itself knows. The round is that of the row which had the words. Words for what is NULL
 * are passed over. */
void about_apply(const char *words, struct nf_run *run, struct nf_series *series,
                 struct nf_round *round);
#endif
