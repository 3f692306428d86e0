/* The numbers of host/import/span.h, as programs and spreadsheets of any locale write them. */
#include "host/import/span.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST 64

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Spaces of any width and apostrophes become '_', and the minus sign '-'. */
static bool normalise(struct span text, char *out)
{
    static const struct {
        const char *from;
        char to;
    } spellings[] = {{"\xc2\xa0", '_'},
                     {"\xe2\x80\xaf", '_'},
                     {"\xe2\x80\x89", '_'},
                     {"\xe2\x80\x99", '_'},
                     {"\xe2\x88\x92", '-'},
                     {" ", '_'},
                     {"'", '_'}};
    if (span_size(text) >= LONGEST || memchr(text.at, '\0', span_size(text)))
        return false;
    while (text.at < text.end) {
        size_t i = is_digit(*text.at) ? ARRAY_LEN(spellings) : 0;
        while (i < ARRAY_LEN(spellings) && !span_starts(text, spellings[i].from))
            i++;
        *out++ = i < ARRAY_LEN(spellings) ? spellings[i].to : *text.at;
        text.at += i < ARRAY_LEN(spellings) ? strlen(spellings[i].from) : 1;
    }
    *out = '\0';
    return true;
}

/* Reads the text with this decimal mark. Groups have three digits, or in India two before the last.
 */
static bool read_with(const char *at, char mark, double *value)
{
    char plain[LONGEST], *out = plain, grouping = 0, *end;
    if (*at == '-' || *at == '+')
        *out++ = *at++;
    size_t run = 0;
    for (bool leading_zero = *at == '0';
         is_digit(*at) || (*at && *at != mark && strchr(".,_", *at)); at++) {
        if (is_digit(*at)) {
            *out++ = *at;
            run++;
            continue;
        }
        if (leading_zero || run < (grouping ? 2 : 1) || run > 3 || (grouping && *at != grouping))
            return false;
        grouping = *at;
        run = 0;
    }
    if (grouping && (run != 3 || (*at && *at != mark)))
        return false;
    for (; *at; at++) {
        if (*at != mark && !strchr("0123456789eE+-", *at))
            return false;
        *out++ = *at == mark ? '.' : *at;
    }
    *out = '\0';
    *value = strtod(plain, &end);
    return end > plain && !*end;
}

enum number_kind parse_number(struct span text, char *mark, double *value)
{
    char normal[LONGEST];
    double with_comma;
    if (span_size(text) == 0)
        return NO_VALUE;
    if (parse_simple(text, *mark, value))
        return NUMBER;
    if (!is_digit(text.end[-1]) &&
        span_is_any(text,
                    "-,nan,-nan,inf,-inf,+inf,infinity,-infinity,na,n/a,null,none," SHEET_ERRORS ","
                    "<not counted>,<not supported>"))
        return NO_VALUE;
    if (!normalise(text, normal))
        return NOT_A_NUMBER;
    bool by_point = *mark != ',' && read_with(normal, '.', value);
    bool by_comma = *mark != '.' && read_with(normal, ',', &with_comma);
    if (by_point && by_comma && *value != with_comma)
        return AMBIGUOUS;
    if (!by_point && !by_comma)
        return NOT_A_NUMBER;
    if (by_point != by_comma)
        *mark = by_point ? '.' : ',';
    *value = by_point ? *value : with_comma;
    /* Sums and differences of values must stay finite. */
    return fabs(*value) < 1e100 ? NUMBER : NO_VALUE;
}

double nanoseconds_in(struct span unit)
{
    return span_is_any(unit, "ns,nsec")                             ? 1
           : span_is_any(unit, "us,usec,\xc2\xb5s,\xce\xbcs,\xb5s") ? 1e3
           : span_is_any(unit, "ms,msec")                           ? 1e6
           : span_is_any(unit, "s,sec,seconds")                     ? 1e9
                                                                    : 0;
}

double scaled(double value, double factor)
{
    double product = value * factor, whole = round(product);
    return fabs(product - whole) <= fabs(whole) * 1e-15 ? whole : product;
}
