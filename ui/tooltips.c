#include "config.h"

#include "ui/tooltips.h"

#include "engine/analysis/detail-frames.h"
#include "engine/analysis/tree.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

static void add_time(GString *text, const char *name, int64_t duration_ns)
{
    if (duration_ns != DRT_UNMEASURED)
        g_string_append_printf(text, "\n%s %s", name, drt_format_duration(duration_ns).text);
}

char *drt_tooltip_for_frames(const DrtFrameList *frames, uint32_t first, uint32_t count)
{
    DrtFrameBucket all;
    if (!drt_frame_list_fill_buckets(frames, first, count, &all, 1))
        return NULL;
    DrtFrameTime frame = drt_frame_list_get(frames, all.longest);
    g_autofree char *title = drt_frame_dup_title(all.longest, &frame);
    GString *text = g_string_new(NULL);

    if (count > 1)
        g_string_printf(text, _("%s, the longest of %s"), title, drt_format_count(count).text);
    else
        g_string_assign(text, title);
    add_time(text, _("Frame time"), drt_frame_get_time_ns(&frame));
    add_time(text, _("GPU time"), frame.gpu_busy_ns);
    if (frame.flags & DRT_FRAME_TRACED)
        g_string_append_printf(text, "\n%s", _("Held up by a thread trace: no hitch"));
    else if (drt_frame_is_slowed(&frame))
        g_string_append_printf(text, "\n%s", _("Slowed by per-draw timing: no hitch"));
    if (frame.flags & DRT_FRAME_TRIMMED)
        g_string_append_printf(text, "\n%s", _("Only its times were kept"));
    return g_string_free(text, FALSE);
}

static char *describe_slice(const DrtSlice *slice)
{
    g_autofree char *explanation = drt_event_dup_explanation(slice->flags);
    GString *text = g_string_new(NULL);
    if (slice->count > 1)
        g_string_printf(text,
                        ngettext("%s event, too small to tell apart. The longest:\n",
                                 "%s events, too small to tell apart. The longest:\n",
                                 slice->count),
                        drt_format_count(slice->count).text);
    const char *kind = drt_kind_get_label(slice->kind);
    if (!g_str_equal(slice->name, kind))
        g_string_append_printf(text, "%s\n", slice->name);
    g_string_append_printf(text, "%s · %s", kind, drt_format_duration(slice->longest_ns).text);
    if (*explanation)
        g_string_append_printf(text, "\n\n%s", explanation);
    return g_string_free(text, FALSE);
}

static char *describe_gap(uint64_t dropped_events)
{
    return g_strdup_printf(_("Events dropped here: %s\nRecording could not keep up. A coarser "
                             "mode makes fewer events."),
                           drt_format_count(dropped_events).text);
}

char *drt_tooltip_for_timeline(const DrtSessionScene *scene, const DrtFrameList *frames,
                               const DrtTimelineLayout *layout, int x, int y)
{
    int track_y;
    const DrtSceneTrack *track = drt_timeline_layout_find_track(layout, y, &track_y);
    const DrtGraph *graph = track ? track->graph : NULL;
    if (graph && y < track_y + layout->lane_height)
        return *graph->description ? g_strdup(graph->description) : NULL;

    DrtHit hit;
    if (!drt_timeline_layout_pick(layout, x, y, &hit))
        return NULL;
    /* A graph's values are drawn beside the pointer. */
    if (graph)
        return hit.is_gap ? g_strdup(hit.span->detail) : NULL;
    const DrtSlice *slice = drt_session_scene_get_slice(scene, &hit);
    if (slice)
        return describe_slice(slice);
    return hit.is_gap ? describe_gap(hit.span->id)
                      : drt_tooltip_for_frames(frames, hit.span->id, hit.span->count);
}

char *drt_tooltip_for_mark(const char *text)
{
    return *text ? g_strdup_printf(_("Mark: %s"), text) : g_strdup(_("Mark"));
}
