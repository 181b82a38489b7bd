/* What the parts of the timeline pane share: timeline-pane.c moves the view and follows the
 * selection, and timeline-loading.c fetches the scenes and figures for it. Main thread. */
#pragma once

#include "ui/session-scene.h"
#include "ui/timeline-pane.h"

struct _DrtTimelinePane {
    DrtPane parent_instance;
    DrtTimelineView *view;
    DrtSessionScene scene;
    DrtTimeRange bounds;
    DrtTimeRange range;         /* the view's, or where it is about to jump */
    DrtTimelineQuery requested; /* the latest */
    int64_t requested_end_ns;   /* where the stream ended then */
    gboolean is_partial;        /* it reached past the last finished frame */
    guint jump;
    gboolean jumping;
    DrtTimeRange last_extent;       /* of the selection */
    DrtShown where;                 /* which graphs it shows */
    DrtGraphQuery requested_graphs; /* the latest; it holds its board */
    DrtTimeRange figures_range;
    guint marks_hash; /* of those that the latest request was for */
};

/* The selected frame has come, or there are only counters. */
gboolean drt_timeline_is_ready(DrtTimelinePane *self);
/* Once a frame is selected. */
DrtTimeRange drt_timeline_get_selected_time(DrtDocument *document);
void drt_timeline_show_selection(DrtTimelinePane *self);

/* Than those that were last asked for. */
gboolean drt_timeline_needs_other_graphs(DrtTimelinePane *self);
gboolean drt_timeline_needs_other_marks(DrtTimelinePane *self);

void drt_timeline_request_scene(DrtTimelinePane *self);
void drt_timeline_request_scene_if_needed(DrtTimelinePane *self);
void drt_timeline_request_figures_if_needed(DrtTimelinePane *self);
