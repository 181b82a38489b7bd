/* What an agent says: through the connection, the checks and the writer, into a session that must
 * then open whole. The same bytes go to the readers of a probe's output and of a roll call. */
#include "engine/record/connection.h"
#include "engine/record/meters.h"
#include "engine/record/probe.h"
#include "engine/record/roll-call.h"
#include "engine/record/tracing.h"
#include "engine/wire/attach.h"
#include "tests/fuzz/engine.h"

#include <fcntl.h>

#define MS INT64_C(1000000)
#define FRAMES 3
/* Making a session takes far longer than filling it, so most inputs share one. */
#define INPUTS_PER_SESSION 200

typedef struct {
    DrtWriter *writer;
    DrtSink sink;
    int inputs;
} Recording;

static void begin(Recording *self, const char *path, uint32_t frame_limit, int64_t keep_ns)
{
    g_autoptr(DrtLaunch) launch = drt_launch_new("fuzzed", NULL);
    g_auto(GStrv) environment = g_new0(char *, 1);
    self->writer =
        drt_writer_new(path, &(DrtWriterOptions){.replace = true, .keep_ns = keep_ns}, NULL);
    drt_sink_init(&self->sink, self->writer, frame_limit, keep_ns);
    self->sink.meters = drt_meters_new(&self->sink, launch);
    self->sink.overlays = drt_overlays_new(path);
    self->sink.tracing = drt_tracing_new(&self->sink, launch, NULL, NULL);
    drt_meters_begin(self->sink.meters, 0, environment);
}

static bool feed(Recording *self, const uint8_t *bytes, size_t size_bytes)
{
    const int fd = open(fuzz_write("messages", bytes, size_bytes), O_RDONLY | O_CLOEXEC);
    DrtConnection *connection = drt_connection_new(fd, 0, &self->sink, 0, DRT_MEETING_LAUNCHED);
    g_autoptr(GError) error = NULL;
    while (drt_connection_read(connection, &error) == DRT_READ_SOME)
        continue;
    drt_connection_free(connection);
    return !error;
}

static void end(Recording *self)
{
    drt_overlays_free(self->sink.overlays);
    drt_tracing_free(self->sink.tracing);
    drt_meters_free(self->sink.meters);
    drt_sink_finish(&self->sink);
    g_autoptr(GError) error = NULL;
    drt_writer_finish(self->writer, DRT_ENDING_STOPPED, 0, &error);
    g_assert_no_error(error);
    drt_writer_free(self->writer);
    *self = (Recording){0};
}

static bool run_alone(const uint8_t *bytes, size_t size_bytes)
{
    const char *path = fuzz_get_path("alone.drawtime");
    Recording alone = {0};
    begin(&alone, path, fuzz_is_one_in(3, bytes, size_bytes) ? 2 : 0,
          fuzz_is_one_in(5, bytes, size_bytes) ? MS : 0);
    const bool is_taken = feed(&alone, bytes, size_bytes);
    end(&alone);
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtSession) session = drt_session_open(path, &error);
    if (session)
        error = fuzz_read_session(session);
    g_assert_no_error(error);
    return is_taken;
}

/* Returns whether it was a good answer to a roll call. */
static bool read_answers(const uint8_t *bytes, size_t size_bytes)
{
    const GByteArray answer = {(uint8_t *)bytes, size_bytes};
    g_autoptr(GPtrArray) devices = drt_probed_devices_new();
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    drt_probe_parse(&answer, devices, notes);

    DrtRunningProgram *program = drt_running_program_new(getpid());
    drt_read_roll_answer(program, &answer);
    const bool is_present = !program->problem && *program->api;
    drt_running_program_free(program);
    return is_present;
}

static bool run(const uint8_t *bytes, size_t size_bytes)
{
    static Recording shared;
    if (read_answers(bytes, size_bytes))
        return true;
    if (fuzz_goes_deep(16, bytes, size_bytes))
        return run_alone(bytes, size_bytes);
    if (!shared.writer)
        begin(&shared, fuzz_get_path("shared.drawtime"), 0, 0);
    const bool is_taken = feed(&shared, bytes, size_bytes);
    if (++shared.inputs == INPUTS_PER_SESSION)
        end(&shared);
    return is_taken;
}

