/* What agents send, well formed or not. */
#include "engine/analysis/report.h"
#include "engine/analysis/tree.h"
#include "engine/session/rows.h"
#include "tests/engine/record/harness.h"

static DrtTree *load_tree(const char *path, uint32_t frame)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtSession) session = drt_session_open(path, &error);
    g_assert_no_error(error);
    DrtTree *tree = drt_tree_load(session, 1, frame, DRT_TREE_GPU, &error);
    g_assert_no_error(error);
    return tree;
}

static void test_content(gconstpointer script)
{
    g_autoptr(DrtRecorder) recorder = record_script(script, NO_OPTIONS);
    g_assert_no_error(drt_recorder_get_error(recorder));
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 10, 10 * FAKE_DRAWS);
    g_assert_cmpint(info->state, ==, DRT_SESSION_FINISHED);
    g_assert_cmpuint(info->note_count, ==, 0);
    const DrtStreamDescription *about = &info->streams[0].about;
    g_assert_cmpstr(about->process, ==, "fake\uFFFD");
    g_assert_cmpstr(about->device, ==, "Fake GPU");
    g_assert_cmpstr(about->engine, ==, "None");
    g_assert_cmpint(about->start_ns, >, 0);
    g_assert_cmpint(about->start_ns, <, drt_recorder_get_status(recorder)->elapsed_ns);

    g_autoptr(DrtTree) tree = load_tree(info->path, 7);
    g_assert_cmpuint(tree->node_count, ==, FAKE_FIRST_DRAW + FAKE_DRAWS);
    const DrtNode *draw = &tree->nodes[FAKE_FIRST_DRAW + 2];
    g_assert_cmpstr(draw->pipeline, ==, "Opaque");
    g_assert_cmpint(draw->event.duration_ns, ==, FAKE_DRAW_NS);
    g_assert_cmpint(draw->event.start_ns, ==,
                    about->start_ns + 7 * FAKE_FRAME_NS + 2 * FAKE_DRAW_NS);
    g_assert_cmpint(tree->frame.time.start_ns, ==, about->start_ns + 7 * FAKE_FRAME_NS);
}

static void test_cut_short(void)
{
    g_autoptr(DrtRecorder) recorder =
        record_script("agent stream frames=10 half raise=9", NO_OPTIONS);
    g_assert_no_error(drt_recorder_get_error(recorder));
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 10, 10 * FAKE_DRAWS);
    g_assert_cmpuint(info->note_count, ==, 1);
    drt_test_assert_contains(info->notes[0].text, "last frames are missing");
}

/* What was under way when the user stopped is not missed. */
static void test_stopped_in_message(void)
{
    g_autoptr(DrtRecorder) recorder =
        start_script("agent stream frames=10 half touch=sent hang", NO_OPTIONS);
    wait_for_pid("sent");
    drt_recorder_stop(recorder);
    wait_until_finished(recorder);
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 10, 10 * FAKE_DRAWS);
    g_assert_cmpuint(info->note_count, ==, 0);
    quit_and_wait(recorder);
}

static void test_large_messages(void)
{
    g_autoptr(DrtRecorder) recorder =
        record_script("agent stream draws=30000 frames=9 draws=200000 frames=2", NO_OPTIONS);
    g_assert_no_error(drt_recorder_get_error(recorder));
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 11, 9 * 30000 + 2 * 200000);
    g_assert_cmpuint(info->note_count, ==, 0);
}

static void test_rows(void)
{
    g_autoptr(DrtRecorder) recorder = record_script("agent stream row=7 frames=2", NO_OPTIONS);
    g_assert_no_error(drt_recorder_get_error(recorder));
    g_autoptr(DrtSession) session = drt_session_open(drt_recorder_get_path(recorder), NULL);
    const int64_t start_ns = drt_session_get_stream(session, 1, NULL)->about.start_ns;
    drt_session_begin(session);
    DrtQuery query = DRT_SELECT(session, "SELECT id, start_ns, end_ns, timestamps FROM overhead");
    g_assert_true(drt_query_step(&query));
    g_assert_cmpint(drt_query_read_integer(&query), ==, 7);
    g_assert_cmpint(drt_query_read_time(&query), ==, start_ns - 100);
    g_assert_cmpint(drt_query_read_time(&query), ==, start_ns + 100);
    g_assert_cmpint(drt_query_read_optional(&query), ==, DRT_UNMEASURED);
    g_assert_false(drt_query_step(&query));
    drt_query_clear(&query);
    g_assert_true(drt_session_end(session, NULL));
}

