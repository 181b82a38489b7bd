/* A stranger's bytes, borrowed, which cannot be read past their end. Any thread. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    const uint8_t *bytes;
    size_t size_bytes;
} DrtSlab;

/* Both give what there is of it. */
static inline DrtSlab drt_slab_cut(DrtSlab whole, uint64_t offset, uint64_t size_bytes)
{
    offset = MIN(offset, whole.size_bytes);
    return (DrtSlab){offset ? whole.bytes + offset : whole.bytes,
                     MIN(size_bytes, whole.size_bytes - offset)};
}

static inline DrtSlab drt_slab_skip(DrtSlab whole, uint64_t offset)
{
    return drt_slab_cut(whole, offset, UINT64_MAX);
}

/* Little-endian, of up to 8 bytes; 0 if it is not all there. */
static inline uint64_t drt_slab_read(DrtSlab slab, uint64_t offset, size_t size_bytes)
{
    uint64_t number = 0;
    if (offset < slab.size_bytes && size_bytes <= slab.size_bytes - offset)
        memcpy(&number, slab.bytes + offset, size_bytes);
    return GUINT64_FROM_LE(number);
}

#define U32(slab, offset) ((uint32_t)drt_slab_read(slab, offset, 4))
#define U64(slab, offset) drt_slab_read(slab, offset, 8)

/* Up to any NUL, as one line of valid UTF-8. */
char *drt_slab_dup_text(DrtSlab slab);
