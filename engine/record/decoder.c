#include "config.h"

#include "engine/record/decoder.h"

#include "engine/record/checker.h"
#include "engine/record/counter-checker.h"
#include "engine/record/error.h"
#include "engine/record/greeting.h"
#include "engine/record/messages.h"
#include "engine/record/meters.h"
#include "engine/session/counter-writer.h"

#include <glib/gi18n-lib.h>

#define MAX_TEXTS 6
#define MAX_STREAMS 65536
#define MAX_OPEN_STREAMS 256 /* of one agent: each takes memory until it ends */
/* Room for another version's HELLO, so that it is known for what it is. */
#define MAX_SMALL_MESSAGE_BYTES (64u << 10)

#define BAD_SIZE _("a message of the wrong size")
#define BAD_STREAM _("a message about no open device")

typedef struct {
    uint32_t id; /* in the session */
    gboolean has_yielded;
    DrtChecker checker;
    DrtCounterChecker counters;
    DrtSink *sink;         /* once it has an id */
    DrtOverlays *overlays; /* once it has asked for one */
} Stream;

typedef struct {
    DrtMessageHeader *header;
    void *body;
    const char *texts[MAX_TEXTS];
    Stream *stream;
} Message;

static void free_stream(gpointer data)
{
    Stream *stream = data;
    if (stream->sink)
        drt_sink_leave_stream(stream->sink, stream->id);
    if (stream->overlays)
        drt_overlays_set_canvas(stream->overlays, stream->id, (DrtOverlayAddress){0},
                                (DrtCanvas){0});
    drt_checker_finish(&stream->checker);
    g_free(stream);
}

void drt_decoder_init(DrtDecoder *self, DrtSink *sink, int64_t origin_ns, pid_t pid,
                      DrtMeeting meeting)
{
    *self = (DrtDecoder){
        .meeting = meeting,
        .sink = sink,
        .origin_ns = origin_ns,
        .pid = pid,
        .streams = g_hash_table_new_full(NULL, NULL, NULL, free_stream),
    };
}

void drt_decoder_finish(DrtDecoder *self)
{
    g_hash_table_unref(self->streams);
    g_free(self->process);
}

uint32_t drt_decoder_take_inner(DrtDecoder *self)
{
    GHashTableIter streams;
    g_hash_table_iter_init(&streams, self->streams);
    for (gpointer id, each; self->inner_count != self->sink->inner_count &&
                            g_hash_table_iter_next(&streams, &id, &each);) {
        Stream *stream = each;
        if (!stream->has_yielded && drt_sink_is_inner(self->sink, stream->id)) {
            stream->has_yielded = TRUE;
            return GPOINTER_TO_UINT(id);
        }
    }
    self->inner_count = self->sink->inner_count;
    return 0;
}

static const char *take_hello(DrtDecoder *self, const Message *message)
{
    self->process = g_utf8_make_valid(message->texts[0], -1);
    return NULL;
}

static const char *take_stream(DrtDecoder *self, const Message *message)
{
    if (message->stream || message->header->stream == 0)
        return _("a device whose id is taken");
    if (self->sink->streams->len >= MAX_STREAMS)
        return _("more than 65,536 devices");
    if (g_hash_table_size(self->streams) == MAX_OPEN_STREAMS)
        return _("more than 256 devices that are open at once");

    Stream *stream = g_new0(Stream, 1);
    drt_checker_init(&stream->checker, self->origin_ns);
    g_hash_table_insert(self->streams, GUINT_TO_POINTER(message->header->stream), stream);
    DrtStreamMessage *body = message->body;
    const char *fault = drt_check_stream(&stream->checker, body);
    if (fault)
        return fault;

    const DrtStreamDescription about = {
        .process = self->process,
        .api = message->texts[0],
        .api_version = message->texts[1],
        .device = message->texts[2],
        .driver = message->texts[3],
        .application = message->texts[4],
        .engine = message->texts[5],
        .start_ns = body->start_ns,
        .pid = self->pid,
        .vendor_id = body->vendor_id,
        .device_id = body->device_id,
        .flags = body->flags,
    };
    stream->id = drt_sink_add_stream(self->sink, &about);
    stream->sink = self->sink;
    drt_meters_add_stream(self->sink->meters, stream->id, body, &about);
    return NULL;
}