typedef struct {
    const char *name;
    const char *step; /* sends the message */
    DrtMessageType type;
    size_t offset;
    size_t size_bytes;
    int64_t value;
    const char *complaint;
} Poke;

#define AT(base, type, field) (base) + offsetof(type, field), sizeof(((type *)NULL)->field)
#define HEADER(field) AT(0, DrtMessageHeader, field)
#define BODY(type, field) AT(sizeof(DrtMessageHeader), type, field)
#define EVENTS(field) "frames=1", DRT_MESSAGE_EVENTS, BODY(DrtEventsMessage, field)
#define FRAME(field) "draws=0 frames=1", DRT_MESSAGE_FRAME, BODY(DrtFrameMessage, field)
#define EVENT(index, field)                                                                        \
    "frames=1", DRT_MESSAGE_EVENTS,                                                                \
        AT(sizeof(DrtMessageHeader) + sizeof(DrtEventsMessage) + (index) * sizeof(DrtEvent),       \
           DrtEvent, field)
#define DRAW(field) EVENT(FAKE_FIRST_DRAW + 1, field)
#define TAIL(type, offset) sizeof(DrtMessageHeader) + sizeof(type) + (offset), 1
#define COUNTER(field) "counters", DRT_MESSAGE_COUNTER, BODY(DrtCounterMessage, field)
#define PLAN "counters plan=2", DRT_MESSAGE_COUNTER_PLAN
#define VALUES "counters plan=1 frames=1", DRT_MESSAGE_VALUES
#define SIGNATURE (sizeof(DrtMessageHeader) + sizeof(DrtCommandMessage) + sizeof "Render pass")

static const Poke pokes[] = {
    {"size-zero", "frames=1", DRT_MESSAGE_EVENTS, HEADER(size_bytes), 0, "size"},
    {"size-odd", "frames=1", DRT_MESSAGE_EVENTS, HEADER(size_bytes), 100, "size"},
    {"size-huge", "frames=1", DRT_MESSAGE_EVENTS, HEADER(size_bytes), 0xfffffff8, "size"},
    {"type", "frames=1", DRT_MESSAGE_EVENTS, HEADER(type), DRT_MESSAGE_SETTING, "type"},
    {"second-hello", "frames=1", DRT_MESSAGE_EVENTS, HEADER(type), DRT_MESSAGE_HELLO, "type"},
    {"stream", "frames=1", DRT_MESSAGE_EVENTS, HEADER(stream), 9, "no open device"},
    {"stream-twice", "stream", DRT_MESSAGE_STREAM, HEADER(stream), 1, "taken"},
    {"count", EVENTS(event_count), 0x10000007, "size"},
    {"track", EVENTS(track), 4, "id"},
    {"frame-back", EVENTS(frame), 1, "frame"},
    {"frame-far", EVENTS(frame), UINT32_MAX, "frame"},
    {"span", EVENTS(end_ns), DRT_UNMEASURED, "time"},
    {"kind", DRAW(kind), DRT_KIND_COUNT, "kind"},
    {"kind-of-thread", DRAW(kind), DRT_KIND_CPU_WAIT, "kind"},
    {"flags", DRAW(flags), 0x80, "flag"},
    {"depth-limit", DRAW(depth), DRT_MAX_DEPTH, "tree"},
    {"depth-jump", DRAW(depth), 5, "tree"},
    {"second-root", DRAW(depth), 0, "tree"},
    {"name", DRAW(name), 2, "id"},
    {"pipeline", DRAW(pipeline), 2, "id"},
    {"command", DRAW(command), 3, "id"},
    {"string-argument", DRAW(args[1]), 2, "id"},
    {"pipeline-argument", EVENT(2, args[DRT_PASS_FIRST_PIPELINE]), 2, "id"},
    {"start-far", DRAW(start_ns), INT64_MAX, "time"},
    {"start-unmeasured", DRAW(start_ns), DRT_UNMEASURED, "time"},
    {"duration-negative", DRAW(duration_ns), -1, "time"},
    {"duration-long", DRAW(duration_ns), INT64_MAX, "time"},
    {"frame-gap", FRAME(number), 6, "frame"},
    {"frame-mode", FRAME(mode), DRT_MODE_COUNT, "kind"},
    {"frame-backwards", FRAME(end_ns), 1, "time"},
    {"frame-busy", FRAME(gpu_busy_ns), -5, "time"},
    {"link", "link", DRT_MESSAGE_LINK, BODY(DrtLinkMessage, wait_track), 0, "id"},
    {"row-table", "row=1", DRT_MESSAGE_ROW, sizeof(DrtMessageHeader) + 8, 4, 1000, "table"},
    {"row-columns", "row=1", DRT_MESSAGE_ROW, sizeof(DrtMessageHeader) + 12, 4, 3, "table"},
    {"row-time", "row=1", DRT_MESSAGE_ROW, sizeof(DrtMessageHeader) + 16, 8, INT64_MAX, "time"},
    {"delimiter", "swapchain", DRT_MESSAGE_DELIMITER, BODY(DrtDelimiterMessage, first_frame), 2,
     "frame"},
    {"text", "note=1234567", DRT_MESSAGE_NOTE, sizeof(DrtMessageHeader) + 7, 1, '8', "text"},
    {"track-id", "stream", DRT_MESSAGE_TRACK, BODY(DrtTrackMessage, id), 1000, "id"},
    {"string-id", "stream", DRT_MESSAGE_STRING, BODY(DrtStringMessage, id), 1000, "id"},
    {"command-id", "stream", DRT_MESSAGE_COMMAND, BODY(DrtCommandMessage, id), 256, "id"},
    {"signature", "stream", DRT_MESSAGE_COMMAND, SIGNATURE, 1, 'b', "arguments"},
    {"pipeline-kind", "stream", DRT_MESSAGE_PIPELINE, BODY(DrtPipelineMessage, kind), 3, "kind"},
    {"counter-number", COUNTER(number), 2, "counter"},
    {"counter-unit", COUNTER(traits.unit), DRT_UNITS, "counter"},
    {"counter-sampling", COUNTER(traits.sampling), DRT_SAMPLING_STREAMING, "counter"},
    {"counter-id", "counters", DRT_MESSAGE_COUNTER, TAIL(DrtCounterMessage, 0), ' ', "counter"},
    {"plan-count", PLAN, BODY(DrtCounterPlanMessage, count), 0x20000002, "size"},
    {"plan-pass", PLAN, BODY(DrtCounterPlanMessage, pass_count), 1, "pass"},
    {"plan-unknown", PLAN, TAIL(DrtCounterPlanMessage, 0), 3, "counter"},
    {"plan-twice", PLAN, TAIL(DrtCounterPlanMessage, 0), 2, "counter"},
    {"values-rows", VALUES, BODY(DrtValuesMessage, row_count), 0x20000007, "size"},
    {"values-columns", VALUES, BODY(DrtValuesMessage, counter_count), UINT32_MAX, "counter"},
    {"values-unknown", VALUES, TAIL(DrtValuesMessage, 0), 0, "counter"},
    {"values-of-no-events", "counters plan=1 frames=1", DRT_MESSAGE_EVENTS, HEADER(type),
     DRT_MESSAGE_DELIMITER, "no events"},
};

