/* A study on standard output. */
#ifndef NF_HOST_COMPARE_VIEW_H
#define NF_HOST_COMPARE_VIEW_H
#include "host/compare/compare.h"

void study_print(const struct study *study);
void study_print_json(const struct study *study);
#endif
