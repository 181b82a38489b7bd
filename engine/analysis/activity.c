#include "engine/analysis/activity.h"

#include "engine/session/events.h"
#include "engine/session/outer-frames.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>

#define SATURATED_PERCENT 90
/* Less than both of these is what presenting costs when it does not wait. */
#define HELD_PERCENT 10
#define HELD_NS 1000000
#define MAX_REFRESH_NS 50000000 /* no display paces a longer frame */

/* Where every submit is a frame, many more than DRT_FRAMES_IN_FLIGHT can be queued. */
#define QUEUED_FRAMES DRT_OUTER_FRAMES

#define KIND_BIT(kind) (1u << DRT_KIND_CPU_##kind)
#define ENDS_FRAMES (KIND_BIT(PRESENT) | KIND_BIT(SUBMIT))
#define BLOCKS (KIND_BIT(WAIT) | KIND_BIT(ACQUIRE) | KIND_BIT(PRESENT))

/* One thread in one frame. */
typedef struct {
    uint32_t kinds; /* a bit for each that it has */
    DrtCalls calls[DRT_CPU_KINDS];
    int64_t held_ns;
} Share;

typedef struct {
    DrtSession *session;
    const DrtStream *stream;
    uint32_t first;
    uint32_t count;
    const DrtFrame *frames; /* from `first`, with `before` more in front */
    uint32_t before;
    Share *shares;
} Reading;

static const struct {
    const char *name;
    const char *label;
} bounds[DRT_BOUNDS] = {
    [DRT_BOUND_GPU] = {"gpu", N_("GPU")},
    [DRT_BOUND_CPU] = {"cpu", N_("CPU")},
    [DRT_BOUND_PRESENT] = {"present", N_("Presentation")},
    [DRT_BOUND_UNKNOWN] = {"unknown", N_("Unknown")},
};

const char *drt_bound_name(DrtBound bound)
{
    return bounds[bound].name;
}

const char *drt_bound_get_label(DrtBound bound)
{
    return _(bounds[bound].label);
}

static bool has_gpu_span(const DrtFrame *frame)
{
    return frame->gpu_start_ns != DRT_UNMEASURED && frame->gpu_end_ns > frame->gpu_start_ns &&
           frame->time.gpu_busy_ns != DRT_UNMEASURED;
}

static const DrtFrame *get_oldest_queued(const Reading *reading, uint32_t index)
{
    return reading->frames + index - MIN(index + reading->before, QUEUED_FRAMES);
}

/* Whether work that the session lacks may have kept the GPU busy in the frame: that from before an
 * attach or a log, or that of a frame which was not measured. It ends where known work begins. */
static bool follows_missing_work(const Reading *reading, uint32_t index)
{
    const DrtFrame *own = &reading->frames[index];
    const DrtFrame *oldest = get_oldest_queued(reading, index);
    bool is_missing = own - oldest < QUEUED_FRAMES && !(oldest->time.flags & DRT_FRAME_FIRST);
    for (const DrtFrame *frame = oldest; frame <= own; frame++) {
        const bool was_running = reading->stream->about.flags & DRT_STREAM_ATTACHED ||
                                 (frame > oldest && drt_frame_is_counted(&frame[-1].time));
        is_missing |=
            frame->time.flags & (DRT_FRAME_INCOMPLETE | (was_running ? DRT_FRAME_FIRST : 0));
        if (!has_gpu_span(frame))
            continue;
        if (is_missing && own->time.start_ns < frame->gpu_start_ns)
            return true;
        is_missing = false;
    }
    return false;
}

