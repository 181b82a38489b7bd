/* What passes and pipelines cost over ranges of frames, in plain and in detail frames. */
#include "engine/session/copy.h"
#include "engine/session/costs.h"
#include "engine/session/names.h"
#include "engine/wire/each.h"
#include "tests/engine/session/fixture.h"
#include "tests/engine/session/generate.h"
#include "tests/support/sessions.h"

static DrtCosts *read_costs(DrtSession *session, uint32_t first, uint32_t count)
{
    g_autoptr(GError) error = NULL;
    drt_session_begin(session);
    DrtCosts *costs = drt_session_read_costs(session, STREAM, first, count);
    drt_session_end(session, &error);
    g_assert_no_error(error);
    return costs;
}

static void add_auto_frame(Fixture *fixture, uint8_t flags, const char *events)
{
    fixture_add(fixture, QUEUE, "0 submit 0 900\n%s", events);
    drt_writer_add_frame(fixture->writer, STREAM,
                         &(DrtFrameMessage){fixture->boundary_ns, fixture->boundary_ns + 1000, 0, 0,
                                            900, fixture->frames++, flags, DRT_MODE_AUTO});
    fixture->boundary_ns += 1000;
}

static void check_auto(DrtSession *session)
{
    g_autoptr(DrtCosts) costs = read_costs(session, 0, UINT32_MAX);
    const DrtCostList *passes = &costs->of[DRT_COSTS_OF_PASSES];
    g_assert_cmpuint(passes->count, ==, 2);
    g_assert_cmpint(passes->items[0].tally.total_ns, ==, 300);
    g_assert_cmpuint(passes->items[0].tally.frames, ==, 3);
    g_assert_cmpuint(passes->items[0].detail.frames, ==, 1);
    g_assert_cmpfloat(drt_item_cost_get_slowdown(&passes->items[0]), ==, 1.5);
    g_assert_cmpint(passes->items[1].tally.total_ns, ==, 40);
    g_assert_cmpfloat(drt_item_cost_get_slowdown(&passes->items[1]), ==, 0);

    const DrtCostList *pipelines = &costs->of[DRT_COSTS_OF_PIPELINES];
    g_assert_cmpuint(pipelines->count, ==, 1);
    g_assert_cmpuint(pipelines->frames, ==, 1);
    g_assert_cmpuint(pipelines->items[0].id, ==, 4000000000);
    const DrtCostTally expected = {120, 120, 1, 2, 1, 2};
    g_assert_cmpmem(&pipelines->items[0].tally, sizeof expected, &expected, sizeof expected);

    g_autoptr(DrtCosts) plain = read_costs(session, 4, 2);
    g_assert_cmpint(plain->of[DRT_COSTS_OF_PIPELINES].total_ns, ==, 20);
    g_autoptr(DrtCosts) disturbed = read_costs(session, 3, 1);
    g_assert_cmpint(disturbed->of[DRT_COSTS_OF_PASSES].total_ns, ==, 130);
    g_autoptr(DrtCosts) first = read_costs(session, 0, 1);
    g_assert_cmpint(first->of[DRT_COSTS_OF_PASSES].total_ns, ==, 800);
}

static void test_auto(void)
{
    static const char plain[] = "1 pass 0 100 =Main\n2 draw 0 10 p1";
    g_autoptr(Fixture) fixture = fixture_new();
    drt_writer_add_pipeline(fixture->writer, STREAM, &(DrtPipelineMessage){0xd, 4000000000}, "Far");
    add_auto_frame(fixture, DRT_FRAME_FIRST, "1 pass 0 800 =Main");
    add_auto_frame(fixture, 0, plain);
    add_auto_frame(fixture, DRT_FRAME_DETAIL,
                   "1 pass 0 150 =Main\n2 pipeline 0 120 p4000000000\n3 draw 0 60 p4000000000\n"
                   "3 draw 60 60 p4000000000\n1 pass 150 40 =Once");
    add_auto_frame(fixture, DRT_FRAME_DISTURBED, "1 pass 0 130 =Main");
    add_auto_frame(fixture, 0, plain);
    add_auto_frame(fixture, 0, plain);
    fixture_commit(fixture);
    check_auto(fixture_read(fixture));
    check_auto(fixture_finish(fixture));
    g_assert_cmpint(drt_test_select(fixture->session, "SELECT sum(total_ns) FROM passes"), ==, 340);
    g_assert_cmpint(drt_test_select(fixture->session, "SELECT sum(total_ns) FROM pipelines"), ==,
                    120);
}

