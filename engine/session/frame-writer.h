/* Writes a stream's frames: their rows, their blocks of times, and the stream's totals.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/columns.h"
#include "engine/session/database.h"
#include "engine/session/trimmer.h"

typedef struct DrtFrameWriter DrtFrameWriter;

DrtFrameWriter *drt_frame_writer_new(DrtDatabase *database, DrtPacker *packer, uint32_t stream,
                                     int64_t start_ns);
void drt_frame_writer_free(DrtFrameWriter *self);

/* When the last frame that has ended did so. */
int64_t drt_frame_writer_get_boundary(const DrtFrameWriter *self);

/* From a frame that is old enough to have been judged a hitch or not, to that boundary. Both are
 * unmeasured before the first. */
DrtStretch drt_frame_writer_get_unjudged(const DrtFrameWriter *self);

/* Counts a message whose last event ended at end_ns, which may be unmeasured. */
void drt_frame_writer_count(DrtFrameWriter *self, const DrtEventsMessage *message, bool is_submit,
                            int64_t end_ns);
DrtFrame drt_frame_writer_end_frame(DrtFrameWriter *self, const DrtFrameMessage *message);
uint32_t drt_frame_writer_count_ended(const DrtFrameWriter *self);

/* Frames that have events but have not ended are saved as unfinished, until they do. A stream
 * without any frames ends at its last sample. */
void drt_frame_writer_save(DrtFrameWriter *self, int64_t sample_end_ns);
