/* What the files of the text view share. */
#ifndef NF_CORE_VIEW_PARTS_H
#define NF_CORE_VIEW_PARTS_H
#include "core/view.h"

/* A number that fits a table's cell of eight characters. */
struct nf_number nf_cell(double value);

void nf_view_histogram(nf_writer *write, const struct nf_column *column, size_t count);
void nf_view_series(nf_writer *write, const struct nf_run *run, const struct nf_series *series);

/* The body of a series from mode=gaps. */
void nf_view_gaps(nf_writer *write, const struct nf_run *run, const struct nf_series *series);
/* A table of the series from mode=paoloni, for which it returns true. */
bool nf_view_paoloni(nf_writer *write, const struct nf_run *run, bool brief);
#endif