static void test_late_work(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int i = 0; i < 3; i++)
        fixture_end_frame(fixture, 1000, 0, DRT_UNMEASURED);
    fixture->frames = 1;
    fixture_add(fixture, OTHER_QUEUE, "0 submit 0 70\n1 pass 0 70 =Bake");
    for (int finished = 0; finished < 2; finished++) {
        fixture_commit(fixture);
        DrtSession *session = finished ? fixture_finish(fixture) : fixture_read(fixture);
        g_autoptr(DrtCosts) all = read_costs(session, 0, UINT32_MAX);
        g_autoptr(DrtCosts) after = read_costs(session, 2, 1);
        g_assert_cmpint(all->of[DRT_COSTS_OF_PASSES].total_ns, ==, 70);
        g_assert_cmpuint(after->of[DRT_COSTS_OF_PASSES].count, ==, 0);
    }
}

/* Frame by frame, which reads no batch. */
static DrtCostTally sum_frames(DrtCosts **frames, uint32_t first, uint32_t end, DrtCostKind kind,
                               uint32_t id)
{
    DrtCostTally sum = {0};
    for (uint32_t frame = first; frame < end; frame++) {
        const DrtCostList *list = &frames[frame]->of[kind];
        DRT_FOR_EACH (const DrtItemCost, item, list->items, list->count) {
            if (item->id != id)
                continue;
            sum.max_frame = item->tally.max_ns > sum.max_ns ? frame : sum.max_frame;
            sum.max_ns = MAX(sum.max_ns, item->tally.max_ns);
            sum.total_ns += item->tally.total_ns;
            sum.executions += item->tally.executions;
            sum.commands += item->tally.commands;
            sum.frames++;
        }
    }
    return sum;
}

#define FRAMES 1100

static void test_ranges(void)
{
    g_autofree char *path = drt_test_dup_temp_path("ranges.drawtime");
    drt_generate_session(path, &(DrtGenerateOptions){FRAMES, .draws = 2000, .hitch_frame = 200});
    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    g_assert_cmpint(drt_test_select(session, "SELECT count(*) FROM cost_batches"), >, 20);
    DrtCosts *frames[FRAMES];
    for (uint32_t i = 0; i < FRAMES; i++)
        frames[i] = read_costs(session, i, 1);

    static const uint32_t ranges[][2] = {
        {1, FRAMES}, {1, FRAMES - 1}, {2, FRAMES}, {70, 333}, {190, 210}};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        g_autoptr(DrtCosts) costs = read_costs(session, ranges[i][0], ranges[i][1] - ranges[i][0]);
        for (DrtCostKind kind = 0; kind < DRT_COST_KINDS; kind++) {
            const DrtCostList *list = &costs->of[kind];
            g_assert_cmpuint(list->count, ==, kind == DRT_COSTS_OF_PASSES ? 4 : 16);
            g_assert_cmpuint(list->frames, ==, ranges[i][1] - ranges[i][0]);
            DRT_FOR_EACH (const DrtItemCost, item, list->items, list->count) {
                DrtCostTally sum = sum_frames(frames, ranges[i][0], ranges[i][1], kind, item->id);
                g_assert_cmpint(item->tally.total_ns, ==, sum.total_ns);
                g_assert_cmpint(item->tally.max_ns, ==, sum.max_ns);
                g_assert_cmpuint(item->tally.commands, ==, sum.commands);
                g_assert_cmpuint(item->tally.executions, ==, sum.executions);
                g_assert_cmpuint(item->tally.frames, ==, sum.frames);
            }
        }
        g_assert_cmpuint(costs->of[DRT_COSTS_OF_PASSES].items[0].tally.commands % 500, ==, 0);
    }
    for (uint32_t i = 0; i < FRAMES; i++)
        drt_costs_free(frames[i]);

    for (uint32_t most = 3; most < 1000; most *= 14) {
        uint32_t bounds[1000];
        drt_session_begin(session);
        uint32_t parts = drt_session_split_frames(session, STREAM, 0, UINT32_MAX, most, bounds);
        g_assert_true(drt_session_end(session, NULL));
        g_assert_cmpuint(parts, ==, MIN(most, FRAMES - 1));
        g_assert_cmpuint(bounds[0], ==, 1);
        g_assert_cmpuint(bounds[parts], ==, FRAMES);
    }
}