static const char *take_track(DrtDecoder *self, const Message *message)
{
    const char *fault = drt_check_track(&message->stream->checker, message->body);
    if (!fault)
        drt_writer_add_track(self->sink->writer, message->stream->id, message->body,
                             message->texts[0]);
    return fault;
}

static const char *take_string(DrtDecoder *self, const Message *message)
{
    const DrtStringMessage *body = message->body;
    const char *fault = drt_check_string(&message->stream->checker, body);
    if (!fault)
        drt_writer_add_string(self->sink->writer, message->stream->id, body->id, message->texts[0]);
    return fault;
}

static const char *take_command(DrtDecoder *self, const Message *message)
{
    const DrtCommandMessage *body = message->body;
    const char *fault = drt_check_command(&message->stream->checker, body, message->texts[1]);
    if (!fault)
        drt_writer_add_command(self->sink->writer, message->stream->id, body->id, message->texts[0],
                               message->texts[1]);
    return fault;
}

static const char *take_pipeline(DrtDecoder *self, const Message *message)
{
    const char *fault = drt_check_pipeline(&message->stream->checker, message->body);
    if (!fault)
        drt_writer_add_pipeline(self->sink->writer, message->stream->id, message->body,
                                message->texts[0]);
    return fault;
}

static const char *take_events(DrtDecoder *self, const Message *message)
{
    DrtEventsMessage *body = message->body;
    if (message->header->size_bytes !=
        sizeof *message->header + sizeof *body + (uint64_t)body->event_count * sizeof(DrtEvent))
        return BAD_SIZE;

    DrtChecker *checker = &message->stream->checker;
    bool had_disorder = checker->has_disorder;
    DrtTrackKind kind = DRT_TRACK_QUEUE;
    const char *fault = drt_check_events(checker, body, &kind);
    if (!fault)
        fault = drt_check_rows(&message->stream->counters, body, kind);
    if (fault)
        return fault;
    if (checker->has_disorder && !had_disorder)
        drt_sink_add_note(self->sink, message->stream->id,
                          _("Some events had times that contradict their neighbours', and are "
                            "shown as unmeasured."));
    message->header->reserved = kind;
    drt_sink_add(self->sink, message->stream->id, message->header);
    return NULL;
}

static const char *take_link(DrtDecoder *self, const Message *message)
{
    const char *fault = drt_check_link(&message->stream->checker, message->body);
    if (!fault)
        drt_sink_add(self->sink, message->stream->id, message->header);
    return fault;
}

static const char *take_frame(DrtDecoder *self, const Message *message)
{
    const char *fault = drt_check_frame(&message->stream->checker, message->body);
    if (!fault)
        drt_sink_add(self->sink, message->stream->id, message->header);
    return fault;
}

static const char *take_delimiter(DrtDecoder *self, const Message *message)
{
    if (message->stream->counters.waiting_rows)
        return _("counter values that belong to no events");
    const char *fault = drt_check_delimiter(&message->stream->checker, message->body);
    if (!fault)
        drt_sink_set_delimiter(self->sink, message->stream->id, message->body);
    return fault;
}

static const char *take_counter(DrtDecoder *self, const Message *message)
{
    Stream *stream = message->stream;
    const char *const *texts = message->texts;
    const char *fault = drt_check_counter(&stream->counters, message->body, texts[0]);
    if (fault)
        return fault;
    drt_writer_add_agent_counter(self->sink->writer, stream->id, message->body, texts[0], texts[1],
                                 texts[2], texts[3]);
    if (!drt_sink_is_inner(self->sink, stream->id))
        drt_meter_add_counter(drt_meters_get(self->sink->meters, stream->id), message->body, texts);
    return NULL;
}

