#include "widgets/paint/scene.h"

static GArray *lane_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(DrtSpan));
}

static void track_free(gpointer data)
{
    DrtSceneTrack *track = data;
    g_ptr_array_unref(track->lanes);
    g_ptr_array_unref(track->lane_names);
    g_array_unref(track->gaps);
    if (track->graph)
        g_free(track->graph->columns);
    g_free(track->graph);
    g_free(track);
}

static void scene_clear(gpointer data)
{
    DrtScene *scene = data;
    g_array_unref(scene->frames);
    g_ptr_array_unref(scene->tracks);
    g_array_unref(scene->arrows);
    g_array_unref(scene->marks);
    g_array_unref(scene->trims);
    g_string_chunk_free(scene->strings);
}

DrtScene *drt_scene_new(void)
{
    DrtScene *scene = g_atomic_rc_box_new0(DrtScene);
    scene->frames = lane_new();
    scene->marks = lane_new();
    scene->trims = lane_new();
    scene->tracks = g_ptr_array_new_with_free_func(track_free);
    scene->arrows = g_array_new(FALSE, FALSE, sizeof(DrtArrow));
    scene->strings = g_string_chunk_new(4096);
    return scene;
}

DrtScene *drt_scene_ref(DrtScene *scene)
{
    return g_atomic_rc_box_acquire(scene);
}

void drt_scene_unref(DrtScene *scene)
{
    g_atomic_rc_box_release_full(scene, scene_clear);
}

const char *drt_scene_intern(DrtScene *scene, const char *text)
{
    return text ? g_string_chunk_insert_const(scene->strings, text) : NULL;
}

DrtSceneTrack *drt_scene_add_track(DrtScene *scene, uint32_t id, const char *name,
                                   const char *caption)
{
    DrtSceneTrack *track = g_new0(DrtSceneTrack, 1);
    track->id = id;
    track->name = drt_scene_intern(scene, name);
    track->caption = drt_scene_intern(scene, caption);
    track->lanes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    track->lane_names = g_ptr_array_new();
    track->gaps = lane_new();
    g_ptr_array_add(scene->tracks, track);
    return track;
}

GArray *drt_scene_track_get_lane(DrtSceneTrack *track, guint lane)
{
    while (track->lanes->len <= lane)
        g_ptr_array_add(track->lanes, lane_new());
    return track->lanes->pdata[lane];
}

guint drt_lane_find(const GArray *lane, int64_t time_ns)
{
    guint low = 0;
    guint high = lane->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(lane, DrtSpan, middle).time.end_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const DrtSpan *drt_lane_pick(const GArray *lane, int64_t time_ns, int64_t tolerance_ns)
{
    const DrtSpan *nearest = NULL;
    guint next = drt_lane_find(lane, time_ns);
    for (guint i = next > 0 ? next - 1 : 0; i <= next && i < lane->len; i++) {
        const DrtSpan *span = &g_array_index(lane, DrtSpan, i);
        int64_t distance_ns = MAX(span->time.start_ns - time_ns, time_ns - span->time.end_ns);
        if (distance_ns <= tolerance_ns) {
            nearest = span;
            tolerance_ns = distance_ns;
        }
    }
    return nearest;
}
