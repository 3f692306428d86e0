/* Lossless packing of a block of samples into base64. See docs/log-format.md. */
#ifndef NF_CORE_LOG_PACK_H
#define NF_CORE_LOG_PACK_H
#include "core/meter.h"

#define NF_MAX_BLOCK 2048 /* rows */
#define NF_MAX_WIDTH (NF_ROW_VALUES + NF_MAX_COLUMNS)

/* Rows of `width` words, as meter_sample writes them. */
struct nf_rows {
    uint64_t *words;
    size_t count, width;
};

/* Returns the length of the text, which is not terminated; 0 if it needs more than `size`. */
size_t nf_pack(const struct nf_rows *rows, char *text, size_t size);

/* rows->words holds NF_MAX_BLOCK * NF_MAX_WIDTH words. False if the text is no packed block. */
NF_MUST_CHECK bool nf_unpack(const char *text, size_t size, struct nf_rows *rows);

/* What both directions share. A column is predicted as base + (source * slope >> NF_SLOPE_BITS). */
#define NF_SLOPE_BITS  16
#define NF_RICE_ESCAPE 12 /* this many ones: the residual follows as a number */
#define NF_RICE_NONE   63 /* in place of a Rice parameter: every residual is 0 */
#define NF_BASE64      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
#endif
