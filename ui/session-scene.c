#include "config.h"

#include "ui/session-scene.h"

#include "engine/analysis/detail-frames.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

/* Frame mode has no events, so the frames' own GPU spans get a track. */
#define FRAME_WORK_TRACK UINT32_MAX
#define FRAME_WORK_HUE 1
/* How many frames back GPU work in the view may have been submitted. */
#define FRAMES_IN_FLIGHT 8
/* Narrower spans get no text; the view can zoom in this far before a new scene arrives. */
#define MIN_TEXT_PX 8

typedef struct {
    DrtScene *scene;
    DrtHues *hues;
    const DrtStream *stream;
    double pixel_ns;
} Builder;

static const DrtTone kind_tones[DRT_KIND_COUNT] = {
    [DRT_KIND_SUBMIT] = DRT_TONE_SOFT,         [DRT_KIND_COMMAND_BUFFER] = DRT_TONE_FAINT,
    [DRT_KIND_LABEL] = DRT_TONE_STRONG,        [DRT_KIND_PASS] = DRT_TONE_STRONG,
    [DRT_KIND_PIPELINE] = DRT_TONE_SOFT,       [DRT_KIND_DRAW] = DRT_TONE_SOFT,
    [DRT_KIND_DISPATCH] = DRT_TONE_SOFT,       [DRT_KIND_RAYTRACE] = DRT_TONE_SOFT,
    [DRT_KIND_BUILD] = DRT_TONE_SOFT,          [DRT_KIND_TRANSFER] = DRT_TONE_SOFT,
    [DRT_KIND_BARRIER] = DRT_TONE_FAINT,       [DRT_KIND_OTHER] = DRT_TONE_FAINT,
    [DRT_KIND_CPU_RECORD] = DRT_TONE_SOFT,     [DRT_KIND_CPU_SUBMIT] = DRT_TONE_SOFT,
    [DRT_KIND_CPU_ACQUIRE] = DRT_TONE_FAINT,   [DRT_KIND_CPU_PRESENT] = DRT_TONE_FAINT,
    [DRT_KIND_CPU_WAIT] = DRT_TONE_FAINT,      [DRT_KIND_CPU_COMPILE] = DRT_TONE_STRONG,
    [DRT_KIND_CPU_ALLOCATE] = DRT_TONE_STRONG,
};

static gboolean has_room_for_text(const Builder *builder, const DrtSpan *span)
{
    return span->count == 1 &&
           (double)(span->time.end_ns - span->time.start_ns) >= MIN_TEXT_PX * builder->pixel_ns;
}

static void set_text(const Builder *builder, DrtSpan *span, const char *label, int64_t duration_ns)
{
    span->label = drt_scene_intern(builder->scene, label);
    span->detail = drt_scene_intern(builder->scene, drt_format_duration(duration_ns).text);
}

/* Short frames fold into runs that end before any long frame, which so stays visible. */
static void add_frames(const Builder *builder, DrtTimeRange range)
{
    const DrtFrameList *frames = builder->stream->frames;
    uint32_t length = drt_frame_list_get_length(frames);
    int64_t fold_ns = (int64_t)(DRT_FOLD_PX * builder->pixel_ns);
    if (length == 0)
        return;

    uint32_t number = drt_frame_list_find(frames, range.start_ns);
    number -= MIN(number, FRAMES_IN_FLIGHT);
    while (number < length) {
        DrtFrameTime frame = drt_frame_list_get(frames, number);
        if (frame.start_ns > range.end_ns)
            break;
        uint32_t next = MAX(drt_frame_list_find(frames, frame.start_ns + fold_ns), number + 1);
        DrtSpan span = {
            .time = {frame.start_ns, drt_frame_list_get(frames, next - 1).end_ns},
            .id = number,
            .count = next - number,
            .tone = DRT_TONE_FAINT,
        };
        if (span.count == 1 && drt_frame_is_slowed(&frame)) {
            span.hue = DRT_HUE_DETAIL;
            span.tone = frame.flags & DRT_FRAME_DETAIL ? DRT_TONE_SOFT : DRT_TONE_FAINT;
        }
        if (has_room_for_text(builder, &span)) {
            g_autofree char *title = drt_frame_dup_title(number, &frame);
            g_autofree char *detail =
                frame.flags & DRT_FRAME_DETAIL ? g_strdup_printf(_("%s, in detail"), title) : NULL;
            set_text(builder, &span, detail ?: title, drt_frame_get_time_ns(&frame));
        }
        g_array_append_val(builder->scene->frames, span);
        number = next;
    }
}

