#include "config.h"

#include "engine/record/sink.h"

#include "engine/record/counter-checker.h"
#include "engine/record/meters.h"
#include "engine/record/tracing.h"
#include "engine/session/counter-writer.h"

#include <glib/gi18n-lib.h>

/* How long to wait at the limit: for a swapchain, or else for the last frame's late spans. */
#define SWAPCHAIN_WAIT_US (2 * G_TIME_SPAN_SECOND)
#define LATE_WAIT_US (250 * G_TIME_SPAN_MILLISECOND)
#define MAX_HELD_BYTES (64u << 20)
#define MAX_NOTES 100
/* By this frame, a program that records its command buffers anew has used up its older ones. */
#define RENEWED_FRAME 8

struct DrtSinkStream {
    pid_t pid;
    guint api_hash;       /* 0 for none, or once it has ended */
    uint32_t flags;       /* DrtStreamFlags */
    DrtHitchWatch *watch; /* in a flight recording, from its first frame to its end */
    gboolean may_present;
    gboolean presents;   /* that is how its frames end */
    gboolean is_settled; /* its start-up will grow no longer */
    gboolean is_past;    /* GPU work past the limit has come */
    gboolean has_work;
    gboolean has_ended;
    gboolean is_left;
    uint32_t startup_frames;
    uint32_t frames;
    gint64 full_at_us; /* or 0 */
    GByteArray *held;  /* whole messages, or NULL */
    /* With a limit, only their events tell whether values lie past it. */
    DrtMessageHeader *values;
};

static void free_stream(gpointer data)
{
    DrtSinkStream *stream = data;
    g_clear_pointer(&stream->held, g_byte_array_unref);
    g_free(stream->watch);
    g_free(stream->values);
    g_free(stream);
}

void drt_sink_init(DrtSink *self, DrtWriter *writer, uint32_t frame_limit, int64_t keep_ns)
{
    *self = (DrtSink){
        .writer = writer,
        .frame_limit = frame_limit,
        .flight = {writer, keep_ns},
        .streams = g_ptr_array_new_with_free_func(free_stream),
        .serving = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .mode = DRT_SETTING_UNSET,
    };
}

void drt_sink_finish(DrtSink *self)
{
    g_ptr_array_unref(self->streams);
    g_array_unref(self->serving);
    g_ptr_array_unref(self->notes);
}

static DrtSinkStream *get_stream(const DrtSink *self, uint32_t id)
{
    return self->streams->pdata[id - 1];
}

gboolean drt_sink_is_inner(const DrtSink *self, uint32_t stream)
{
    return (get_stream(self, stream)->flags & DRT_STREAM_INNER) != 0;
}

static void count_frames(DrtSink *self)
{
    self->frames = 0;
    for (uint32_t id = 1; id <= self->streams->len; id++) {
        if (!drt_sink_is_inner(self, id))
            self->frames = MAX(self->frames, get_stream(self, id)->frames);
    }
}

static gboolean runs_on(const DrtSinkStream *outer, const DrtSinkStream *serving)
{
    return outer->pid == serving->pid && !(outer->flags & DRT_STREAM_SERVING) && outer->api_hash &&
           serving->api_hash && outer->api_hash != serving->api_hash;
}

static void make_inner(DrtSink *self, uint32_t stream)
{
    DrtSinkStream *state = get_stream(self, stream);
    state->flags |= DRT_STREAM_INNER;
    self->inner_count++;
    drt_writer_set_stream_flags(self->writer, stream, state->flags);
    drt_meters_end_stream(self->meters, stream);
    count_frames(self);
}

/* The two come through different connections, in either order. */
static void find_inner_streams(DrtSink *self, uint32_t newest)
{
    const gboolean is_serving = get_stream(self, newest)->flags & DRT_STREAM_SERVING;
    if (is_serving)
        g_array_append_val(self->serving, newest);
    for (guint i = self->serving->len; i-- > 0;) {
        const uint32_t stream = g_array_index(self->serving, uint32_t, i);
        uint32_t outer = stream == newest ? 1 : newest;
        while (outer <= newest && !runs_on(get_stream(self, outer), get_stream(self, stream)))
            outer++;
        if (outer <= newest)
            make_inner(self, stream);
        if (outer <= newest || !get_stream(self, stream)->api_hash)
            g_array_remove_index_fast(self->serving, i);
    }
}

uint32_t drt_sink_add_stream(DrtSink *self, const DrtStreamDescription *about)
{
    DrtSinkStream *stream = g_new0(DrtSinkStream, 1);
    stream->pid = (pid_t)about->pid;
    stream->api_hash = *about->api ? g_str_hash(about->api) : 0;
    stream->flags = about->flags;
    stream->may_present = (about->flags & DRT_STREAM_MAY_PRESENT) != 0;
    g_ptr_array_add(self->streams, stream);
    drt_writer_add_stream(self->writer, self->streams->len, about);
    find_inner_streams(self, self->streams->len);
    drt_tracing_add_stream(self->tracing, self->streams->len, about);
    return self->streams->len;
}

