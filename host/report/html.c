#include "host/report/html.h"
#include "core/text.h"
#include <string.h>

static void write_escaped(FILE *out, const char *format, va_list args)
{
    char text[2048];
    nf_vformat(text, sizeof text, format, args);
    for (const char *at = text; *at; at++) {
        if (strchr("&<>\"", *at))
            fputs(*at == '&' ? "&amp;" : *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&quot;", out);
        else
            putc((unsigned char)*at < ' ' ? '?' : *at, out);
    }
}

void html_text(FILE *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    write_escaped(out, format, args);
    va_end(args);
}

void html_element(FILE *out, const char *tag, const char *format, ...)
{
    fprintf(out, "<%s>", tag);
    va_list args;
    va_start(args, format);
    write_escaped(out, format, args);
    va_end(args);
    fprintf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void html_tag(FILE *out, const char *style, const char *text)
{
    fprintf(out, "<span class=\"tag %s\">", style);
    html_text(out, "%s", text);
    fputs("</span> ", out);
}

void html_key(FILE *out, size_t colour, const char *text)
{
    fprintf(out, "<span class=\"key c%zu\">", colour);
    html_text(out, "%s", text);
    fputs("</span> ", out);
}

void html_table(FILE *out, const char *first, const char *const *headings, size_t count)
{
    fputs("<div class=scroll><table><tr>", out);
    html_element(out, "th", "%s", first);
    for (size_t i = 0; i < count; i++)
        html_element(out, "th", "%s", headings[i]);
    fputs("</tr>\n", out);
}

void html_table_end(FILE *out)
{
    fputs("</table></div>\n", out);
}
