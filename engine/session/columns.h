/* Columns of bytes and variable-length integers, compressed together as one zstd frame: the
 * container of every blob in a session.
 *
 * Private to engine/session. A packer or an unpacker is used by one thread at a time. */
#pragma once

#include "engine/session/model.h"

#define DRT_MAX_BLOB_COLUMNS 20
#define DRT_MAX_COLUMN_VALUES 65536

typedef struct DrtPacker DrtPacker;

DrtPacker *drt_packer_new(void);
void drt_packer_free(DrtPacker *self);

/* Points each cursor at an empty column with room for DRT_MAX_COLUMN_VALUES integers. */
void drt_packer_begin(DrtPacker *self, uint8_t **cursors, uint32_t count);

/* For the next blob: its repeats are near each other, so looking far for them wastes time. */
void drt_packer_expect_noise(DrtPacker *self);

/* Compresses what lies before the cursors. The result lasts until the next call. */
const GByteArray *drt_packer_end(DrtPacker *self, uint8_t *const *cursors, uint32_t count);

/* Integers are LEB128. The lengths of durations and arguments cannot be predicted, so up to four
 * bytes are coded without a branch on the length. Writing may spill three bytes past the end. */
#define DRT_MORE_BITS 0x80808080u

static inline void drt_put_unsigned(uint8_t **cursor, uint64_t value)
{
    uint8_t *at = *cursor;
    for (; G_UNLIKELY(value >> 28); value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    uint32_t spread = (value & 0x3fff) | (value & 0xfffc000) << 2;
    spread = (spread & 0x007f007f) | (spread & 0x3f803f80) << 1;
    unsigned last_bit = (31 ^ __builtin_clz(spread | 1)) & ~7u;
    uint32_t bytes = GUINT32_TO_LE(spread | (DRT_MORE_BITS & ((1u << last_bit) - 1)));
    memcpy(at, &bytes, sizeof bytes);
    *cursor = at + last_bit / 8 + 1;
}

static inline uint64_t drt_zigzag(int64_t value)
{
    return ((uint64_t)value << 1) ^ (uint64_t)(value >> 63);
}

static inline int64_t drt_unzigzag(uint64_t value)
{
    return (int64_t)((value >> 1) ^ -(value & 1));
}

static inline void drt_put_signed(uint8_t **cursor, int64_t value)
{
    drt_put_unsigned(cursor, drt_zigzag(value));
}

/* Reading past the end gives zeros, and leaves `at` beyond `size_bytes` to show it. */
typedef struct {
    const uint8_t *bytes;
    size_t at;
    size_t size_bytes;
} DrtBlobColumn;

typedef struct DrtUnpacker DrtUnpacker;

DrtUnpacker *drt_unpacker_new(void);
void drt_unpacker_free(DrtUnpacker *self);

/* False for a blob that is damaged or too large. The columns last until the next call. */
bool drt_unpacker_open(DrtUnpacker *self, const void *blob, size_t size_bytes,
                       DrtBlobColumn *columns, uint32_t count);

/* Whether each was read exactly to its end. */
bool drt_columns_are_spent(const DrtBlobColumn *columns, uint32_t count);

static inline uint8_t drt_take_byte(DrtBlobColumn *column)
{
    size_t at = column->at++;
    return at < column->size_bytes ? column->bytes[at] : 0;
}

uint64_t drt_take_long_unsigned(DrtBlobColumn *column);

static inline uint64_t drt_take_unsigned(DrtBlobColumn *column)
{
    uint32_t bytes = DRT_MORE_BITS;
    if (G_LIKELY(column->at + sizeof bytes <= column->size_bytes))
        memcpy(&bytes, column->bytes + column->at, sizeof bytes);
    bytes = GUINT32_FROM_LE(bytes);
    uint32_t ends = ~bytes & DRT_MORE_BITS;
    if (G_LIKELY(ends)) {
        column->at += __builtin_ctz(ends) / 8 + 1;
        bytes &= ends ^ (ends - 1);
        bytes = (bytes & 0x007f007f) | (bytes & 0x7f007f00) >> 1;
        return (bytes & 0x3fff) | (bytes & 0x3fff0000) >> 2;
    }
    return drt_take_long_unsigned(column);
}

static inline int64_t drt_take_signed(DrtBlobColumn *column)
{
    return drt_unzigzag(drt_take_unsigned(column));
}