static void start_work(DrtSink *self, uint32_t stream)
{
    DrtSinkStream *state = get_stream(self, stream);
    if (!self->has_work)
        self->first_worker = state->pid;
    self->has_work = state->has_work = TRUE;
    if (!drt_sink_is_inner(self, stream))
        drt_meters_start_stream(self->meters, stream);
}

void drt_sink_add_counter_stream(DrtSink *self, const DrtStreamMessage *device,
                                 const DrtStreamDescription *about)
{
    const uint32_t stream = drt_sink_add_stream(self, about);
    drt_meters_add_stream(self->meters, stream, device, about);
    start_work(self, stream);
}

static void stop_watching(DrtSink *self, DrtSinkStream *stream)
{
    if (stream->watch)
        drt_flight_end_stream(&self->flight, stream->watch);
    g_clear_pointer(&stream->watch, g_free);
}

static void stop_waiting(DrtSinkStream *stream)
{
    stream->is_settled = TRUE;
    g_clear_pointer(&stream->held, g_byte_array_unref);
    if (stream->full_at_us)
        stream->full_at_us = 1;
}

void drt_sink_end_stream(DrtSink *self, uint32_t stream)
{
    get_stream(self, stream)->api_hash = 0;
    get_stream(self, stream)->has_ended = TRUE;
    stop_waiting(get_stream(self, stream));
}

void drt_sink_leave_stream(DrtSink *self, uint32_t stream)
{
    DrtSinkStream *state = get_stream(self, stream);
    state->is_left = TRUE;
    g_clear_pointer(&state->held, g_byte_array_unref);
    stop_watching(self, state);
    drt_meters_end_stream(self->meters, stream);
}

void drt_sink_end_samples(DrtSink *self, uint32_t stream)
{
    const DrtSinkStream *state = get_stream(self, stream);
    if (state->is_left)
        (state->has_ended ? drt_writer_end_stream : drt_writer_abandon_stream)(self->writer,
                                                                               stream);
}

static gboolean is_past_limit(const DrtSink *self, const DrtSinkStream *stream, uint32_t frame)
{
    return self->frame_limit && frame >= (uint64_t)stream->startup_frames + self->frame_limit;
}

static void hold(DrtSinkStream *stream, const DrtMessageHeader *header)
{
    if (stream->is_settled)
        return;
    if (!stream->held)
        stream->held = g_byte_array_new();
    if (stream->held->len + header->size_bytes > MAX_HELD_BYTES)
        stop_waiting(stream);
    else
        g_byte_array_append(stream->held, (const guint8 *)header, header->size_bytes);
}

static void write_values(DrtSink *self, uint32_t stream, const DrtMessageHeader *header)
{
    const DrtValuesMessage *message = (const void *)(header + 1);
    drt_writer_add_values(self->writer, stream, message, (const uint32_t *)(message + 1),
                          drt_values_get_columns(message));
}

static void add_values(DrtSink *self, uint32_t stream, const DrtMessageHeader *header)
{
    if (self->frame_limit)
        get_stream(self, stream)->values = g_memdup2(header, header->size_bytes);
    else
        write_values(self, stream, header);
}

static void note_early_buffers(DrtSink *self, uint32_t stream, const DrtEventsMessage *message)
{
    const DrtEvent *events = (const DrtEvent *)(message + 1);
    uint8_t flags = 0;
    for (uint32_t i = 0; i < message->event_count; i++)
        flags |= events[i].flags;
    if (flags & DRT_EVENT_BEFORE_ATTACH)
        drt_sink_add_note(
            self, stream,
            _("The program reuses command buffers from before the recording, which are "
              "timed whole. For their passes, draws and counters, record it from its "
              "start, as \"drawtime attach --wait\" does."));
}

static void add_events(DrtSink *self, uint32_t stream, const DrtMessageHeader *header)
{
    DrtSinkStream *state = get_stream(self, stream);
    const DrtEventsMessage *message = (const void *)(header + 1);
    gboolean is_work = header->reserved == DRT_TRACK_QUEUE;
    g_autofree DrtMessageHeader *values = g_steal_pointer(&state->values);
    if (is_past_limit(self, state, message->frame)) {
        state->is_past |= is_work;
        if (values)
            hold(state, values);
        hold(state, header);
        return;
    }

    if (is_work && !state->has_work)
        start_work(self, stream);
    if (values)
        write_values(self, stream, values);
    if (message->frame == RENEWED_FRAME)
        note_early_buffers(self, stream, message);
    self->events += message->event_count;
    self->dropped_events += message->dropped_events;
    drt_writer_add_events(self->writer, stream, message, (const DrtEvent *)(message + 1));
}

