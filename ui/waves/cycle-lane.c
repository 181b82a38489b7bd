#include "config.h"

#include "ui/waves/cycle-lane.h"

#include "engine/analysis/units.h"
#include "engine/session/timeline.h"

#include <glib/gi18n.h>

#define MIN_TEXT_PX 8

/* The first from `index` on that ends no earlier, or starts no earlier. */
static guint search(const DrtCycleLane *lane, guint index, int64_t time, gboolean by_end)
{
    for (guint end = lane->end; index < end;) {
        const guint middle = index + (end - index) / 2;
        const DrtTimeRange own = lane->get_time(lane->items, middle);
        if ((by_end ? own.end_ns : own.start_ns) - lane->origin < time)
            index = middle + 1;
        else
            end = middle;
    }
    return index;
}

/* Small things fold into runs that end before any wide one, which so stays visible. */
void drt_cycle_lane_fill(DrtScene *scene, GArray *spans, const DrtCycleLane *lane, DrtWaveView view)
{
    const double pixel = (double)(view.range.end_ns - view.range.start_ns) / view.width_px;
    const int64_t fold = (int64_t)(DRT_FOLD_PX * pixel);
    for (guint i = search(lane, lane->first, view.range.start_ns, TRUE), next; i < lane->end;
         i = next) {
        const int64_t start = lane->get_time(lane->items, i).start_ns - lane->origin;
        if (start > view.range.end_ns)
            break;
        next = search(lane, i + 1, start + fold, FALSE);
        const DrtTimeRange last = lane->get_time(lane->items, next - 1);
        next -= next > i + 1 && last.end_ns - last.start_ns >= fold;
        const int64_t end = lane->get_time(lane->items, next - 1).end_ns - lane->origin;
        DrtSpan span = {{start, end}, .id = i, .count = next - i};
        lane->describe(lane->items, i, &span,
                       span.count == 1 && (double)(end - start) >= MIN_TEXT_PX * pixel ? scene
                                                                                       : NULL);
        g_array_append_val(spans, span);
    }
}

GArray *drt_cycle_lane_add(DrtScene *scene, DrtSceneTrack *track, const char *name)
{
    g_ptr_array_add(track->lane_names, (char *)drt_scene_intern(scene, name));
    return drt_scene_track_get_lane(track, track->lanes->len);
}

char *drt_cycle_lane_describe_run(const DrtSpan *span)
{
    return g_strdup_printf(_("A run of %s, too small to tell apart. Zoom in to see each."),
                           drt_format_count(span->count).text);
}
