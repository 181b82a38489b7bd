/* What to draw for a range of time, at a cost that depends on pixels and not on events.
 *
 * Query on the session's thread. The result is immutable and may go to any thread. */
#pragma once

#include "engine/session/session.h"

/* Whatever is narrower than this folds into runs. */
#define DRT_FOLD_PX 3

/* One event, or a run of small ones, which is described by its longest event. */
typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    uint64_t count; /* above 1 in a run */
    int64_t longest_ns;
    DrtEventRef event;
    const char *name;
    DrtColourKey colour;
    uint8_t kind; /* DrtKind */
    uint8_t depth;
    uint8_t flags; /* DrtEventFlags */
} DrtSlice;

/* Where submits or spans were dropped. */
typedef struct {
    int64_t start_ns;
    int64_t end_ns; /* equal to the start if their span is not known */
    uint64_t dropped_events;
} DrtGap;

typedef struct {
    uint32_t track;
    const DrtSlice *slices; /* by depth, then by time; not clipped to the range */
    uint32_t slice_count;
    const DrtGap *gaps; /* by time */
    uint32_t gap_count;
} DrtTimelineTrack;

typedef struct {
    uint32_t stream;
    int64_t start_ns;
    int64_t end_ns;
    uint32_t width_px;
    const uint32_t *tracks; /* their ids; NULL for all the stream's tracks, by id */
    uint32_t track_count;
} DrtTimelineQuery;

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    const DrtTimelineTrack *tracks; /* in the query's order */
    uint32_t track_count;
    const DrtLinkMessage *links; /* thinned out where they are too dense to tell apart */
    uint32_t link_count;
} DrtTimeline;

DrtTimeline *drt_timeline_query(DrtSession *session, const DrtTimelineQuery *query, GError **error);
void drt_timeline_unref(DrtTimeline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtTimeline, drt_timeline_unref)
