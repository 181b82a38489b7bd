/* Flight recordings stay flat in size, and what they keep is whole. */
#include "engine/analysis/counters.h"
#include "engine/analysis/tree.h"
#include "engine/session/costs.h"
#include "engine/session/counter-writer.h"
#include "engine/session/rows.h"
#include "engine/session/series.h"
#include "engine/session/timeline.h"
#include "tests/engine/session/fixture.h"
#include "tests/engine/session/generate.h"

#define SECOND (1000 * MS)
#define KEEP_NS SECOND
#define PERIOD_NS (20 * MS)
#define SAMPLE_NS MS
#define DRAWS 100
#define FRAME_EVENTS (3 + 2 * 4 + 2 * DRAWS)
#define HITCH_FRAME 300

typedef struct {
    char *path;
    DrtWriter *writer;
    DrtGenerator *generator;
    uint32_t counter;
    uint32_t frames;
    int64_t sampled_ns;
} Flight;

static void flight_clear(Flight *self)
{
    drt_generator_free(self->generator);
    drt_writer_free(self->writer);
    g_free(self->path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flight, flight_clear)

static Flight take_off(void)
{
    Flight self = {drt_test_dup_temp_path("flight.drawtime")};
    self.writer = drt_writer_new(self.path, &(DrtWriterOptions){.keep_ns = KEEP_NS}, NULL);
    self.generator =
        drt_generator_new(self.writer, &(DrtGenerateOptions){.draws = DRAWS,
                                                             .hitch_frame = HITCH_FRAME,
                                                             .counters = 2,
                                                             .label_each_draw = true,
                                                             .period_ns = PERIOD_NS});
    self.counter = drt_writer_add_counter(self.writer, STREAM,
                                          &(DrtCounter){"gpu.clock", "", "", "", "Sensor",
                                                        .period_ns = SAMPLE_NS,
                                                        .traits.aggregation = DRT_AGGREGATE_MEAN});
    return self;
}

/* Each sample's value is its start. */
static void sample_until(Flight *self, int64_t end_ns)
{
    for (; self->sampled_ns < end_ns; self->sampled_ns += SAMPLE_NS)
        drt_writer_add_sample(self->writer, STREAM, self->counter, self->sampled_ns,
                              self->sampled_ns + SAMPLE_NS, (double)self->sampled_ns);
}

static void fly(Flight *self, int64_t until_ns)
{
    while (self->frames * PERIOD_NS < until_ns) {
        drt_generator_add_frame(self->generator);
        int64_t now_ns = ++self->frames * PERIOD_NS;
        sample_until(self, now_ns);
        DrtRow row = {DRT_TABLE_INDIRECT_ARGUMENTS, self->frames};
        drt_row_set(&row, DRT_INDIRECT_SUBMIT, now_ns);
        drt_row_set_blob(&row, DRT_INDIRECT_COMMANDS, &now_ns, sizeof now_ns);
        drt_writer_add_row(self->writer, STREAM, &row);
        if (self->frames == HITCH_FRAME + 16)
            drt_writer_hold(self->writer, HITCH_FRAME * PERIOD_NS - SECOND / 2,
                            HITCH_FRAME * PERIOD_NS + SECOND / 2, 50 * MS);
        if (self->frames % 10 == 0)
            g_assert_true(drt_writer_commit(self->writer, NULL));
    }
    g_assert_true(drt_writer_commit(self->writer, NULL));
}

static bool is_trimmed(DrtSession *session, uint32_t frame)
{
    const DrtStream *stream = drt_session_get_stream(session, STREAM, NULL);
    return drt_frame_list_get(stream->frames, frame).flags & DRT_FRAME_TRIMMED;
}

static void check_frames(DrtSession *session, uint32_t frames)
{
    drt_session_begin(session);
    for (uint32_t frame = 0; frame < frames; frame++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(DrtTree) tree = drt_tree_load(session, STREAM, frame, DRT_TREE_GPU, &error);
        g_assert_no_error(error);
        g_assert_cmpuint(drt_totals_get(&tree->frame.counts, DRT_KIND_DRAW), ==, DRAWS);
        g_assert_cmpuint(tree->node_count, ==, is_trimmed(session, frame) ? 0 : FRAME_EVENTS);
        if (tree->node_count) {
            g_autofree char *label = g_strdup_printf("Object %u", frame * DRAWS);
            g_assert_cmpstr(tree->nodes[3].name, ==, "Shadow");
            g_assert_cmpstr(tree->nodes[5].name, ==, label);
        }
    }
    g_assert_true(drt_session_end(session, NULL));
}

static void check_timeline(DrtSession *session, int64_t start_ns, int64_t end_ns, bool has_slices)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtTimeline) timeline =
        drt_timeline_query(session, &(DrtTimelineQuery){STREAM, start_ns, end_ns, 500}, &error);
    g_assert_no_error(error);
    g_assert_cmpint(timeline->tracks[0].slice_count > 0, ==, has_slices);
    for (uint32_t i = 0; i < timeline->tracks[0].slice_count; i++)
        g_assert_false(is_trimmed(session, timeline->tracks[0].slices[i].event.frame));
}

