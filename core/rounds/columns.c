#include "core/rounds/columns.h"

void nf_add_column(struct nf_trial *trial, const char *name, const char *unit, enum nf_role role,
                   double step)
{
    struct nf_column *column = &trial->columns[trial->series.column_count++];
    *column = nf_column_make(name, unit, role);
    column->step = step;
}

void nf_add_smi_column(struct nf_trial *trial)
{
    nf_add_column(trial, "smis", "events", NF_ROLE_SMIS, 1);
    struct nf_column *column = &trial->columns[trial->series.column_count - 1];
    if (!(trial->series.witness.flags & NF_FLAG_SMI)) {
        column->state = NF_COLUMN_UNAVAILABLE;
        nf_format(column->note, sizeof column->note, "SMIs cannot be counted here");
    }
}
