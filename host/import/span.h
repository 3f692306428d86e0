/* Pieces of an input's text: lines, cells and numbers. Nothing is copied. */
#ifndef NF_HOST_IMPORT_SPAN_H
#define NF_HOST_IMPORT_SPAN_H
#include "core/text.h"

struct span {
    const char *at, *end;
};

static inline size_t span_size(struct span span)
{
    return (size_t)(span.end - span.at);
}

/* For "%.*s", cut to a length that suits a message. */
#define SPAN_ARGS(span) (int)NF_MIN(span_size(span), 60), (span).at

struct span span_of(const char *text);
struct span span_trim(struct span span);
/* These three ignore case. */
bool span_is(struct span span, const char *word);
bool span_is_any(struct span span, const char *comma_list);
bool span_starts(struct span span, const char *prefix);
/* NULL if the text is not there. */
const char *span_find(struct span span, const char *text);
/* Takes the next word off the front. */
struct span span_word(struct span *rest);
/* Copies a cell's text: a doubled quote becomes one, and a byte that is not UTF-8 a question mark.
 */
void span_copy(struct span span, char *out, size_t size);

/* The same for a name, less the apostrophe that keeps a formula text in a spreadsheet. */
void span_copy_name(struct span span, char *out, size_t size);

/* Starts as {whole text}. Lines end in LF, CRLF or CR. */
struct lines {
    struct span rest;
    size_t number; /* of the line last given */
};
bool next_line(struct lines *lines, struct span *line);

/* Splits at the separator, outside double quotes, and trims the cells. A space stands for any run
 * of blanks, and 0 for no separator. Returns the number of cells, of which MAX_CELLS are stored. */
#define MAX_CELLS 256
size_t split_cells(struct span line, char separator, struct span *cells);

#define SHEET_ERRORS "#n/a,#div/0!,#value!,#ref!,#num!"
enum number_kind {
    NOT_A_NUMBER,
    NO_VALUE, /* empty, NaN, an infinity, n/a, <not counted> */
    NUMBER,
    AMBIGUOUS, /* 1,234 or 1.234, while the decimal mark is unknown */
};
/* Takes signs, exponents and grouped digits. *mark is the decimal mark; if it is 0, a number that
 * shows which it is sets it. */
enum number_kind parse_number(struct span text, char *mark, double *value);

/* The usual case of parse_number, for hot loops; false leaves the text to it.
 * Up to 15 digits and one point: both operands of the division are exact, and so it rounds once. */
static inline bool parse_simple(struct span text, char mark, double *value)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *point = NULL;
    int64_t digits = 0;
    if (span_size(text) - 1 >= 15 || (unsigned char)(*text.at - '0') >= 10)
        return false;
    for (const char *at = text.at; at < text.end; at++) {
        if ((unsigned char)(*at - '0') < 10)
            digits = 10 * digits + (*at - '0');
        else if (*at == mark && mark && !point)
            point = at;
        else
            return false;
    }
    *value = point ? (double)digits / powers[text.end - point - 1] : (double)digits;
    return true;
}

/* The nanoseconds in ns, us, ms, s and their other spellings; 0 for any other word. */
double nanoseconds_in(struct span unit);
/* The product, without the error that binary fractions leave on a whole number. */
double scaled(double value, double factor);
#endif