static const char *take_plan(DrtDecoder *self, const Message *message)
{
    const Stream *stream = message->stream;
    const DrtCounterPlanMessage *body = message->body;
    const char *fault = drt_check_plan(&stream->counters, message->header);
    if (fault)
        return fault;
    drt_writer_add_plan(self->sink->writer, stream->id, body, (const void *)(body + 1));
    if (!drt_sink_is_inner(self->sink, stream->id))
        drt_meter_set_plan(drt_meters_get(self->sink->meters, stream->id), body);
    return NULL;
}

static const char *take_values(DrtDecoder *self, const Message *message)
{
    const char *fault = drt_check_values(&message->stream->counters, message->header);
    if (!fault)
        drt_sink_add(self->sink, message->stream->id, message->header);
    return fault;
}

static const char *take_row(DrtDecoder *self, const Message *message)
{
    DrtRow row;
    const char *fault = drt_check_row(&message->stream->checker, message->header, &row);
    if (!fault)
        drt_sink_add_row(self->sink, message->stream->id, &row);
    return fault;
}

/* It may be about a device that never became a stream. */
static const char *take_note(DrtDecoder *self, const Message *message)
{
    drt_sink_add_note(self->sink, message->stream ? message->stream->id : 0, message->texts[0]);
    return NULL;
}

static const char *take_canvas(DrtDecoder *self, const Message *message)
{
    Stream *stream = message->stream;
    stream->overlays = self->sink->overlays;
    drt_overlays_set_canvas(stream->overlays, stream->id,
                            (DrtOverlayAddress){self, message->header->stream},
                            *(const DrtCanvas *)message->body);
    return NULL;
}

static const char *take_stream_end(DrtDecoder *self, const Message *message)
{
    drt_sink_end_stream(self->sink, message->stream->id);
    g_hash_table_remove(self->streams, GUINT_TO_POINTER(message->header->stream));
    return NULL;
}

typedef struct {
    const char *(*take)(DrtDecoder *self, const Message *message);
    uint32_t body_bytes;
    uint8_t texts;
    bool needs_stream;
    bool may_be_large;
} MessageType;

static const MessageType types[] = {
    [DRT_MESSAGE_HELLO] = {take_hello, sizeof(DrtHelloMessage), 1, false},
    [DRT_MESSAGE_STREAM] = {take_stream, sizeof(DrtStreamMessage), MAX_TEXTS, false},
    [DRT_MESSAGE_TRACK] = {take_track, sizeof(DrtTrackMessage), 1, true},
    [DRT_MESSAGE_STRING] = {take_string, sizeof(DrtStringMessage), 1, true},
    [DRT_MESSAGE_COMMAND] = {take_command, sizeof(DrtCommandMessage), 2, true},
    [DRT_MESSAGE_PIPELINE] = {take_pipeline, sizeof(DrtPipelineMessage), 1, true},
    [DRT_MESSAGE_EVENTS] = {take_events, sizeof(DrtEventsMessage), 0, true, true},
    [DRT_MESSAGE_LINK] = {take_link, sizeof(DrtLinkMessage), 0, true},
    [DRT_MESSAGE_FRAME] = {take_frame, sizeof(DrtFrameMessage), 0, true},
    [DRT_MESSAGE_DELIMITER] = {take_delimiter, sizeof(DrtDelimiterMessage), 0, true},
    [DRT_MESSAGE_NOTE] = {take_note, 0, 1, false},
    [DRT_MESSAGE_STREAM_END] = {take_stream_end, 0, 0, true},
    [DRT_MESSAGE_COUNTER] = {take_counter, sizeof(DrtCounterMessage), DRT_COUNTER_TEXTS, true},
    [DRT_MESSAGE_COUNTER_PLAN] = {take_plan, sizeof(DrtCounterPlanMessage), 0, true},
    [DRT_MESSAGE_CANVAS] = {take_canvas, sizeof(DrtCanvas), 0, true},
    [DRT_MESSAGE_VALUES] = {take_values, sizeof(DrtValuesMessage), 0, true, true},
    [DRT_MESSAGE_ROW] = {take_row, 0, 0, true, true},
};

