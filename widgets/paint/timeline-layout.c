#include "widgets/paint/timeline-layout.h"

#include <math.h>

#define TRACK_PADDING 5
#define PICK_TOLERANCE 2
/* In a lower picture the lanes close up, so that more tracks show. */
#define MIN_ROOMY_HEIGHT 250

DrtTimelineLayout drt_timeline_layout(const DrtScene *scene, DrtTimeRange view, int width,
                                      int height, int line_height, int scroll_y)
{
    int gutter_width = line_height * (width < 700 && !scene->cycles_name ? 6 : 8);
    int lane_height = line_height + (height < MIN_ROOMY_HEIGHT ? 1 : 5);
    return (DrtTimelineLayout){
        .scene = scene,
        .axis = {view, gutter_width, MAX(width - gutter_width, 1)},
        .height = height,
        .lane_height = lane_height,
        .tracks_y = (scene->cycles_name ? 1 : 2) * lane_height + 4,
        .scroll_y = scroll_y,
    };
}

int drt_timeline_layout_track_height(const DrtTimelineLayout *layout, const DrtSceneTrack *track)
{
    if (track->graph)
        return track->graph->lanes * layout->lane_height;
    /* A single lane is lower than the name with its caption. */
    return MAX((int)track->lanes->len * layout->lane_height + 2 * TRACK_PADDING,
               track->lane_names->len ? 0 : 2 * layout->lane_height + TRACK_PADDING);
}

int drt_timeline_layout_content_height(const DrtTimelineLayout *layout)
{
    int height = 0;
    for (guint i = 0; i < layout->scene->tracks->len; i++)
        height += drt_timeline_layout_track_height(layout, layout->scene->tracks->pdata[i]);
    return height;
}

int drt_timeline_layout_lane_y(const DrtTimelineLayout *layout, int track_y, guint lane)
{
    return track_y + TRACK_PADDING + (int)lane * layout->lane_height;
}

const DrtSceneTrack *drt_timeline_layout_find_track(const DrtTimelineLayout *layout, double y,
                                                    int *track_y)
{
    *track_y = layout->tracks_y - layout->scroll_y;
    for (guint i = 0; i < layout->scene->tracks->len && y >= layout->tracks_y; i++) {
        const DrtSceneTrack *track = layout->scene->tracks->pdata[i];
        int next_y = *track_y + drt_timeline_layout_track_height(layout, track);
        if (y < next_y)
            return track;
        *track_y = next_y;
    }
    return NULL;
}

gboolean drt_timeline_layout_locate(const DrtTimelineLayout *layout, const DrtTimelinePlace *place,
                                    cairo_rectangle_int_t *box)
{
    box->x = (int)round(drt_axis_to_x(&layout->axis, place->time.start_ns));
    box->width = MAX((int)round(drt_axis_to_x(&layout->axis, place->time.end_ns)) - box->x, 1);
    box->height = layout->lane_height - 1;
    box->y = layout->tracks_y - layout->lane_height - 2;
    if (place->track == DRT_FRAMES_TRACK)
        return TRUE;

    int y = layout->tracks_y - layout->scroll_y;
    for (guint i = 0; i < layout->scene->tracks->len; i++) {
        const DrtSceneTrack *track = layout->scene->tracks->pdata[i];
        if (track->id == place->track) {
            box->y = drt_timeline_layout_lane_y(layout, y, place->lane);
            return place->lane < track->lanes->len;
        }
        y += drt_timeline_layout_track_height(layout, track);
    }
    return FALSE;
}

static gboolean pick_in(const DrtTimelineLayout *layout, const GArray *lane, double x, DrtHit *hit)
{
    int64_t time_ns = drt_axis_to_time(&layout->axis, x);
    int64_t tolerance_ns = drt_axis_to_time(&layout->axis, x + PICK_TOLERANCE) - time_ns;
    hit->span = drt_lane_pick(lane, time_ns, tolerance_ns);
    if (hit->span)
        hit->place.time = hit->span->time;
    return hit->span != NULL;
}

gboolean drt_timeline_layout_pick(const DrtTimelineLayout *layout, double x, double y, DrtHit *hit)
{
    *hit = (DrtHit){.place.track = DRT_FRAMES_TRACK};
    if (x < layout->axis.x || y < layout->lane_height)
        return FALSE;
    if (y < layout->tracks_y)
        return pick_in(layout, layout->scene->frames, x, hit);

    int track_y;
    const DrtSceneTrack *track = drt_timeline_layout_find_track(layout, y, &track_y);
    if (!track)
        return FALSE;
    double lane = floor((y - track_y - TRACK_PADDING) / layout->lane_height);
    hit->place.track = track->id;
    if (lane >= 0 && lane < track->lanes->len) {
        hit->place.lane = (guint)lane;
        if (pick_in(layout, track->lanes->pdata[hit->place.lane], x, hit))
            return TRUE;
    }
    hit->is_gap = pick_in(layout, track->gaps, x, hit);
    if (hit->is_gap || !track->graph)
        return hit->is_gap;
    hit->place.track = DRT_FRAMES_TRACK;
    return pick_in(layout, layout->scene->frames, x, hit);
}