static void check_samples(DrtSession *session, const Flight *flight, int64_t held_ns,
                          int64_t gone_ns)
{
    drt_session_begin(session);
    DrtSeries *series = drt_series_open(session, STREAM, flight->counter);
    g_assert_cmpfloat(drt_series_get_sample(series, drt_series_find(series, held_ns))->total.sum,
                      ==, (double)held_ns);
    g_assert_cmpfloat(drt_series_sum(series, gone_ns, gone_ns + 5 * SAMPLE_NS, 0).samples, ==, 0);
    g_assert_cmpint(drt_series_get_sample(series, drt_series_find(series, gone_ns))->start_ns, >,
                    gone_ns);
    DrtSampleTotal whole = drt_series_sum(series, 0, flight->sampled_ns, 0);
    g_assert_cmpfloat(whole.samples * SAMPLE_NS, ==, (double)flight->sampled_ns);
    drt_series_free(series);
    g_assert_true(drt_session_end(session, NULL));
}

static void test_flat(void)
{
    g_auto(Flight) flight = take_off();
    fly(&flight, 30 * SECOND);
    g_autoptr(DrtSession) session = drt_session_open(flight.path, NULL);
    uint64_t size_bytes = drt_writer_get_usage(flight.writer).size_bytes;
    fly(&flight, 60 * SECOND);
    /* Kept whole, each frame would take more than 1,500 bytes. */
    g_assert_cmpuint(drt_writer_get_usage(flight.writer).size_bytes - size_bytes, <, 1500 * 80);

    /* A reader that has not caught up finds nothing, rather than damage. */
    g_autoptr(DrtTree) stale = drt_tree_load(session, STREAM, 1490, DRT_TREE_GPU, NULL);
    g_assert_cmpuint(stale->node_count, ==, 0);
    check_timeline(session, 29 * SECOND, 30 * SECOND, false);

    g_assert_true(drt_session_refresh(session, NULL));
    const DrtSessionInfo *info = drt_session_get_info(session);
    g_assert_cmpuint(drt_frame_list_get_counted(info->streams[0].frames), ==, flight.frames);
    g_assert_cmpuint(info->streams[0].trim_count, ==, 2);
    drt_test_assert_contains(info->notes[0].text, "flight recording");
    for (uint32_t frame = HITCH_FRAME - 20; frame < HITCH_FRAME + 20; frame++)
        g_assert_false(is_trimmed(session, frame));
    g_assert_false(is_trimmed(session, flight.frames - KEEP_NS / PERIOD_NS));
    g_assert_true(is_trimmed(session, flight.frames - 3 * KEEP_NS / PERIOD_NS));
    g_assert_true(is_trimmed(session, 100));
    check_frames(session, flight.frames);
    check_timeline(session, 0, 60 * SECOND, true);
    check_timeline(session, 20 * SECOND, 21 * SECOND, false);
    check_timeline(session, 6 * SECOND, 6 * SECOND + 100 * MS, true);
    check_samples(session, &flight, 6 * SECOND, 20 * SECOND);

    drt_session_begin(session);
    g_autoptr(DrtCosts) costs = drt_session_read_costs(session, STREAM, 0, UINT32_MAX);
    g_assert_true(drt_session_end(session, NULL));
    const DrtCostList *passes = &costs->of[DRT_COSTS_OF_PASSES];
    g_assert_cmpuint(passes->frames, ==, flight.frames - 1);
    g_assert_cmpuint(passes->items[0].tally.frames, ==, flight.frames - 1);
}

/* The last commit trims too, after the work of the open frame was summed. */
static void test_open_frame(void)
{
    g_auto(Flight) flight = take_off();
    fly(&flight, 4 * SECOND);
    for (; flight.frames * PERIOD_NS < 6 * SECOND; flight.frames++)
        drt_generator_add_frame(flight.generator);
    const DrtEvent events[] = {
        {6 * SECOND, 7, .kind = DRT_KIND_SUBMIT},
        {6 * SECOND, 7, .pipeline = 99, .kind = DRT_KIND_DRAW, .depth = 1},
    };
    drt_writer_add_events(flight.writer, STREAM, &(DrtEventsMessage){QUEUE, flight.frames, 2},
                          events);
    g_assert_true(drt_writer_finish(flight.writer, DRT_ENDING_STOPPED, 0, NULL));

    g_autoptr(DrtSession) session = drt_session_open(flight.path, NULL);
    drt_session_begin(session);
    g_autoptr(DrtCosts) costs = drt_session_read_costs(session, STREAM, 0, UINT32_MAX);
    g_assert_true(drt_session_end(session, NULL));
    const DrtCostList *pipelines = &costs->of[DRT_COSTS_OF_PIPELINES];
    g_assert_cmpuint(pipelines->items[pipelines->count - 1].id, ==, 99);
    g_assert_cmpint(pipelines->items[pipelines->count - 1].tally.total_ns, ==, 7);
}

