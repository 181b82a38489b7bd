/* Whether the GPU's work caused a hitch, and which of it. */
#include "engine/analysis/causes.h"
#include "engine/analysis/counter-reader.h"
#include "engine/session/events.h"

#define USUAL_CLOCK_SPAN_NS INT64_C(1000000000)

/* Events are read until this is spent. A stretch of a track too large for the session's cache is
 * charged for the block that it has to decode. */
#define EVENT_BUDGET 2000000
#define LARGE_TRACK_EVENTS 300000
#define BLOCK_EVENTS 65536

typedef struct {
    DrtEvent event;
    DrtEventRef ref;
} Longest;

/* One pass in one frame. Pass 0 is all that lies outside any. */
typedef struct {
    int64_t total_ns;
    Longest run;
    Longest command;
} PassTime;

static bool read_stretch(DrtInquiry *inquiry, DrtEventCursor *cursor)
{
    if (inquiry->events_read > EVENT_BUDGET || !drt_event_cursor_next(cursor))
        return false;
    inquiry->events_read +=
        cursor->track->event_count > LARGE_TRACK_EVENTS ? BLOCK_EVENTS : cursor->count;
    return true;
}

static void add_event(DrtInquiry *inquiry, GArray *times, const DrtStoredEvent *stored,
                      DrtEventRef ref)
{
    const DrtEvent *event = &stored->event;
    bool is_pass = event->kind == DRT_KIND_PASS;
    if (event->start_ns == DRT_UNMEASURED || !(is_pass || drt_kind_is_command(event->kind)))
        return;
    uint16_t pass = drt_names_get_pass(inquiry->names, stored->pass)->id;
    if (pass >= times->len)
        g_array_set_size(times, pass + 1u);
    PassTime *time = &g_array_index(times, PassTime, pass);
    if (is_pass || !pass)
        time->total_ns += MIN(event->duration_ns, INT64_MAX / 2 - time->total_ns);
    Longest *longest = is_pass ? &time->run : &time->command;
    if (event->duration_ns > longest->event.duration_ns)
        *longest = (Longest){*event, ref};
}

/* An array of PassTime, by id. */
static GArray *read_pass_times(DrtInquiry *inquiry, uint32_t frame)
{
    GArray *times = g_array_new(FALSE, TRUE, sizeof(PassTime));
    for (uint32_t track = 0; track < inquiry->stream->track_count; track++) {
        DrtEventCursor cursor = {inquiry->session, inquiry->stream->id,
                                 &inquiry->stream->tracks[track], frame};
        while (cursor.track->kind == DRT_TRACK_QUEUE && read_stretch(inquiry, &cursor)) {
            for (uint32_t i = 0; i < cursor.count; i++)
                add_event(inquiry, times, &cursor.events[i],
                          (DrtEventRef){cursor.track->id, frame, cursor.first_index + i});
        }
    }
    return times;
}

static void describe_command(const DrtInquiry *inquiry, const DrtEvent *command)
{
    const char *name = drt_names_get_command(inquiry->names, command->command)->name;
    if (command->pipeline)
        drt_say(inquiry->saying, _("One %s with the pipeline \"%s\" took %s."), name,
                drt_names_get_pipeline(inquiry->names, command->pipeline),
                drt_format_duration(command->duration_ns).text);
    else
        drt_say(inquiry->saying, _("One %s took %s."), name,
                drt_format_duration(command->duration_ns).text);
}

static void describe_passes(DrtInquiry *inquiry, uint32_t frame, uint32_t usual_frame,
                            int64_t extra_ns, DrtEventRef *culprit)
{
    g_autoptr(GArray) now_times = read_pass_times(inquiry, frame);
    g_autoptr(GArray) usual_times = read_pass_times(inquiry, usual_frame);
    if (inquiry->events_read > EVENT_BUDGET || !usual_times->len)
        return;
    g_array_set_size(usual_times, MAX(usual_times->len, now_times->len));
    const PassTime *now = (const PassTime *)now_times->data;
    const PassTime *usual = (const PassTime *)usual_times->data;
    uint32_t grown = UINT32_MAX;
    int64_t growth_ns = extra_ns / 4;
    for (uint32_t pass = 0; pass < now_times->len; pass++) {
        if (now[pass].total_ns - usual[pass].total_ns > growth_ns) {
            growth_ns = now[pass].total_ns - usual[pass].total_ns;
            grown = pass;
        }
    }
    if (grown == UINT32_MAX)
        return;
    now += grown;
    usual += grown;
    *culprit = now->run.ref;
    const char *name = drt_names_get_pass(inquiry->names, grown)->name;
    if (grown && usual->total_ns)
        drt_say(inquiry->saying, _("The pass \"%s\" grew from %s to %s."), name,
                drt_format_duration(usual->total_ns).text, drt_format_duration(now->total_ns).text);
    else if (grown)
        drt_say(inquiry->saying, _("The pass \"%s\", which frame %u lacks, took %s."), name,
                usual_frame, drt_format_duration(now->total_ns).text);

    /* No command of the pass is usually longer than the longest there, or than all of it. */
    int64_t usual_ns =
        usual->command.ref.track ? usual->command.event.duration_ns : usual->total_ns;
    if (now->command.ref.track && now->command.event.duration_ns - usual_ns >= growth_ns / 2) {
        *culprit = now->command.ref;
        describe_command(inquiry, &now->command.event);
    }
}

