/* Writes one counter's values over time, with their pyramid.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/columns.h"
#include "engine/session/database.h"

typedef struct DrtSeriesWriter DrtSeriesWriter;

/* From now on the counter counts as recorded. */
DrtSeriesWriter *drt_series_writer_new(DrtDatabase *database, DrtPacker *packer, uint32_t stream,
                                       uint32_t number);
void drt_series_writer_free(DrtSeriesWriter *self);

/* elapsed_ns is a frame's GPU time or NaN; for a streaming sample it is negative. */
void drt_series_writer_add(DrtSeriesWriter *self, int64_t start_ns, int64_t end_ns, double value,
                           double elapsed_ns);

/* Writes the blocks that are still filling, over their last versions. */
void drt_series_writer_save(DrtSeriesWriter *self);

/* Tells readers that a stream's counters are no longer what they loaded; 0 is every stream. */
void drt_revise_counters(DrtDatabase *database, uint32_t stream);