static gboolean fail(const DrtDecoder *self, const char *fault, GError **error)
{
    if (self->process)
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_PROTOCOL,
                    _("The agent in \"%s\" (process %d) sent %s, so that process was recorded "
                      "only up to there. Check the program for memory errors, or else report "
                      "this as a fault in Drawtime."),
                    self->process, self->pid, fault);
    else if (self->meeting == DRT_MEETING_CALLED)
        g_propagate_error(error, drt_attach_error_new_refused(self->pid, NULL));
    else
        g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_PROTOCOL,
                    _("Process %d connected, but not as an agent does, so it was not recorded. "
                      "Check that nothing else uses the variable DRAWTIME_SOCKET."),
                    self->pid);
    return FALSE;
}

gboolean drt_decoder_check_header(const DrtDecoder *self, const DrtMessageHeader *header,
                                  GError **error)
{
    if (header->type == DRT_MESSAGE_REFUSAL)
        return header->size_bytes == sizeof *header + sizeof(DrtRefusalMessage) ||
               fail(self, BAD_SIZE, error);
    if (header->type >= G_N_ELEMENTS(types) || !types[header->type].take ||
        (header->type == DRT_MESSAGE_HELLO) != (self->process == NULL))
        return fail(self, _("a message of an unexpected type"), error);

    uint32_t most_bytes =
        types[header->type].may_be_large ? DRT_MAX_MESSAGE_BYTES : MAX_SMALL_MESSAGE_BYTES;
    if (header->size_bytes < sizeof *header + types[header->type].body_bytes ||
        header->size_bytes > most_bytes || header->size_bytes % 8 != 0)
        return fail(self, BAD_SIZE, error);
    return TRUE;
}

static gboolean take_refusal(const DrtDecoder *self, const DrtRefusalMessage *refusal,
                             GError **error)
{
    g_propagate_error(error, drt_attach_error_new_refused(self->pid, refusal));
    return FALSE;
}

static gboolean check_version(const DrtDecoder *self, const DrtHelloMessage *hello, GError **error)
{
    if (hello->magic != DRT_WIRE_MAGIC)
        return fail(self, NULL, error);
    if (hello->version == DRT_WIRE_VERSION)
        return TRUE;
    if (self->meeting == DRT_MEETING_CALLED)
        return take_refusal(self, &(DrtRefusalMessage){hello->magic, hello->version}, error);
    g_set_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_PROTOCOL,
                _("Process %d was not recorded: its agent is from another version of Drawtime "
                  "(protocol %u, not %u). Remove that version's agent, or record with that "
                  "version."),
                self->pid, hello->version, DRT_WIRE_VERSION);
    return FALSE;
}

gboolean drt_decoder_take(DrtDecoder *self, DrtMessageHeader *header, GError **error)
{
    if (header->type == DRT_MESSAGE_REFUSAL)
        return take_refusal(self, (const void *)(header + 1), error);
    const MessageType *type = &types[header->type];
    Message message = {
        .header = header,
        .body = header + 1,
        .stream = g_hash_table_lookup(self->streams, GUINT_TO_POINTER(header->stream)),
    };
    if (header->type == DRT_MESSAGE_HELLO && !check_version(self, message.body, error))
        return FALSE;
    if (!drt_message_split_texts(header, type->body_bytes, message.texts, type->texts))
        return fail(self, _("text without an end"), error);
    if (type->needs_stream && !message.stream)
        return fail(self, BAD_STREAM, error);

    const char *fault = type->take(self, &message);
    return !fault || fail(self, fault, error);
}