static void add_link(DrtSink *self, uint32_t stream, const DrtMessageHeader *header)
{
    DrtSinkStream *state = get_stream(self, stream);
    if (state->is_past || state->full_at_us)
        hold(state, header);
    else
        drt_writer_add_link(self->writer, stream, (const void *)(header + 1));
}

static void add_frame(DrtSink *self, uint32_t stream, const DrtMessageHeader *header)
{
    DrtSinkStream *state = get_stream(self, stream);
    const DrtFrameMessage *frame = (const void *)(header + 1);
    if (is_past_limit(self, state, frame->number)) {
        hold(state, header);
        return;
    }

    DrtFrameMessage traced;
    const gboolean is_presented = state->presents && frame->number >= state->startup_frames &&
                                  !(frame->flags & DRT_FRAME_UNFINISHED);
    if (drt_tracing_holds_up(self->tracing, stream, frame,
                             is_presented ? frame->number - state->startup_frames + 1 : 0)) {
        traced = *frame;
        traced.flags |= DRT_FRAME_TRACED | DRT_FRAME_DISTURBED;
        frame = &traced;
    }
    drt_writer_add_frame(self->writer, stream, frame);
    if (drt_sink_is_inner(self, stream))
        return;
    self->mode = frame->mode;
    if (frame->flags & DRT_FRAME_UNFINISHED || frame->number < state->startup_frames)
        return;
    if (self->flight.keep_ns && !state->watch)
        state->watch = g_new0(DrtHitchWatch, 1);
    if (state->watch)
        drt_flight_add_frame(&self->flight, state->watch, frame);
    self->frames = MAX(self->frames, state->frames + 1);
    if (++state->frames == self->frame_limit)
        state->full_at_us =
            g_get_monotonic_time() +
            (state->may_present && !state->is_settled ? SWAPCHAIN_WAIT_US : LATE_WAIT_US);
}

void drt_sink_add(DrtSink *self, uint32_t stream, const DrtMessageHeader *header)
{
    if (header->type == DRT_MESSAGE_EVENTS)
        add_events(self, stream, header);
    else if (header->type == DRT_MESSAGE_FRAME)
        add_frame(self, stream, header);
    else if (header->type == DRT_MESSAGE_VALUES)
        add_values(self, stream, header);
    else
        add_link(self, stream, header);
}

void drt_sink_set_delimiter(DrtSink *self, uint32_t stream, const DrtDelimiterMessage *message)
{
    DrtSinkStream *state = get_stream(self, stream);
    /* What went past the limit is gone, so the frames so far are the recording. */
    if (state->is_settled && (state->is_past || state->full_at_us))
        return;

    g_autoptr(GByteArray) held = state->held;
    g_free(state->watch);
    *state = (DrtSinkStream){state->pid, state->api_hash, state->flags, .is_settled = TRUE,
                             .startup_frames = message->first_frame};
    state->presents = message->delimiter == DRT_DELIMITER_PRESENT;
    drt_writer_set_delimiter(self->writer, stream, message);
    for (guint at = 0; held && at < held->len;) {
        const DrtMessageHeader *header = (const void *)(held->data + at);
        drt_sink_add(self, stream, header);
        at += header->size_bytes;
    }
    count_frames(self);
}

void drt_sink_add_row(DrtSink *self, uint32_t stream, const DrtRow *row)
{
    if (!self->drops_shaders || !drt_tables[row->table].holds_shaders)
        drt_writer_add_row(self->writer, stream, row);
}

void drt_sink_add_mark(DrtSink *self, int64_t time_ns, const char *text)
{
    DrtRow row = {DRT_TABLE_MARKS, ++self->marks};
    drt_row_set(&row, DRT_MARK_TIME, time_ns);
    drt_row_set_text(&row, DRT_MARK_TEXT, text);
    drt_writer_add_row(self->writer, 0, &row);
    if (self->flight.keep_ns)
        drt_flight_add_mark(&self->flight, time_ns);
}

void drt_sink_add_note(DrtSink *self, uint32_t stream, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    drt_writer_add_note(self->writer, stream, valid);
    if (self->notes->len < MAX_NOTES &&
        !g_ptr_array_find_with_equal_func(self->notes, valid, g_str_equal, NULL))
        g_ptr_array_add(self->notes, g_steal_pointer(&valid));
}

void drt_sink_print_note(DrtSink *self, uint32_t stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    drt_sink_add_note(self, stream, text);
}

gboolean drt_sink_is_full(const DrtSink *self, gint64 now_us)
{
    if (!self->frame_limit || self->frames < self->frame_limit)
        return FALSE;
    for (uint32_t id = 1; id <= self->streams->len; id++) {
        gint64 full_at_us = get_stream(self, id)->full_at_us;
        if (full_at_us && !drt_sink_is_inner(self, id) && now_us >= full_at_us)
            return TRUE;
    }
    return FALSE;
}
