/* Something is a hitch's cause only if it was measured to have grown by at least half of what the
 * frame did, during that frame. */
#include "engine/analysis/causes.h"

#include "engine/analysis/compiles.h"
#include "engine/analysis/resources.h"
#include "engine/analysis/threads.h"
#include "engine/analysis/units.h"

/* Spans are read until this is spent. A frame is charged for the blocks that it may decode. */
#define SPAN_BUDGET 8000000
#define BLOCK_SPANS 8192

typedef struct {
    DrtInquiry *inquiry;
    const DrtSlowFrame *slow;
    DrtFrameTime frame;
    DrtActivity now;
    DrtActivity usual;
    DrtThreadTime threads[DRT_MAX_THREADS];
    uint32_t thread_count;
} Case;

static const struct {
    const char *name;
    const char *label;
} causes[DRT_CAUSES] = {
    [DRT_CAUSE_GPU] = {"gpu", N_("GPU work")},
    [DRT_CAUSE_CPU] = {"cpu", N_("CPU time")},
    [DRT_CAUSE_PIPELINE_COMPILE] = {"pipeline-compile", N_("Compiling")},
    [DRT_CAUSE_ALLOCATION] = {"allocation", N_("Allocating")},
    [DRT_CAUSE_WAIT] = {"wait", N_("Waiting")},
    [DRT_CAUSE_PRESENT] = {"present", N_("Presenting")},
    [DRT_CAUSE_THROTTLE] = {"throttle", N_("Throttling")},
    [DRT_CAUSE_UNKNOWN] = {"unknown", N_("Unknown")},
};

const char *drt_cause_name(DrtCause cause)
{
    return causes[cause].name;
}

const char *drt_cause_get_label(DrtCause cause)
{
    return _(causes[cause].label);
}

/* Returns whether they could be afforded. */
static bool read_activities(Case *self)
{
    DrtInquiry *inquiry = self->inquiry;
    const DrtStream *stream = inquiry->stream;
    if (inquiry->spans_read > SPAN_BUDGET)
        return false;
    for (uint32_t i = 0; i < stream->track_count; i++) {
        uint64_t spans = stream->tracks[i].event_count;
        if (stream->tracks[i].kind == DRT_TRACK_THREAD && spans > BLOCK_SPANS)
            inquiry->spans_read +=
                BLOCK_SPANS + spans * 6 / drt_frame_list_get_length(stream->frames);
    }
    drt_activity_read(inquiry->session, stream, self->slow->frame, 1, &self->now, NULL);
    drt_activity_read(inquiry->session, stream, self->slow->usual_frame, 1, &self->usual, NULL);
    return true;
}

static bool has_grown(const Case *self, int64_t now_ns, int64_t usual_ns)
{
    return self->now.thread && self->usual.thread &&
           now_ns - MAX(usual_ns, 0) >= drt_slow_frame_get_enough_ns(self->slow);
}

static const DrtTrack *get_track(const Case *self, uint32_t id)
{
    return &self->inquiry->stream->tracks[id - 1];
}

static bool blame_compiling(const Case *self, DrtHitch *hitch)
{
    const DrtInquiry *inquiry = self->inquiry;
    const DrtCalls *calls = &self->now.compiling;
    if (!has_grown(self, calls->total_ns, self->usual.compiling.total_ns) || !calls->longest.track)
        return false;
    hitch->culprit = calls->longest;
    drt_say(inquiry->saying, _("Creating pipelines took %s."),
            drt_format_duration(calls->total_ns).text);
    DrtCompiles compiles = drt_compiles_read(inquiry->session, inquiry->stream->id, inquiry->names,
                                             self->frame.start_ns, self->frame.end_ns,
                                             get_track(self, calls->longest.track)->number);
    if (compiles.longest_count)
        drt_say(inquiry->saying, _("It made %s."),
                drt_pool_take(inquiry->saying->pool, drt_compiles_describe(&compiles)));
    return true;
}