/* Takes each frame's work to be spread evenly over its span. A log may give it no span. */
static int64_t get_gpu_ns(const Reading *reading, uint32_t index)
{
    const DrtFrame *own = &reading->frames[index];
    if (!has_gpu_span(own) && (own->submits || !reading->stream->track_count))
        return own->time.gpu_busy_ns;
    if (has_gpu_span(own) && follows_missing_work(reading, index))
        return MIN(own->time.gpu_busy_ns, own->time.end_ns - own->time.start_ns);
    double busy_ns = 0;
    for (const DrtFrame *frame = get_oldest_queued(reading, index); frame <= own; frame++) {
        if (has_gpu_span(frame) && frame->gpu_end_ns > own->time.start_ns)
            busy_ns += (double)MAX(drt_frame_get_overlap_ns(&own->time, frame->gpu_start_ns,
                                                            frame->gpu_end_ns),
                                   0) *
                       (double)frame->time.gpu_busy_ns /
                       (double)(frame->gpu_end_ns - frame->gpu_start_ns);
    }
    return (int64_t)MIN(busy_ns + 0.5, (double)(own->time.end_ns - own->time.start_ns));
}

/* Acquiring and presenting may have waited for the GPU until some frame's work ended, and no
 * longer. A wait may be for any submit, so it is the GPU's for as long as a frame is under way. */
static int64_t get_held_ns(const Reading *reading, uint32_t index, DrtKind kind, int64_t start_ns,
                           int64_t end_ns)
{
    int64_t explained_ns = 0;
    for (const DrtFrame *frame = get_oldest_queued(reading, index);
         frame <= &reading->frames[index]; frame++) {
        if (frame->gpu_end_ns <= start_ns || !has_gpu_span(frame))
            continue;
        if (kind == DRT_KIND_CPU_WAIT)
            explained_ns +=
                MAX(MIN(end_ns, frame->gpu_end_ns) - MAX(start_ns, frame->gpu_start_ns), 0);
        else if (frame->gpu_end_ns <= end_ns)
            explained_ns = MAX(explained_ns, frame->gpu_end_ns - start_ns);
    }
    return MAX(end_ns - start_ns - explained_ns, 0);
}

/* A span is filed under the frame in which it ended, and a boundary falls inside a call. */
static void add_span(Reading *reading, const DrtEvent *span, DrtEventRef ref)
{
    int64_t end_ns = span->start_ns + span->duration_ns;
    uint32_t index = MIN(ref.frame + 2 - reading->first, reading->count);
    while (index-- && reading->frames[index].time.end_ns >= span->start_ns) {
        const DrtFrameTime *frame = &reading->frames[index].time;
        int64_t overlap_ns = drt_frame_get_overlap_ns(frame, span->start_ns, end_ns);
        if (overlap_ns < 0)
            continue;
        Share *share = &reading->shares[index];
        DrtCalls *calls = &share->calls[span->kind - DRT_KIND_CPU_RECORD];
        if (!share->kinds)
            *share = (Share){0};
        share->kinds |= 1u << span->kind;
        calls->total_ns += overlap_ns;
        calls->count += overlap_ns > 0;
        if (overlap_ns > calls->longest_ns) {
            calls->longest_ns = overlap_ns;
            calls->longest = ref;
        }
        if (BLOCKS & 1u << span->kind) {
            int64_t from_ns = MAX(span->start_ns, frame->start_ns);
            share->held_ns +=
                get_held_ns(reading, index, span->kind, from_ns, from_ns + overlap_ns);
        }
    }
}

static void read_thread(Reading *reading, const DrtTrack *track)
{
    for (uint32_t filed = reading->first - MIN(reading->first, 1);
         filed <= reading->first + reading->count; filed++) {
        DrtEventCursor cursor = {reading->session, reading->stream->id, track, filed};
        while (drt_event_cursor_next(&cursor)) {
            for (uint32_t i = 0; i < cursor.count; i++) {
                const DrtEvent *span = &cursor.events[i].event;
                if (span->start_ns != DRT_UNMEASURED && drt_kind_is_cpu(span->kind))
                    add_span(reading, span,
                             (DrtEventRef){track->id, filed, cursor.first_index + i});
            }
        }
    }
}

static const DrtCalls *get_calls(const Share *share, DrtKind kind)
{
    return &share->calls[kind - DRT_KIND_CPU_RECORD];
}

static void keep_longer(DrtCalls *kept, const DrtCalls *calls)
{
    if (calls->total_ns > kept->total_ns)
        *kept = *calls;
}

