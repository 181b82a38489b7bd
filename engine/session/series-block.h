/* The blobs of a series' pyramid.
 *
 * Private to engine/session. Any thread. */
#pragma once

#include "engine/session/columns.h"
#include "engine/session/series.h"

#define DRT_SERIES_BLOCK 256 /* entries */
#define DRT_SERIES_FANOUT_BITS 4
#define DRT_SERIES_FANOUT (1 << DRT_SERIES_FANOUT_BITS)
#define DRT_SERIES_LEVELS 10

const GByteArray *drt_series_pack(DrtPacker *packer, uint32_t level, const DrtSeriesEntry *entries,
                                  uint32_t count);

/* Returns how many it held, up to DRT_SERIES_BLOCK; 0 if it is damaged. */
uint32_t drt_series_unpack(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
                           uint32_t level, DrtSeriesEntry *entries);