static bool blame_allocating(const Case *self, DrtHitch *hitch)
{
    const DrtInquiry *inquiry = self->inquiry;
    const DrtCalls *calls = &self->now.allocating;
    if (!has_grown(self, calls->total_ns, self->usual.allocating.total_ns))
        return false;
    hitch->culprit = calls->longest;
    drt_say(inquiry->saying, _("Allocating and freeing memory took %s."),
            drt_format_duration(calls->total_ns).text);
    DrtTurnover turnover = drt_turnover_read(inquiry->session, inquiry->stream->id,
                                             self->frame.start_ns, self->frame.end_ns);
    const DrtAmount *created = &turnover.created[DRT_RESOURCE_ALLOCATION];
    const DrtAmount *freed = &turnover.destroyed[DRT_RESOURCE_ALLOCATION];
    if (created->count || freed->count)
        drt_say(inquiry->saying, _("The frame allocated %s and freed %s."),
                drt_format_size(created->size_bytes).text, drt_format_size(freed->size_bytes).text);
    if (*turnover.largest_name)
        drt_say(inquiry->saying, _("The largest allocation was for \"%s\", of %s."),
                turnover.largest_name, drt_format_size(turnover.largest_bytes).text);
    return true;
}

static const DrtThreadTime *find_ending_thread(const Case *self)
{
    for (uint32_t i = 0; self->now.thread && i < self->thread_count; i++) {
        if (self->threads[i].id == get_track(self, self->now.thread)->number)
            return &self->threads[i];
    }
    return NULL;
}

static void describe_thread(const Case *self, const DrtThreadTime *thread)
{
    drt_say(self->inquiry->saying,
            _("Of %s, the thread \"%s\" (%u) ran for %s, waited %s for a core, and slept for %s."),
            drt_format_duration(thread->span_ns).text, thread->name, thread->id,
            drt_format_duration(thread->running_ns).text,
            drt_format_duration(thread->waiting_ns).text,
            drt_format_duration(thread->span_ns - thread->running_ns - thread->waiting_ns).text);
}

/* A thread that sleeps is often waiting for another, which may never call the API. */
static void describe_threads(const Case *self)
{
    const DrtThreadTime *own = find_ending_thread(self);
    if (own)
        describe_thread(self, own);
    const DrtThreadTime *busiest = self->thread_count ? &self->threads[0] : NULL;
    int64_t enough_ns = drt_slow_frame_get_enough_ns(self->slow);
    if (busiest && busiest != own && (!own || own->running_ns + own->waiting_ns < enough_ns) &&
        busiest->running_ns + busiest->waiting_ns >= enough_ns + self->slow->usual_ns)
        describe_thread(self, busiest);
}

/* It may happen inside any call. Only what must have been inside the frame counts. */
static bool blame_cores(const Case *self)
{
    const DrtThreadTime *own = find_ending_thread(self);
    if (!own || own->waiting_ns - MAX(own->span_ns - self->slow->duration_ns, 0) <
                    drt_slow_frame_get_enough_ns(self->slow))
        return false;
    drt_say(self->inquiry->saying, _("Other threads or programs took the cores."));
    describe_thread(self, own);
    return true;
}

static int64_t get_total_ns(const DrtActivity *activity, DrtKind kind, DrtKind other_kind)
{
    return drt_activity_get_calls(activity, kind)->total_ns +
           (other_kind == kind ? 0 : drt_activity_get_calls(activity, other_kind)->total_ns);
}

