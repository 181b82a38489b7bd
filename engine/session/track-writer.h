/* Writes one track: its event blocks, its pyramid of summaries and its gaps.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/columns.h"
#include "engine/session/database.h"

typedef struct DrtTrackWriter DrtTrackWriter;

DrtTrackWriter *drt_track_writer_new(DrtDatabase *database, DrtPacker *packer, uint32_t stream,
                                     const DrtTrackMessage *track);
void drt_track_writer_free(DrtTrackWriter *self);

DrtTrackKind drt_track_writer_get_kind(const DrtTrackWriter *self);
uint64_t drt_track_writer_get_index(const DrtTrackWriter *self); /* of its next event */
void drt_track_writer_set_name(DrtTrackWriter *self, const char *name);

/* `passes` has the pass of each event. Returns when the last of them ends, or DRT_UNMEASURED. */
int64_t drt_track_writer_add(DrtTrackWriter *self, uint32_t frame, const DrtEvent *events,
                             const uint32_t *passes, uint32_t count);

/* Where the message has no span, the gap is a point: no earlier than fallback_ns. */
void drt_track_writer_add_gap(DrtTrackWriter *self, const DrtEventsMessage *message,
                              int64_t fallback_ns);

/* Writes the block that is still filling, over its last version. */
void drt_track_writer_save(DrtTrackWriter *self);

/* Ends that block if it began before the time, leaving the rest of its indices unused. One without
 * any measured event is taken to begin at fallback_ns. */
void drt_track_writer_close(DrtTrackWriter *self, int64_t before_ns, int64_t fallback_ns);