static void test_many_strings(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint32_t id = 1; id < 20000; id++) {
        g_autofree char *text = g_strdup_printf(id % 1000 ? "Object %u" : "Größe \xff %u", id);
        fixture_add_string(fixture, text);
        if (id % 7777 == 0)
            fixture_commit(fixture);
    }
    const DrtEvent events[] = {{0, 9}, {0, 9, .name = 17000, .kind = DRT_KIND_PASS, .depth = 1}};
    drt_writer_add_events(fixture->writer, STREAM, &(DrtEventsMessage){QUEUE, 0, 2}, events);

    DrtSession *session = fixture_finish(fixture);
    g_autoptr(DrtNames) names = drt_names_new(session, STREAM);
    drt_session_begin(session);
    for (uint32_t id = 19999; id; id--) {
        g_autofree char *text = g_strdup_printf(id % 1000 ? "Object %u" : "Größe \uFFFD %u", id);
        g_assert_cmpstr(drt_names_get_string(names, id), ==, text);
    }
    g_assert_cmpstr(drt_names_get_string(names, 20000), ==, "");
    g_assert_cmpstr(drt_names_get_pass(names, 1)->name, ==, "Größe \uFFFD 17000");
    g_assert_true(drt_session_end(session, NULL));
}

static void check_frame_sums(DrtSession *session)
{
    static const uint32_t ranges[][2] = {{0, 2100}, {5, 2048}, {1024, 2049}, {1030, 1040}, {9, 9}};
    drt_session_begin(session);
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        DrtFrameSums sums = {0};
        drt_session_sum_frames(session, STREAM, ranges[i][0], ranges[i][1], &sums);
        for (uint32_t number = ranges[i][0]; number < ranges[i][1]; number++) {
            DrtFrame frame;
            g_assert_true(drt_session_read_frames(session, STREAM, number, 1, &frame, NULL));
            sums.counts.of[0] -= frame.counts.of[0];
            sums.dropped_events -= frame.dropped_events;
        }
        g_assert_cmpmem(&sums, sizeof sums, &(DrtFrameSums){0}, sizeof sums);
    }
    g_assert_true(drt_session_end(session, NULL));
    g_assert_cmpint(drt_test_select(session, "SELECT count(*) FROM frame_totals"), ==, 2);
}

/* Each frame has work in time, and more after its end. */
static void test_frame_sums(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint32_t frame = 0; frame < 2200; frame++) {
        const DrtEventsMessage work = {QUEUE,          frame,          0,        frame % 3,
                                       DRT_UNMEASURED, DRT_UNMEASURED, {{frame}}};
        drt_writer_add_events(fixture->writer, STREAM, &work, NULL);
        fixture_end_frame(fixture, 1000, 0, 900);
        drt_writer_add_events(fixture->writer, STREAM, &work, NULL);
    }
    DrtSession *session = fixture_finish(fixture);
    check_frame_sums(session);

    g_autofree char *path = drt_test_dup_temp_path("range.drawtime");
    g_assert_true(
        drt_session_save_copy(session, path, &(DrtCopyOptions){STREAM, 50, 2100}, NULL, NULL));
    g_autoptr(DrtSession) copy = drt_session_open(path, NULL);
    check_frame_sums(copy);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/costs/auto", test_auto);
    g_test_add_func("/costs/late-work", test_late_work);
    g_test_add_func("/costs/ranges", test_ranges);
    g_test_add_func("/costs/frame-sums", test_frame_sums);
    g_test_add_func("/costs/many-strings", test_many_strings);
    return g_test_run();
}
