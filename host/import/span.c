#include "host/import/span.h"

#include <string.h>
#include <strings.h>

struct span span_of(const char *text)
{
    return (struct span){text, text + strlen(text)};
}

/* The length of the blank at this point: a control character, a space, or a no-break space. */
static size_t blank_at(const char *at, const char *end)
{
    if ((unsigned char)*at <= ' ')
        return 1;
    return *at == '\xc2' && end - at >= 2 && at[1] == '\xa0' ? 2 : 0;
}

struct span span_trim(struct span span)
{
    for (size_t blank; span.at < span.end && (blank = blank_at(span.at, span.end));)
        span.at += blank;
    while (span.at < span.end) {
        if (blank_at(span.end - 1, span.end))
            span.end--;
        else if (span_size(span) >= 2 && blank_at(span.end - 2, span.end) == 2)
            span.end -= 2;
        else
            break;
    }
    return span;
}

bool span_starts(struct span span, const char *prefix)
{
    return span_size(span) >= strlen(prefix) && strncasecmp(span.at, prefix, strlen(prefix)) == 0;
}

bool span_is(struct span span, const char *word)
{
    return span_size(span) == strlen(word) && span_starts(span, word);
}

bool span_is_any(struct span span, const char *comma_list)
{
    for (size_t length;; comma_list += length + 1) {
        length = strcspn(comma_list, ",");
        if (length == span_size(span) && strncasecmp(span.at, comma_list, length) == 0)
            return true;
        if (!comma_list[length])
            return false;
    }
}

const char *span_find(struct span span, const char *text)
{
    return memmem(span.at, span_size(span), text, strlen(text));
}

struct span span_word(struct span *rest)
{
    struct span word = span_trim(*rest);
    const char *at = word.at;
    while (at < word.end && (unsigned char)*at > ' ')
        at++;
    *rest = (struct span){at, word.end};
    return (struct span){word.at, at};
}

/* The length of the UTF-8 sequence here; 0 if it is none. */
static size_t character_at(const char *at, const char *end)
{
    unsigned char lead = (unsigned char)*at;
    size_t length = lead < 0x80   ? lead != 0
                    : lead < 0xc2 ? 0
                    : lead < 0xe0 ? 2
                    : lead < 0xf0 ? 3
                    : lead < 0xf5 ? 4
                                  : 0;
    for (size_t i = 1; i < length; i++)
        if (at + i >= end || (at[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

void span_copy(struct span span, char *out, size_t size)
{
    size_t used = 0;
    while (span.at < span.end) {
        size_t length = character_at(span.at, span.end), taken = NF_MAX(length, 1);
        if (used + taken >= size)
            break;
        memcpy(out + used, length ? span.at : "?", taken);
        used += taken;
        span.at += taken + (*span.at == '"' && span_size(span) > 1 && span.at[1] == '"');
    }
    out[used] = '\0';
}

void span_copy_name(struct span span, char *out, size_t size)
{
    span.at += span_size(span) > 1 && *span.at == '\'' && strchr("=+-@' ", span.at[1]);
    span_copy(span, out, size);
}

bool next_line(struct lines *lines, struct span *line)
{
    const char *at = lines->rest.at, *end = lines->rest.end;
    if (at >= end)
        return false;
    /* In short steps, or a file with only CR would be searched to its end for each line. */
    for (const char *stop = at; at == stop && stop < end;) {
        stop = at + NF_MIN((size_t)(end - at), 256);
        const char *found = memchr(at, '\n', (size_t)(stop - at)), *limit = found ? found : stop;
        found = memchr(at, '\r', (size_t)(limit - at));
        at = found ? found : limit;
    }
    *line = (struct span){lines->rest.at, at};
    /* A file converted twice has CR CR LF. */
    const char *feed = at;
    while (feed < end && *feed == '\r' && feed - at < 2)
        feed++;
    lines->rest.at = feed < end && *feed == '\n' ? feed + 1 : at + (at < end);
    lines->number++;
    return true;
}

static const char *closing_quote(const char *at, const char *end)
{
    for (; (at = memchr(at, '"', (size_t)(end - at))); at += 2)
        if (at + 1 == end || at[1] != '"')
            return at;
    return NULL;
}

size_t split_cells(struct span line, char separator, struct span *cells)
{
    if (separator == ' ')
        line = span_trim(line);
    char other = separator == ' ' ? '\t' : separator;
    size_t count = 0;
    for (const char *at = line.at;; at++) {
        while (at < line.end && (*at == ' ' || (*at == '\t' && separator != '\t')))
            at++;
        const char *first = at,
                   *closed = at < line.end && *at == '"' ? closing_quote(at + 1, line.end) : NULL;
        for (at = closed ? closed : at;
             at < line.end && ((*at != separator && *at != other) || !*at);)
            at++;
        struct span cell = closed ? (struct span){first + 1, closed} : (struct span){first, at};
        bool bare = cell.at == cell.end || NF_MIN(*cell.at, cell.end[-1]) > ' ';
        if (count < MAX_CELLS)
            cells[count] = bare ? cell : span_trim(cell);
        count++;
        if (at >= line.end)
            return count;
    }
}
