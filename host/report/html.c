#include "host/report/html.h"
#include <assert.h>
#include <stdarg.h>
#include <string.h>

#define LONGEST_TEXT 2047 /* bounds the size of a section */

static void write_escaped(FILE *out, const char *text)
{
    for (const char *at = text; *at && at - text < LONGEST_TEXT; at++) {
        if (strchr("&<>\"", *at))
            fputs(*at == '&' ? "&amp;" : *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&quot;", out);
        else
            putc((unsigned char)*at < ' ' ? '?' : *at, out);
    }
}

void html(FILE *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%') {
            putc(*at, out);
        } else if (*at == 's') {
            write_escaped(out, va_arg(args, const char *));
        } else {
            assert(at[0] == 'z' && at[1] == 'u');
            fprintf(out, "%zu", va_arg(args, size_t));
            at++;
        }
    }
    va_end(args);
}

void html_key(FILE *out, size_t colour, const char *text)
{
    html(out, "<span class=\"key c%zu\">%s</span> ", colour, text);
}

void html_table(FILE *out, const char *first, const char *const *headings, size_t count)
{
    html(out, "<div class=scroll><table><tr><th>%s</th>", first);
    for (size_t i = 0; i < count; i++)
        html(out, "<th>%s</th>", headings[i]);
    fputs("</tr>\n", out);
}

void html_table_end(FILE *out)
{
    fputs("</table></div>\n", out);
}
