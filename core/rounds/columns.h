/* For modes that make rows of their own. */
#ifndef NF_CORE_ROUNDS_COLUMNS_H
#define NF_CORE_ROUNDS_COLUMNS_H
#include "core/rounds/trial.h"

void nf_add_column(struct nf_trial *trial, const char *name, const char *unit, enum nf_role role,
                   double step);
/* It is unavailable where SMIs cannot be seen, and so must be the last of its row. */
void nf_add_smi_column(struct nf_trial *trial);
#endif
