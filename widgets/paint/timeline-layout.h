/* Where things lie in a picture of a timeline, and what lies at a point.
 *
 * From the top: the ruler, the row of frames, then the tracks, which scroll. Track names fill a
 * gutter on the left. Pure functions: any thread. */
#pragma once

#include "widgets/paint/scene.h"

/* The track id of the row of frames. */
#define DRT_FRAMES_TRACK 0u

typedef struct {
    const DrtScene *scene;
    DrtAxis axis;
    int height;
    int lane_height;
    int tracks_y; /* below the ruler and the frames */
    int scroll_y;
    GHashTable *figures; /* a line of text for the title of each graph, by its id; or NULL */
} DrtTimelineLayout;

typedef struct {
    uint32_t track;
    guint lane;
    DrtTimeRange time;
} DrtTimelinePlace;

typedef struct {
    DrtTimelinePlace place;
    const DrtSpan *span; /* the scene's */
    gboolean is_gap;
} DrtHit;

DrtTimelineLayout drt_timeline_layout(const DrtScene *scene, DrtTimeRange view, int width,
                                      int height, int line_height, int scroll_y);

int drt_timeline_layout_track_height(const DrtTimelineLayout *layout, const DrtSceneTrack *track);
/* Of all tracks together. */
int drt_timeline_layout_content_height(const DrtTimelineLayout *layout);
int drt_timeline_layout_lane_y(const DrtTimelineLayout *layout, int track_y, guint lane);

/* The track at a height, and where its top is; or NULL. */
const DrtSceneTrack *drt_timeline_layout_find_track(const DrtTimelineLayout *layout, double y,
                                                    int *track_y);

/* False if the scene has no such lane. The box is at least a pixel wide and may be out of view. */
gboolean drt_timeline_layout_locate(const DrtTimelineLayout *layout, const DrtTimelinePlace *place,
                                    cairo_rectangle_int_t *box);
/* In a graph, what lies at a point is a gap or else the frame of that time. */
gboolean drt_timeline_layout_pick(const DrtTimelineLayout *layout, double x, double y, DrtHit *hit);