/* Returns whether the thread renders. One that presents outranks one that only submits. */
static bool add_share(DrtActivity *activity, uint32_t *best_rank, uint32_t ending_kinds,
                      const Share *share, uint32_t track)
{
    if ((share->kinds & ending_kinds) > *best_rank) {
        *best_rank = share->kinds & ending_kinds;
        activity->thread = track;
        activity->held_ns = share->held_ns;
        memcpy(activity->calls, share->calls, sizeof share->calls);
    }
    activity->recording_ns += get_calls(share, DRT_KIND_CPU_RECORD)->total_ns;
    activity->submitting_ns += get_calls(share, DRT_KIND_CPU_SUBMIT)->total_ns;
    if (!(share->kinds & (ending_kinds | KIND_BIT(RECORD)))) {
        activity->background_compile_ns =
            MAX(activity->background_compile_ns, get_calls(share, DRT_KIND_CPU_COMPILE)->total_ns);
        return false;
    }
    keep_longer(&activity->compiling, get_calls(share, DRT_KIND_CPU_COMPILE));
    keep_longer(&activity->allocating, get_calls(share, DRT_KIND_CPU_ALLOCATE));
    return true;
}

static DrtBound classify(const DrtActivity *activity, const DrtFrameTime *frame)
{
    int64_t time_ns = drt_frame_get_time_ns(frame);
    if (time_ns <= 0 || activity->gpu_ns == DRT_UNMEASURED)
        return DRT_BOUND_UNKNOWN;
    if ((double)activity->gpu_ns >= (double)time_ns * SATURATED_PERCENT / 100)
        return DRT_BOUND_GPU;
    if (!activity->thread)
        return DRT_BOUND_UNKNOWN;

    int64_t own_ns = time_ns - drt_activity_get_blocked_ns(activity);
    int64_t held_ns = activity->held_ns;
    if (!drt_activity_get_calls(activity, DRT_KIND_CPU_PRESENT)->count)
        own_ns += held_ns;
    else if ((time_ns <= MAX_REFRESH_NS && held_ns >= MAX(time_ns / 100 * HELD_PERCENT, HELD_NS)) ||
             held_ns > MAX(own_ns, activity->gpu_ns))
        return DRT_BOUND_PRESENT;
    return activity->gpu_ns > own_ns ? DRT_BOUND_GPU : DRT_BOUND_CPU;
}

void drt_activity_read(DrtSession *session, const DrtStream *stream, uint32_t first, uint32_t count,
                       DrtActivity *activities, bool *roles)
{
    for (uint32_t i = 0; i < count; i++)
        activities[i] = (DrtActivity){DRT_BOUND_UNKNOWN, DRT_UNMEASURED};
    uint32_t before = MIN(first, QUEUED_FRAMES);
    g_autofree DrtFrame *room = g_new(DrtFrame, QUEUED_FRAMES + count);
    DrtFrame *frames = room + QUEUED_FRAMES;
    if (!drt_session_read_frames(session, stream->id, first - before, before + count,
                                 frames - before, NULL))
        return;
    while (before < QUEUED_FRAMES &&
           drt_session_read_any_frame(session, stream, (int64_t)first - before - 1,
                                      frames - before - 1))
        before++;

    g_autofree Share *shares = g_new0(Share, count);
    g_autofree uint32_t *ranks = g_new0(uint32_t, count);
    uint32_t ending_kinds =
        ENDS_FRAMES | (stream->delimiter == DRT_DELIMITER_WAIT ? KIND_BIT(WAIT) : 0);
    Reading reading = {session, stream, first, count, frames, before, shares};
    DRT_FOR_EACH (const DrtTrack, track, stream->tracks, stream->track_count) {
        if (track->kind != DRT_TRACK_THREAD)
            continue;
        read_thread(&reading, track);
        for (uint32_t i = 0; i < count; i++) {
            if (shares[i].kinds &&
                add_share(&activities[i], &ranks[i], ending_kinds, &shares[i], track->id) && roles)
                roles[track->id] = true;
            shares[i].kinds = 0;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        activities[i].gpu_ns = get_gpu_ns(&reading, i);
        activities[i].bound = classify(&activities[i], &reading.frames[i].time);
    }
}