static char *dup_steps(const Poke *poke)
{
    return g_strdup_printf("poke=%d,%zu,%zu,%" G_GINT64_FORMAT " %s", poke->type, poke->offset,
                           poke->size_bytes, poke->value, poke->step);
}

/* It costs the rest of that connection, and nothing else. */
static void test_garbage(gconstpointer data)
{
    const Poke *poke = data;
    g_autofree char *steps = dup_steps(poke);
    g_autofree char *script =
        g_strdup_printf("agent stream frames=5 %s use=1 frames=5; agent stream frames=3", steps);
    g_autoptr(DrtRecorder) recorder = record_script(script, NO_OPTIONS);
    const GError *error = drt_recorder_get_error(recorder);
    g_assert_error(error, DRT_RECORD_ERROR, DRT_RECORD_ERROR_PROTOCOL);
    drt_test_assert_contains(strstr(error->message, " sent "), poke->complaint);

    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    g_assert_cmpuint(info->note_count, ==, 1);
    g_assert_cmpstr(info->notes[0].text, ==, error->message);
    uint32_t spoiled = 1;
    while (drt_frame_list_get_counted(info->streams[spoiled - 1].frames) != 5)
        g_assert_cmpuint(++spoiled, <=, info->stream_count);
    assert_frames(info, spoiled, 5, 5 * FAKE_DRAWS);
    uint32_t frames = 0;
    for (uint32_t i = 0; i < info->stream_count; i++)
        frames += drt_frame_list_get_counted(info->streams[i].frames);
    g_assert_cmpuint(frames, ==, 5 + 3);
}