static void test_hang(void)
{
    g_auto(Flight) flight = take_off();
    fly(&flight, 4 * SECOND);
    for (int64_t now_ns = 4 * SECOND; now_ns <= 20 * SECOND; now_ns += SECOND) {
        sample_until(&flight, now_ns);
        drt_writer_commit(flight.writer, NULL);
    }
    g_autoptr(DrtSession) session = drt_session_open(flight.path, NULL);
    g_assert_false(is_trimmed(session, flight.frames - KEEP_NS / PERIOD_NS));
    check_frames(session, flight.frames);
    check_samples(session, &flight, 3 * SECOND, 10 * SECOND);
}

/* A hitch is known for one only 16 frames later, which may be longer than what is kept. */
static void test_slow_frames(void)
{
    g_autofree char *path = drt_test_dup_temp_path("slow.drawtime");
    g_autoptr(DrtWriter) writer =
        drt_writer_new(path, &(DrtWriterOptions){.keep_ns = KEEP_NS}, NULL);
    g_autoptr(DrtGenerator) generator =
        drt_generator_new(writer, &(DrtGenerateOptions){.period_ns = SECOND});
    for (uint32_t frame = 0; frame < 80; frame++) {
        drt_generator_add_frame(generator);
        drt_writer_commit(writer, NULL);
        if (frame == 30 + 16)
            drt_writer_hold(writer, 29 * SECOND, 32 * SECOND, SECOND);
    }
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_assert_true(is_trimmed(session, 20) && is_trimmed(session, 40));
    g_assert_false(is_trimmed(session, 30));
}

static void test_too_many_holds(void)
{
    g_auto(Flight) flight = take_off();
    drt_writer_hold(flight.writer, SECOND, 2 * SECOND, DRT_MARK_WEIGHT);
    fly(&flight, 10 * SECOND);
    g_autoptr(DrtSession) session = drt_session_open(flight.path, NULL);
    g_assert_false(is_trimmed(session, HITCH_FRAME));
    for (int i = 1; i < DRT_MAX_HOLDS; i++)
        drt_writer_hold(flight.writer, 10 * SECOND, 10 * SECOND + i, 60 * MS);
    fly(&flight, 11 * SECOND);
    drt_session_refresh(session, NULL);
    g_assert_true(is_trimmed(session, HITCH_FRAME));
    g_assert_false(is_trimmed(session, 75));
    g_assert_cmpuint(drt_session_get_stream(session, STREAM, NULL)->trim_count, ==, 2);
    check_frames(session, flight.frames);
}

static void test_only_samples(void)
{
    g_autofree char *path = drt_test_dup_temp_path("samples.drawtime");
    g_autoptr(DrtWriter) writer =
        drt_writer_new(path, &(DrtWriterOptions){.keep_ns = KEEP_NS}, NULL);
    drt_writer_add_stream(writer, STREAM, &(DrtStreamDescription){"game"});
    Flight flight = {path, writer};
    flight.counter = drt_writer_add_counter(writer, STREAM, &(DrtCounter){"gpu.clock"});
    for (int64_t now_ns = 0; now_ns <= 10 * SECOND; now_ns += SECOND) {
        sample_until(&flight, now_ns);
        drt_writer_commit(writer, NULL);
    }
    drt_writer_set_program(writer, DRT_STRV("/opt/awaited"), "/opt", DRT_STRV("DXVK_HUD=1"));
    g_assert_true(drt_writer_finish(writer, DRT_ENDING_STOPPED, 0, NULL));

    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    const DrtSessionInfo *info = drt_session_get_info(session);
    g_assert_cmpstr(info->program, ==, "awaited");
    g_assert_cmpstr(info->environment[0], ==, "DXVK_HUD=1");
    g_assert_cmpint(info->streams[0].end_ns, ==, 10 * SECOND);
    g_assert_cmpuint(info->streams[0].trim_count, ==, 1);
    check_samples(session, &flight, 9 * SECOND, 3 * SECOND);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/flight/flat", test_flat);
    g_test_add_func("/flight/open-frame", test_open_frame);
    g_test_add_func("/flight/hang", test_hang);
    g_test_add_func("/flight/slow-frames", test_slow_frames);
    g_test_add_func("/flight/too-many-holds", test_too_many_holds);
    g_test_add_func("/flight/only-samples", test_only_samples);
    return g_test_run();
}
