/* Explanations on standard output. */
#ifndef NF_HOST_EXPLAIN_VIEW_H
#define NF_HOST_EXPLAIN_VIEW_H
#include "host/explain/explain.h"

void explanations_print(const struct explanations *explanations, enum nf_platform platform);
void explanations_print_json(const struct explanations *explanations, enum nf_platform platform);
#endif
