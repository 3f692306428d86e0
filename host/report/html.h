/* Writing HTML. */
#ifndef NF_HOST_REPORT_HTML_H
#define NF_HOST_REPORT_HTML_H
#include "core/base.h"
#include <stdio.h>

/* The format is markup, and takes %s, %zu and %% only. Each string is escaped; users' text goes
 * through nothing else. */
NF_PRINTF(2, 3) void html(FILE *out, const char *format, ...);

/* A legend's entry. */
void html_key(FILE *out, size_t colour, const char *text);

/* Opens a table and writes its headings: the first, then the others. */
void html_table(FILE *out, const char *first, const char *const *headings, size_t count);
void html_table_end(FILE *out);
#endif
