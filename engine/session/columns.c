#include "engine/session/columns.h"

#include <zstd.h>

#define COLUMN_BYTES ((size_t)DRT_MAX_COLUMN_VALUES * 10 + 64)
#define HEADER_BYTES (DRT_MAX_BLOB_COLUMNS * 10)
#define MAX_CONTENT_BYTES (HEADER_BYTES + DRT_MAX_BLOB_COLUMNS * COLUMN_BYTES)

/* A column this large gets entropy tables of its own. */
#define OWN_TABLES_BYTES 512
#define NOISE_HASH_BITS 9

struct DrtPacker {
    ZSTD_CCtx *context;
    uint8_t *columns; /* only the pages that get used take memory */
    GByteArray *blob;
};

struct DrtUnpacker {
    ZSTD_DCtx *context;
    GByteArray *content;
};

DrtPacker *drt_packer_new(void)
{
    DrtPacker *self = g_new(DrtPacker, 1);
    *self = (DrtPacker){ZSTD_createCCtx(), g_malloc(DRT_MAX_BLOB_COLUMNS * COLUMN_BYTES),
                        g_byte_array_new()};
    ZSTD_CCtx_setParameter(self->context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(self->context, ZSTD_c_checksumFlag, 1);
    return self;
}

void drt_packer_free(DrtPacker *self)
{
    ZSTD_freeCCtx(self->context);
    g_free(self->columns);
    g_byte_array_unref(self->blob);
    g_free(self);
}

void drt_packer_begin(DrtPacker *self, uint8_t **cursors, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        cursors[i] = self->columns + i * COLUMN_BYTES;
}

void drt_packer_expect_noise(DrtPacker *self)
{
    ZSTD_CCtx_setParameter(self->context, ZSTD_c_hashLog, NOISE_HASH_BITS);
}

static void compress(DrtPacker *self, ZSTD_outBuffer *out, const uint8_t *start, const uint8_t *end,
                     ZSTD_EndDirective directive)
{
    ZSTD_inBuffer in = {start, end - start, 0};
    size_t result = ZSTD_compressStream2(self->context, out, &in, directive);
    /* The output always has room, which leaves running out of memory. */
    if (ZSTD_isError(result))
        g_error("Cannot compress a block: %s", ZSTD_getErrorName(result));
}

const GByteArray *drt_packer_end(DrtPacker *self, uint8_t *const *cursors, uint32_t count)
{
    uint8_t *starts[DRT_MAX_BLOB_COLUMNS];
    drt_packer_begin(self, starts, count);

    uint8_t header[HEADER_BYTES];
    uint8_t *header_end = header;
    size_t total_bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        drt_put_unsigned(&header_end, cursors[i] - starts[i]);
        total_bytes += cursors[i] - starts[i];
    }
    total_bytes += header_end - header;

    g_byte_array_set_size(self->blob, ZSTD_compressBound(total_bytes) + HEADER_BYTES);
    ZSTD_outBuffer out = {self->blob->data, self->blob->len, 0};
    ZSTD_CCtx_setPledgedSrcSize(self->context, total_bytes);
    compress(self, &out, header, header_end, ZSTD_e_continue);
    for (uint32_t i = 0; i < count; i++)
        compress(self, &out, starts[i], cursors[i],
                 cursors[i] - starts[i] >= OWN_TABLES_BYTES ? ZSTD_e_flush : ZSTD_e_continue);
    compress(self, &out, header, header, ZSTD_e_end);
    ZSTD_CCtx_setParameter(self->context, ZSTD_c_hashLog, 0);
    return g_byte_array_set_size(self->blob, out.pos);
}

DrtUnpacker *drt_unpacker_new(void)
{
    DrtUnpacker *self = g_new(DrtUnpacker, 1);
    *self = (DrtUnpacker){ZSTD_createDCtx(), g_byte_array_new()};
    return self;
}

void drt_unpacker_free(DrtUnpacker *self)
{
    ZSTD_freeDCtx(self->context);
    g_byte_array_unref(self->content);
    g_free(self);
}

bool drt_unpacker_open(DrtUnpacker *self, const void *blob, size_t size_bytes,
                       DrtBlobColumn *columns, uint32_t count)
{
    /* The values for an unknown size and for an error are above the limit too. */
    unsigned long long total_bytes = ZSTD_getFrameContentSize(blob, size_bytes);
    if (total_bytes > MAX_CONTENT_BYTES)
        return false;
    uint8_t *content = g_byte_array_set_size(self->content, total_bytes)->data;
    if (ZSTD_decompressDCtx(self->context, content, total_bytes, blob, size_bytes) != total_bytes)
        return false;

    DrtBlobColumn header = {content, 0, total_bytes};
    for (uint32_t i = 0; i < count; i++) {
        uint64_t column_bytes = drt_take_unsigned(&header);
        if (column_bytes > COLUMN_BYTES)
            return false;
        columns[i] = (DrtBlobColumn){.size_bytes = column_bytes};
    }
    size_t offset = header.at;
    for (uint32_t i = 0; i < count; i++) {
        if (offset + columns[i].size_bytes > total_bytes)
            return false;
        columns[i].bytes = content + offset;
        offset += columns[i].size_bytes;
    }
    return offset == total_bytes;
}

bool drt_columns_are_spent(const DrtBlobColumn *columns, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (columns[i].at != columns[i].size_bytes)
            return false;
    }
    return true;
}

uint64_t drt_take_long_unsigned(DrtBlobColumn *column)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = drt_take_byte(column);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}
