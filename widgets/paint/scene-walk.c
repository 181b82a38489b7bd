#include "widgets/paint/scene-walk.h"

typedef struct {
    uint32_t track;
    guint number;
    const GArray *spans;
} Lane;

/* From the top. `own` becomes the index of the place's lane, or -1. */
static GArray *list_lanes(const DrtScene *scene, const DrtTimelinePlace *place, int *own)
{
    GArray *lanes = g_array_new(FALSE, FALSE, sizeof(Lane));
    *own = -1;
    for (guint i = 0; i < scene->tracks->len; i++) {
        const DrtSceneTrack *track = scene->tracks->pdata[i];
        for (guint number = 0; number < track->lanes->len; number++) {
            if (track->id == place->track && number == place->lane)
                *own = (int)lanes->len;
            g_array_append_vals(lanes, &(Lane){track->id, number, track->lanes->pdata[number]}, 1);
        }
    }
    return lanes;
}

static gboolean take(const Lane *lane, const DrtSpan *span, DrtHit *hit)
{
    if (span)
        *hit = (DrtHit){{lane->track, lane->number, span->time}, span};
    return span != NULL;
}

gboolean drt_scene_walk_along(const DrtScene *scene, const DrtTimelinePlace *from, int direction,
                              DrtHit *hit)
{
    int own;
    g_autoptr(GArray) lanes = list_lanes(scene, from, &own);
    if (own < 0)
        return drt_scene_walk_across(scene, from, 1, hit);
    const Lane *lane = &g_array_index(lanes, Lane, own);
    const int count = (int)lane->spans->len;
    int i = MIN((int)drt_lane_find(lane->spans, from->time.start_ns), count - 1);
    for (; i >= 0 && i < count; i += direction) {
        const DrtSpan *span = &g_array_index(lane->spans, DrtSpan, i);
        if (direction > 0 ? span->time.start_ns > from->time.start_ns
                          : span->time.start_ns < from->time.start_ns)
            return take(lane, span, hit);
    }
    return FALSE;
}

gboolean drt_scene_walk_across(const DrtScene *scene, const DrtTimelinePlace *from, int direction,
                               DrtHit *hit)
{
    int own;
    g_autoptr(GArray) lanes = list_lanes(scene, from, &own);
    const int64_t middle_ns = from->time.start_ns + (from->time.end_ns - from->time.start_ns) / 2;
    const int step = own < 0 ? 1 : direction;
    for (int i = own + step; i >= 0 && i < (int)lanes->len; i += step) {
        const Lane *lane = &g_array_index(lanes, Lane, i);
        if (take(lane, drt_lane_pick(lane->spans, middle_ns, INT64_MAX / 4), hit))
            return TRUE;
    }
    return FALSE;
}