static DrtCounterReader *open_counter(const DrtInquiry *inquiry, const char *id)
{
    uint32_t index = drt_inquiry_find_counter(inquiry, id);
    return index == DRT_NO_COUNTER
               ? NULL
               : drt_counter_reader_new(inquiry->counters, inquiry->session, index);
}

typedef struct {
    const char *throttled;
    const char *clock;
    const char *evidence;
} Sensor;

static const Sensor sensors[] = {
    {"gpu.throttled", "gpu.clock", N_("A power or heat limit held its clock at %s, down from %s.")},
    {"demo.throttled", "demo.clock",
     N_("The demo planted this: its stand-in sensor, which measures no GPU, gave a limit and a "
        "made-up clock of %s, down from %s.")},
};

/* Many GPUs run at their power limit all the time, so the clock must have fallen too. */
static bool blame_throttle(const DrtInquiry *inquiry, const Sensor *sensor, const DrtFrame *frame,
                           int64_t enough_ns)
{
    g_autoptr(DrtCounterReader) throttled = open_counter(inquiry, sensor->throttled);
    g_autoptr(DrtCounterReader) clock = open_counter(inquiry, sensor->clock);
    if (!throttled || !clock || !(drt_counter_reader_get_frame(throttled, frame) >= 50))
        return false;

    DrtCounterSummary before;
    drt_counter_reader_summarise(clock, frame->gpu_start_ns - USUAL_CLOCK_SPAN_NS,
                                 frame->gpu_start_ns, 1, &before);
    double clock_hz = drt_counter_reader_get_frame(clock, frame);
    double lost_ns = (double)frame->time.gpu_busy_ns * (1 - clock_hz / before.mean);
    if (!(lost_ns >= (double)enough_ns))
        return false;
    drt_say(inquiry->saying, _(sensor->evidence), drt_format_counter(clock_hz, DRT_UNIT_HERTZ).text,
            drt_format_counter(before.mean, DRT_UNIT_HERTZ).text);
    return true;
}

/* How much of the slow frame's delay the work of this frame may account for. */
static int64_t get_extra_ns(const DrtInquiry *inquiry, const DrtSlowFrame *slow,
                            const DrtFrame *frame)
{
    int64_t busy_ns = drt_filter_get_gpu_ns(inquiry->filter, &frame->time);
    if (busy_ns == DRT_UNMEASURED)
        return 0;
    int64_t extra_ns = busy_ns - slow->usual_busy_ns;
    if (frame->gpu_start_ns != DRT_UNMEASURED && frame->gpu_end_ns != DRT_UNMEASURED) {
        DrtFrameTime held = drt_frame_list_get(inquiry->stream->frames, slow->frame);
        return MIN(extra_ns,
                   drt_frame_get_overlap_ns(&held, frame->gpu_start_ns, frame->gpu_end_ns));
    }
    /* A log does not say when the work ran, but the frames since then may have made up for it. */
    for (uint32_t number = frame->number; number < slow->frame; number++) {
        DrtFrameTime since = drt_frame_list_get(inquiry->stream->frames, number);
        extra_ns -= MAX(since.end_ns - since.start_ns - slow->usual_ns, 0);
    }
    return extra_ns;
}

/* The CPU runs ahead, so it is often an earlier frame's work that holds this one up. */
DrtCause drt_blame_gpu(DrtInquiry *inquiry, const DrtSlowFrame *slow, DrtEventRef *culprit)
{
    DrtFrame frames[DRT_FRAMES_IN_FLIGHT + 1];
    uint32_t before = MIN(slow->frame, DRT_FRAMES_IN_FLIGHT);
    if (slow->usual_busy_ns == DRT_UNMEASURED ||
        !drt_session_read_frames(inquiry->session, inquiry->stream->id, slow->frame - before,
                                 before + 1, frames, NULL))
        return DRT_CAUSE_UNKNOWN;

    const DrtFrame *worst = NULL;
    int64_t worst_ns = 0;
    int64_t total_ns = 0;
    for (const DrtFrame *frame = frames; frame <= frames + before; frame++) {
        int64_t extra_ns = get_extra_ns(inquiry, slow, frame);
        total_ns += MAX(extra_ns, 0);
        if (extra_ns > worst_ns) {
            worst_ns = extra_ns;
            worst = frame;
        }
    }
    int64_t enough_ns = drt_slow_frame_get_enough_ns(slow);
    if (!worst || total_ns < enough_ns)
        return DRT_CAUSE_UNKNOWN;
    drt_say(inquiry->saying, _("The GPU worked %s for frame %u, against a usual %s."),
            drt_format_duration(worst->time.gpu_busy_ns).text, worst->number,
            drt_format_duration(slow->usual_busy_ns).text);
    for (size_t i = 0; worst->gpu_start_ns != DRT_UNMEASURED && i < G_N_ELEMENTS(sensors); i++) {
        if (blame_throttle(inquiry, &sensors[i], worst, enough_ns))
            return DRT_CAUSE_THROTTLE;
    }
    describe_passes(inquiry, worst->number, slow->usual_gpu_frame, worst_ns, culprit);
    return DRT_CAUSE_GPU;
}
