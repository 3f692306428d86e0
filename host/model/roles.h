/* The one place that tells a column's meaning from its name: for files that do not state it. */
#ifndef NF_HOST_MODEL_ROLES_H
#define NF_HOST_MODEL_ROLES_H
#include "core/column.h"

/* Sets the role, and the quantity of a column with no unit, as far as the name and the unit show
 * them. What is known already stays, but that an event may get its kind. */
void column_infer_role(struct nf_column *column);
#endif