static void put(GByteArray *to, DrtMessageType type, const void *body, size_t body_bytes,
                const void *tail, size_t tail_bytes)
{
    static const uint8_t zeros[8];
    const size_t padding_bytes = -(body_bytes + tail_bytes) % 8;
    const DrtMessageHeader header = {sizeof header + body_bytes + tail_bytes + padding_bytes, type,
                                     type != DRT_MESSAGE_HELLO};
    g_byte_array_append(to, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(to, body, body_bytes);
    g_byte_array_append(to, tail, tail_bytes);
    g_byte_array_append(to, zeros, padding_bytes);
}

#define PUT(type, Type, tail, ...)                                                                 \
    put(to, DRT_MESSAGE_##type, &(Type){__VA_ARGS__}, sizeof(Type), tail, sizeof(tail))
#define PUT_PLAIN(type, Type, ...)                                                                 \
    put(to, DRT_MESSAGE_##type, &(Type){__VA_ARGS__}, sizeof(Type), "", 0)

static GByteArray *make_definitions(void)
{
    GByteArray *to = g_byte_array_new();
    PUT(HELLO, DrtHelloMessage, "game", DRT_WIRE_MAGIC, DRT_WIRE_VERSION, 7, 64);
    PUT(STREAM, DrtStreamMessage, "Vulkan\0v1\0GPU\0Driver\0Game\0Engine", 0, 1, 2,
        DRT_STREAM_MAY_PRESENT);
    PUT(TRACK, DrtTrackMessage, "Queue", 1, DRT_TRACK_QUEUE, 0);
    PUT(TRACK, DrtTrackMessage, "Thread", 2, DRT_TRACK_THREAD, 7);
    PUT(STRING, DrtStringMessage, "Frame 1", 1);
    PUT(COMMAND, DrtCommandMessage, "vkCmdDraw\0u:vertexCount,s:name,b:size,p:pipeline", 1);
    PUT(PIPELINE, DrtPipelineMessage, "Sky", 99, 1, DRT_PIPELINE_GRAPHICS);
    PUT(COUNTER, DrtCounterMessage, "pipeline.input_vertices\0V\0G\0D", .number = 1);
    PUT(COUNTER, DrtCounterMessage, "pipeline.fragment_invocations\0F\0G\0D", .number = 2);
    const DrtPlannedCounter planned[] = {{1, DRT_EVERY_PASS}, {2, 0}};
    PUT(COUNTER_PLAN, DrtCounterPlanMessage, planned, 1, 2);
    return to;
}

static void put_frame(GByteArray *to, uint32_t frame)
{
    const int64_t at_ns = frame * (10 * MS);
    const DrtEvent events[] = {
        {at_ns, 4 * MS, .kind = DRT_KIND_SUBMIT},
        {at_ns, 4 * MS, .kind = DRT_KIND_COMMAND_BUFFER, .depth = 1},
        {at_ns, 4 * MS, 1, .kind = DRT_KIND_LABEL, .depth = 2},
        {at_ns, 3 * MS, 0, 0, {64, 64, 1, 1, 1}, 0, DRT_KIND_PASS, 3},
        {at_ns, 3 * MS, 0, 1, .kind = DRT_KIND_PIPELINE, .depth = 4},
        {at_ns, 3 * MS, 0, 1, {3, 1, 64, 0, 1}, 1, DRT_KIND_DRAW, 5},
        {at_ns + 3 * MS, MS, .kind = DRT_KIND_BARRIER, .depth = 3},
    };
    const struct {
        uint32_t numbers[2];
        double rows[G_N_ELEMENTS(events)];
    } values = {{1}, {3, 3, 3, 3, 3, 3, 0}};
    put(to, DRT_MESSAGE_VALUES, &(DrtValuesMessage){1, G_N_ELEMENTS(events)},
        sizeof(DrtValuesMessage), &values, sizeof values);
    PUT(EVENTS, DrtEventsMessage, events, 1, frame, G_N_ELEMENTS(events), 0, at_ns, at_ns + 4 * MS,
        {{1}});
    const DrtEvent spans[] = {{at_ns, MS, .kind = DRT_KIND_CPU_SUBMIT},
                              {at_ns + MS, 5 * MS, .kind = DRT_KIND_CPU_WAIT}};
    PUT(EVENTS, DrtEventsMessage, spans, 2, frame, 2, 0, DRT_UNMEASURED, DRT_UNMEASURED);
    PUT_PLAIN(FRAME, DrtFrameMessage, at_ns, at_ns + 10 * MS, at_ns, at_ns + 4 * MS, 4 * MS, frame,
              frame ? 0 : DRT_FRAME_FIRST);
}

static void put_frames(GByteArray *to, uint32_t count)
{
    PUT_PLAIN(DELIMITER, DrtDelimiterMessage, 0, DRT_DELIMITER_PRESENT);
    for (uint32_t frame = 0; frame < count; frame++)
        put_frame(to, frame);
    PUT_PLAIN(EVENTS, DrtEventsMessage, 1, count, 0, 5, count * (10 * MS), count * (11 * MS),
              {{5}});
    PUT_PLAIN(LINK, DrtLinkMessage, MS, 2 * MS, 1, 1);
    PUT_PLAIN(CANVAS, DrtCanvas, 640, 480);
    put(to, DRT_MESSAGE_NOTE, "", 0, "Note", sizeof "Note");
}

static void put_row(GByteArray *to, DrtTableId table)
{
    DrtRow row = {table, 1};
    for (unsigned column = 0; column < drt_table_count_columns(table); column++) {
        const DrtColumnType type = drt_tables[table].columns[column].type;
        if (drt_column_is_bytes(type))
            drt_row_set_text(&row, column, "a\tb\n");
        else
            drt_row_set(&row, column, drt_column_is_time(type) ? (1 + column) * MS : 1);
    }
    g_autofree void *body = g_malloc(drt_row_get_packed_bytes(&row));
    drt_row_pack(&row, body);
    put(to, DRT_MESSAGE_ROW, body, drt_row_get_packed_bytes(&row), "", 0);
}

/* The later tables are the recorder's and the importers' own. */
static void put_rows(GByteArray *to)
{
    for (DrtTableId table = 0; table <= DRT_TABLE_SETUPS; table++)
        put_row(to, table);
}

static void prepare(GPtrArray *seeds)
{
    g_autoptr(GByteArray) frames = make_definitions();
    put_frames(frames, FRAMES);
    put(frames, DRT_MESSAGE_STREAM_END, "", 0, "", 0);
    fuzz_add_seed(seeds, frames->data, frames->len);

    g_autoptr(GByteArray) rows = make_definitions();
    put_frame(rows, 0);
    put_rows(rows);
    fuzz_add_seed(seeds, rows->data, rows->len);

    g_autoptr(GByteArray) to = g_byte_array_new();
    PUT(HELLO, DrtHelloMessage, "game", DRT_WIRE_MAGIC, DRT_WIRE_VERSION, 7, 64);
    PUT(PRESENCE, DrtPresenceMessage, "Vulkan\0GPU", 1000 * MS, 60, 0, 1, 1);
    PUT(PRESENCE, DrtPresenceMessage, "OpenGL\0GPU", 1000 * MS, 30);
    fuzz_add_seed(seeds, to->data, to->len);
}

void fuzz_record_messages(const char *path)
{
    g_autoptr(GByteArray) messages = make_definitions();
    put_frames(messages, 40);
    put_rows(messages);
    Recording recording = {0};
    begin(&recording, path, 0, 0);
    g_assert_true(feed(&recording, messages->data, messages->len));
    end(&recording);
}

const FuzzTarget fuzz_messages = {"messages", prepare, run, 200};