static void add_marks(const Builder *builder, const DrtSessionInfo *info, DrtTimeRange range)
{
    int64_t free_ns = range.start_ns;
    for (uint32_t i = 0; i < info->mark_count && info->marks[i].time_ns <= range.end_ns; i++) {
        const DrtMark *mark = &info->marks[i];
        if (mark->time_ns < free_ns)
            continue;
        DrtSpan span = {{mark->time_ns, mark->time_ns},
                        drt_scene_intern(builder->scene, mark->text),
                        .count = 1};
        g_array_append_val(builder->scene->marks, span);
        free_ns = mark->time_ns + (int64_t)(DRT_FOLD_PX * builder->pixel_ns);
    }
}

static void add_trims(const Builder *builder)
{
    for (uint32_t i = 0; i < builder->stream->trim_count; i++) {
        const DrtTrim *trim = &builder->stream->trims[i];
        DrtSpan span = {
            {trim->start_ns, trim->end_ns}, _("Not kept"), _("only frame times"), .count = 1};
        g_array_append_val(builder->scene->trims, span);
    }
}

/* The GPU may work on several frames at once, and a lane takes no overlap. */
static void add_to_free_lane(DrtSceneTrack *track, const DrtSpan *span)
{
    for (guint i = 0; i < FRAMES_IN_FLIGHT; i++) {
        GArray *lane = drt_scene_track_get_lane(track, i);
        if (lane->len == 0 ||
            g_array_index(lane, DrtSpan, lane->len - 1).time.end_ns <= span->time.start_ns) {
            g_array_append_vals(lane, span, 1);
            return;
        }
    }
}

static gboolean add_frame_work(const Builder *builder, DrtSession *session, GError **error)
{
    const DrtStream *stream = builder->stream;
    DrtSceneTrack *track = NULL;
    for (guint i = 0; i < builder->scene->frames->len; i++) {
        DrtSpan span = g_array_index(builder->scene->frames, DrtSpan, i);
        uint32_t number = span.id;
        DrtFrame first;
        DrtFrame last;
        if (drt_frame_list_get(stream->frames, number).mode != DRT_MODE_FRAME)
            continue;
        if (!drt_session_read_frames(session, stream->id, number, 1, &first, error))
            return FALSE;
        last = first;
        if (span.count > 1 &&
            !drt_session_read_frames(session, stream->id, number + span.count - 1, 1, &last, error))
            return FALSE;
        if (first.gpu_start_ns == DRT_UNMEASURED || last.gpu_end_ns < first.gpu_start_ns)
            continue;

        span.frame_end_ns = span.time.end_ns;
        span.time = (DrtTimeRange){first.gpu_start_ns, last.gpu_end_ns};
        span.hue = FRAME_WORK_HUE;
        span.tone = DRT_TONE_STRONG;
        if (span.label)
            set_text(builder, &span, span.label, first.time.gpu_busy_ns);
        if (!track)
            track = drt_scene_add_track(builder->scene, FRAME_WORK_TRACK, _("GPU frames"), NULL);
        add_to_free_lane(track, &span);
    }
    return TRUE;
}

