/* Writing HTML. Whatever these functions format is escaped; users' text goes through nothing else.
 * A tag is a literal, and may carry attributes: "td class=name". */
#ifndef NF_HOST_REPORT_HTML_H
#define NF_HOST_REPORT_HTML_H
#include "core/base.h"
#include <stdio.h>

NF_PRINTF(2, 3) void html_text(FILE *out, const char *format, ...);
NF_PRINTF(3, 4) void html_element(FILE *out, const char *tag, const char *format, ...);

/* A coloured word in a frame, and a legend's entry. The style is a class of style.css. */
void html_tag(FILE *out, const char *style, const char *text);
void html_key(FILE *out, size_t colour, const char *text);

/* Opens a table and writes its headings: the first, then the others. */
void html_table(FILE *out, const char *first, const char *const *headings, size_t count);
void html_table_end(FILE *out);
#endif
