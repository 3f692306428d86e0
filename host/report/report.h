/* One self-contained HTML page. */
#ifndef NF_HOST_REPORT_H
#define NF_HOST_REPORT_H
#include "host/compare/compare.h"
#include <stdio.h>

#define PAGE_START "<!DOCTYPE html>"

/* b may be NULL. The stream can tell its position, which is how the
 * page is kept under 2 MB. */
void report_write(FILE *out, const struct results *a, const struct results *b,
                  const struct compare_options *options);
#endif