static void add_track(const Builder *builder, const DrtTrack *about, const DrtTimelineTrack *source)
{
    if (about->depths == 0 && source->gap_count == 0)
        return;
    g_autofree char *caption = g_strdup_printf(
        about->kind == DRT_TRACK_QUEUE ? _("GPU queue %u") : _("Thread %u"), about->number);
    DrtSceneTrack *track = drt_scene_add_track(builder->scene, about->id, about->name, caption);
    drt_scene_track_get_lane(track, MAX(about->depths, 1) - 1);

    const DrtFrameList *frames = builder->stream->frames;
    for (uint32_t i = 0; i < source->slice_count; i++) {
        const DrtSlice *slice = &source->slices[i];
        DrtSpan span = {
            .time = {slice->start_ns, slice->end_ns},
            .id = i,
            .count = MIN(slice->count, UINT32_MAX),
            .hue = drt_hues_get(builder->hues, slice->colour, slice->kind),
            .tone = kind_tones[slice->kind],
        };
        if (about->kind == DRT_TRACK_QUEUE && slice->depth == 0 &&
            slice->event.frame < drt_frame_list_get_length(frames))
            span.frame_end_ns = drt_frame_list_get(frames, slice->event.frame).end_ns;
        if (span.hue == DRT_HUE_NONE)
            span.tone = MIN(span.tone, DRT_TONE_SOFT);
        if (has_room_for_text(builder, &span))
            set_text(builder, &span, slice->name, slice->end_ns - slice->start_ns);
        g_array_append_val(drt_scene_track_get_lane(track, slice->depth), span);
    }
    for (uint32_t i = 0; i < source->gap_count; i++) {
        const DrtGap *gap = &source->gaps[i];
        DrtSpan span = {{gap->start_ns, gap->end_ns}, _("Dropped"), NULL, gap->dropped_events, 1};
        g_array_append_val(track->gaps, span);
    }
}

gboolean drt_session_scene_build(DrtSessionScene *self, DrtSession *session,
                                 const DrtTimelineQuery *query, const DrtGraphQuery *graphs,
                                 DrtHues *hues, GError **error)
{
    const DrtStream *stream = drt_session_get_stream(session, query->stream, error);
    if (!stream)
        return FALSE;
    self->scene = drt_scene_new();
    self->scene->frames_name = drt_frame_list_get_length(stream->frames) > 0 ? _("Frames") : NULL;
    const Builder builder = {
        .scene = self->scene,
        .hues = hues,
        .stream = stream,
        .pixel_ns = (double)(query->end_ns - query->start_ns) / query->width_px,
    };

    DrtTimeRange range = {query->start_ns, query->end_ns};
    add_frames(&builder, range);
    add_marks(&builder, drt_session_get_info(session), range);
    add_trims(&builder);
    if (!drt_graphs_add_to_scene(graphs, session, self->scene, range, query->width_px, error))
        return FALSE;
    if (graphs->where != DRT_SHOWN_PINNED)
        return TRUE;

    self->timeline = drt_timeline_query(session, query, error);
    if (!self->timeline || !add_frame_work(&builder, session, error))
        return FALSE;
    /* Queues come first: a program with many threads would push them out of sight. */
    for (DrtTrackKind kind = DRT_TRACK_QUEUE; kind <= DRT_TRACK_THREAD; kind++) {
        for (uint32_t i = 0; i < self->timeline->track_count; i++) {
            if (builder.stream->tracks[i].kind == kind)
                add_track(&builder, &builder.stream->tracks[i], &self->timeline->tracks[i]);
        }
    }
    for (uint32_t i = 0; i < self->timeline->link_count; i++) {
        const DrtLinkMessage *link = &self->timeline->links[i];
        DrtArrow arrow = {link->signal_ns, link->wait_ns, link->signal_track, link->wait_track};
        g_array_append_val(self->scene->arrows, arrow);
    }
    return TRUE;
}

void drt_session_scene_clear(DrtSessionScene *self)
{
    g_clear_pointer(&self->scene, drt_scene_unref);
    g_clear_pointer(&self->timeline, drt_timeline_unref);
}

const DrtSlice *drt_session_scene_get_slice(const DrtSessionScene *self, const DrtHit *hit)
{
    uint32_t track = hit->place.track;
    if (hit->is_gap || track == DRT_FRAMES_TRACK || track == FRAME_WORK_TRACK)
        return NULL;
    return &self->timeline->tracks[track - 1].slices[hit->span->id];
}
