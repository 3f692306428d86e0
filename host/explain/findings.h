/* Writing an explanation. Until findings_rank, a finding's share is its sum of excess time. */
#ifndef NF_HOST_EXPLAIN_FINDINGS_H
#define NF_HOST_EXPLAIN_FINDINGS_H
#include "host/explain/explain.h"

/* When the list is full, the new finding takes the place of the weakest. */
NF_PRINTF(5, 6)
struct finding *finding_add(struct explanation *out, enum cause cause, double excess,
                            const char *next, const char *format, ...);

/* Turns each excess into its share of the total, puts the strongest first and drops the slight. */
void findings_rank(struct explanation *out, double total);
void findings_sort(struct explanation *out);
/* The first with this cause, or NULL. */
struct finding *finding_with(struct explanation *out, enum cause cause);

/* Signed, as "+12.0%", or "+25x" from ten times up. */
struct nf_number signed_percent(double fraction);
/* Writes a distance in `start` with its unit, and as a time if the TSC's rate is known. */
void format_period(char *out, size_t size, const struct nf_run *run, double period);
#endif