static DrtCause blame_calls(const Case *self, DrtHitch *hitch)
{
    static const struct {
        DrtCause cause;
        DrtKind kind;
        DrtKind other_kind;
        const char *format;
    } suspects[] = {
        {DRT_CAUSE_WAIT, DRT_KIND_CPU_WAIT, DRT_KIND_CPU_WAIT,
         N_("The program waited %s for fences or for the GPU to finish, against a usual %s.")},
        {DRT_CAUSE_PRESENT, DRT_KIND_CPU_PRESENT, DRT_KIND_CPU_ACQUIRE,
         N_("Acquiring and presenting took %s, against a usual %s.")},
        {DRT_CAUSE_CPU, DRT_KIND_CPU_SUBMIT, DRT_KIND_CPU_SUBMIT,
         N_("Submitting took %s, against a usual %s.")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(suspects); i++) {
        int64_t now_ns = get_total_ns(&self->now, suspects[i].kind, suspects[i].other_kind);
        int64_t usual_ns = get_total_ns(&self->usual, suspects[i].kind, suspects[i].other_kind);
        if (!has_grown(self, now_ns, usual_ns))
            continue;
        const DrtCalls *calls = drt_activity_get_calls(&self->now, suspects[i].kind);
        const DrtCalls *others = drt_activity_get_calls(&self->now, suspects[i].other_kind);
        hitch->culprit = (others->longest_ns > calls->longest_ns ? others : calls)->longest;
        drt_say(self->inquiry->saying, _(suspects[i].format), drt_format_duration(now_ns).text,
                drt_format_duration(usual_ns).text);
        return suspects[i].cause;
    }
    return DRT_CAUSE_UNKNOWN;
}

static int64_t get_outside_ns(const DrtActivity *activity, int64_t frame_ns)
{
    return frame_ns - drt_activity_get_blocked_ns(activity) -
           drt_activity_get_calls(activity, DRT_KIND_CPU_SUBMIT)->total_ns;
}

static bool blame_program(const Case *self)
{
    int64_t now_ns = get_outside_ns(&self->now, self->slow->duration_ns);
    int64_t usual_ns = get_outside_ns(&self->usual, self->slow->usual_ns);
    if (!has_grown(self, now_ns, usual_ns))
        return false;
    drt_say(self->inquiry->saying,
            _("The program spent %s neither submitting nor waiting for the GPU or the display, "
              "against a usual %s."),
            drt_format_duration(now_ns).text, drt_format_duration(MAX(usual_ns, 0)).text);
    describe_threads(self);
    return true;
}

static DrtCause blame_cpu(Case *self, DrtHitch *hitch)
{
    const DrtInquiry *inquiry = self->inquiry;
    self->thread_count = drt_threads_read_frame(inquiry->session, inquiry->stream, &self->frame,
                                                inquiry->saying->pool, self->threads);
    if (blame_cores(self))
        return DRT_CAUSE_CPU;
    DrtCause cause = blame_calls(self, hitch);
    return cause == DRT_CAUSE_UNKNOWN && blame_program(self) ? DRT_CAUSE_CPU : cause;
}

static DrtCause explain(Case *self, DrtHitch *hitch)
{
    DrtSaying *saying = self->inquiry->saying;
    bool was_read = read_activities(self);
    if (blame_compiling(self, hitch))
        return DRT_CAUSE_PIPELINE_COMPILE;
    if (blame_allocating(self, hitch))
        return DRT_CAUSE_ALLOCATION;
    DrtCause cause = drt_blame_gpu(self->inquiry, self->slow, &hitch->culprit);
    if (cause != DRT_CAUSE_UNKNOWN)
        return cause;

    cause = blame_cpu(self, hitch);
    if (cause == DRT_CAUSE_UNKNOWN) {
        drt_say(saying, _("No single thing that was measured accounts for the delay of %s."),
                drt_format_duration(self->slow->duration_ns - self->slow->usual_ns).text);
        if (self->frame.flags & DRT_FRAME_TRIMMED)
            drt_say(saying, _("The recording did not keep this frame's events."));
        else if (!was_read)
            drt_say(saying, _("Its threads were not examined: choose a shorter range."));
        else if (!self->now.thread)
            drt_say(saying, _("The session holds nothing on the program's threads."));
        describe_threads(self);
    }
    if (has_grown(self, self->now.background_compile_ns, self->usual.background_compile_ns))
        drt_say(saying, _("Meanwhile another thread spent %s creating pipelines."),
                drt_format_duration(self->now.background_compile_ns).text);
    return cause;
}

DrtHitch drt_explain_slow_frame(DrtInquiry *inquiry, const DrtSlowFrame *slow)
{
    DrtHitch hitch = {slow->frame, slow->duration_ns, slow->usual_ns};
    Case self = {inquiry, slow, drt_frame_list_get(inquiry->stream->frames, slow->frame)};
    hitch.cause = explain(&self, &hitch);
    hitch.detail = hitch.evidence = drt_saying_take(inquiry->saying);
    return hitch;
}