static DrtRecorder *record_poke(const char *before, const Poke *poke)
{
    g_autofree char *steps = dup_steps(poke);
    g_autofree char *script = g_strdup_printf("agent %s %s", before, steps);
    return record_script(script, NO_OPTIONS);
}

static void test_other_version(void)
{
    const Poke poke = {"", "stream frames=3", DRT_MESSAGE_HELLO, BODY(DrtHelloMessage, version), 9};
    g_autoptr(DrtRecorder) recorder = record_poke("", &poke);
    g_assert_false(drt_recorder_get_status(recorder)->has_work);
    drt_test_assert_contains(drt_recorder_get_error(recorder)->message, "protocol 9, not ");
}

static void test_stranger(void)
{
    const Poke poke = {"", "connect connect stream frames=3", DRT_MESSAGE_HELLO,
                       BODY(DrtHelloMessage, magic), 0};
    g_autoptr(DrtRecorder) recorder = record_poke("", &poke);
    g_assert_no_error(drt_recorder_get_error(recorder));
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    assert_frames(info, 1, 3, 3 * FAKE_DRAWS);
    g_assert_cmpuint(info->note_count, ==, 1);
}

static void test_disorder(void)
{
    const Poke poke = {"", DRAW(duration_ns), FAKE_FRAME_NS};
    g_autoptr(DrtRecorder) recorder = record_poke("stream", &poke);
    g_assert_no_error(drt_recorder_get_error(recorder));
    g_autoptr(DrtSessionInfo) info = read_session(drt_recorder_get_path(recorder));
    g_assert_cmpuint(info->note_count, ==, 1);
    g_autoptr(DrtTree) tree = load_tree(info->path, 0);
    for (int i = 0; i < FAKE_DRAWS; i++)
        g_assert_cmpint(tree->nodes[FAKE_FIRST_DRAW + i].event.duration_ns, ==,
                        i == 1 ? DRT_UNMEASURED : FAKE_DRAW_NS);
}

/* Whatever gets past the checks must make a session that can be read from end to end. */
static void test_flipped_bits(void)
{
    enum {
        AGENTS = 150
    };
    g_autofree char *script =
        g_strdup_printf("for seed in $(seq %d); do agent stream frames=2 fuzz=$seed frames=2 link "
                        "swapchain note=hello frames=4 stream frames=3 end; done",
                        AGENTS);
    g_autoptr(DrtRecorder) recorder = record_script(script, NO_OPTIONS);
    g_assert_error(drt_recorder_get_error(recorder), DRT_RECORD_ERROR, DRT_RECORD_ERROR_PROTOCOL);

    g_autoptr(GError) error = NULL;
    g_autoptr(DrtSession) session = drt_session_open(drt_recorder_get_path(recorder), &error);
    g_assert_no_error(error);
    const DrtSessionInfo *info = drt_session_get_info(session);
    g_assert_cmpuint(info->stream_count, >=, AGENTS);
    for (uint32_t id = 1; id <= info->stream_count; id++) {
        g_autoptr(DrtReport) report = drt_report_new(session, id, 0, UINT32_MAX, NULL, &error);
        g_assert_no_error(error);
        for (uint32_t frame = 0; frame < MIN(drt_frame_list_get_length(report->stream->frames), 20);
             frame++) {
            g_autoptr(DrtTree) tree = drt_tree_load(session, id, frame, DRT_TREE_GPU, &error);
            g_assert_nonnull(tree);
            g_assert_no_error(error);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_data_func("/protocol/content", "agent stream frames=10 link end", test_content);
    g_test_add_data_func("/protocol/by-path", "agent connect=path stream frames=10", test_content);
    g_test_add_data_func("/protocol/in-pieces", "agent pieces=7 stream frames=10", test_content);
    g_test_add_func("/protocol/cut-short", test_cut_short);
    g_test_add_func("/protocol/stopped-in-a-message", test_stopped_in_message);
    g_test_add_func("/protocol/rows", test_rows);
    g_test_add_func("/protocol/large-messages", test_large_messages);
    for (size_t i = 0; i < G_N_ELEMENTS(pokes); i++) {
        g_autofree char *path = g_strconcat("/protocol/garbage/", pokes[i].name, NULL);
        g_test_add_data_func(path, &pokes[i], test_garbage);
    }
    g_test_add_func("/protocol/other-version", test_other_version);
    g_test_add_func("/protocol/stranger", test_stranger);
    g_test_add_func("/protocol/disorder", test_disorder);
    g_test_add_func("/protocol/flipped-bits", test_flipped_bits);
    return g_test_run();
}
