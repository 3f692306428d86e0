#include "core/log/pack.h"

struct reader {
    const unsigned char *at, *end;
    uint64_t bits;
    int held; /* negative once more was taken than there was */
    bool bad;
};

static uint8_t digit_values[256];

static inline void refill(struct reader *reader)
{
    for (; reader->held <= 58 && reader->at < reader->end; reader->held += 6)
        reader->bits |= (uint64_t)digit_values[*reader->at++] << reader->held;
}

/* At most 32 bits. */
static inline uint64_t take(struct reader *reader, unsigned bits)
{
    if (reader->held < (int)bits)
        refill(reader);
    uint64_t value = reader->bits & (BIT64(bits) - 1);
    reader->bits >>= bits;
    reader->held -= (int)bits;
    return value;
}

static inline uint64_t take_wide(struct reader *reader, unsigned bits)
{
    uint64_t low = take(reader, NF_MIN(bits, 32));
    return bits <= 32 ? low : low | take(reader, bits - 32) << 32;
}

static uint64_t take_number(struct reader *reader)
{
    unsigned length = (unsigned)take(reader, 7);
    reader->bad |= length > 64;
    return length == 0 || length > 64 ? 0 : BIT64(length - 1) | take_wide(reader, length - 1);
}

static inline uint64_t take_residual(struct reader *reader, unsigned k)
{
    if (reader->held <= NF_RICE_ESCAPE)
        refill(reader);
    unsigned ones = (unsigned)__builtin_ctzll(~reader->bits | BIT64(NF_RICE_ESCAPE));
    take(reader, NF_MIN(ones + 1, NF_RICE_ESCAPE));
    return ones == NF_RICE_ESCAPE ? take_number(reader)
                                  : (uint64_t)ones << k | take_wide(reader, k);
}

static uint64_t unzigzag(uint64_t code)
{
    return code >> 1 ^ (0 - (code & 1));
}

static void take_column(struct reader *reader, const struct nf_rows *rows, uint64_t *out,
                        size_t count, size_t sources_end)
{
    size_t source = take(reader, 5);
    uint64_t slope = source ? take_number(reader) : 0, base = unzigzag(take_number(reader));
    unsigned k = (unsigned)take(reader, 6);
    reader->bad |= source >= sources_end;
    for (size_t i = 0; i < count && !reader->bad; i++) {
        uint64_t value = base;
        if (source)
            value += rows->words[i * rows->width + source] * slope >> NF_SLOPE_BITS;
        if (k != NF_RICE_NONE)
            value += unzigzag(take_residual(reader, k));
        out[i * rows->width] = value;
    }
}

bool nf_unpack(const char *text, size_t size, struct nf_rows *rows)
{
    for (uint8_t i = 0; i < 64; i++)
        digit_values[(unsigned char)NF_BASE64[i]] = i;
    struct reader reader = {.at = (const unsigned char *)text,
                            .end = (const unsigned char *)text + size};
    rows->count = take(&reader, 12);
    rows->width = take(&reader, 6);
    if (rows->count == 0 || rows->count > NF_MAX_BLOCK || rows->width < NF_ROW_VALUES ||
        rows->width > NF_MAX_WIDTH)
        return false;
    for (size_t column = NF_ROW_FLAGS; column < rows->width; column++)
        take_column(&reader, rows, rows->words + column, rows->count, column);
    uint64_t *start = rows->words + NF_ROW_START;
    *start = take_number(&reader);
    if (rows->count > 1)
        take_column(&reader, rows, start + rows->width, rows->count - 1, rows->width);
    for (size_t i = 1; i < rows->count; i++)
        start[i * rows->width] += start[(i - 1) * rows->width];
    return !reader.bad && reader.held >= 0;
}
