#include "core/text.h"

#include <math.h>
#include <stb/stb_sprintf.h>
#include <string.h>

#define PRINT_SIZE 2048

size_t nf_vformat(char *out, size_t size, const char *format, va_list args)
{
    if (size == 0)
        return 0;
    stbsp_vsnprintf(out, (int)size, format, args);
    return strlen(out);
}

size_t nf_format(char *out, size_t size, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t length = nf_vformat(out, size, format, args);
    va_end(args);
    return length;
}

void nf_append(char *out, size_t size, const char *format, ...)
{
    size_t length = strlen(out);
    va_list args;
    va_start(args, format);
    nf_vformat(out + length, size - length, format, args);
    va_end(args);
}

void nf_copy_text(char *out, size_t size, const char *text)
{
    if (text[nf_format(out, size, "%s", text)])
        memcpy(out + size - sizeof "...", "...", sizeof "...");
}

bool nf_fail(struct nf_error *error, const char *format, ...)
{
    struct nf_error made; /* an argument may be the error's old text */
    va_list args;
    va_start(args, format);
    nf_vformat(made.text, sizeof made.text, format, args);
    va_end(args);
    *error = made;
    return false;
}

struct nf_number nf_number(double value)
{
    struct nf_number number = {"-"};
    double size = fabs(value);
    if (!isfinite(value))
        return number;
    if (size >= 1e15 || (size < 1000 && value != floor(value)))
        nf_format(number.text, sizeof number.text, "%.4g", value);
    else
        nf_format(number.text, sizeof number.text, "%.0f", value + 0.0);
    return number;
}

struct nf_number nf_percent(double fraction)
{
    struct nf_number number = {"-"};
    double percent = 100 * fraction, size = fabs(percent);
    int decimals = size >= 100 || size == 0 ? 0 : size >= 10 ? 1 : size >= 0.1 ? 2 : 3;
    if (fraction > 0 && percent < 0.001)
        nf_format(number.text, sizeof number.text, "<.001%%");
    else if (isfinite(percent))
        nf_format(number.text, sizeof number.text, "%.*f%%", decimals, percent);
    return number;
}

static void write_plain(nf_writer *write, char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if ((text[i] < ' ' || text[i] > '~') && text[i] != '\n')
            text[i] = '?';
    write(text, size);
}

void nf_print(nf_writer *write, const char *format, ...)
{
    char text[PRINT_SIZE];
    va_list args;
    va_start(args, format);
    size_t size = nf_vformat(text, sizeof text, format, args);
    va_end(args);
    write_plain(write, text, size);
}

static size_t fitting_length(const char *text, size_t room)
{
    size_t length = strcspn(text, "\n");
    if (length <= room)
        return length;
    for (size_t cut = room; cut > 0; cut--)
        if (text[cut] == ' ')
            return cut;
    return room;
}

void nf_print_folded(nf_writer *write, const char *lead, const char *format, ...)
{
    char text[PRINT_SIZE];
    va_list args;
    va_start(args, format);
    nf_vformat(text, sizeof text, format, args);
    va_end(args);

    /* The last column stays free: some screens move down when it is written. */
    int indent = (int)NF_MIN(strlen(lead), NF_COLUMNS / 2);
    const char *rest = text;
    do {
        size_t length = fitting_length(rest, NF_COLUMNS - 1 - (size_t)indent);
        nf_print(write, "%-*.*s%.*s\n", indent, indent, rest == text ? lead : "", (int)length,
                 rest);
        rest += length;
        rest += *rest == ' ' || *rest == '\n';
    } while (*rest);
}
