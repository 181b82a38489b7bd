/* Which passes are the same pass, and what they and the pipelines cost. */
#include "engine/analysis/report.h"
#include "engine/analysis/tree.h"
#include "engine/session/passes.h"
#include "engine/session/timeline.h"
#include "tests/engine/session/fixture.h"

static void assert_cost(const DrtCost *cost, const char *name, int64_t mean_ns, uint64_t frames,
                        uint64_t executions)
{
    g_assert_cmpstr(cost->name, ==, name);
    g_assert_cmpint(cost->mean_ns, ==, mean_ns);
    g_assert_cmpuint(cost->frames, ==, frames);
    g_assert_cmpuint(cost->executions, ==, executions);
}

static DrtReport *record_cascades(Fixture *fixture, uint32_t first_number, uint32_t frames)
{
    for (uint32_t i = 0; i < frames; i++) {
        fixture_add(fixture, QUEUE,
                    "0 submit 0 1000\n1 label 0 1000 =Frame %u\n"
                    "2 label 0 300 =Cascade 1\n3 pass 0 300\n4 draw 0 300\n"
                    "2 label 300 200 =Cascade 2\n3 pass 300 200\n"
                    "2 pass 500 100 =Blur 7 at %u.5 s\n2 pass 600 50 w64\n2 pass 650 40 w32",
                    first_number + i, i);
        fixture_end_frame(fixture, 1000, 0, 1000);
        fixture_commit(fixture);
    }
    return drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
}

static void test_numbers(void)
{
    for (uint32_t frames = 3; frames < 100; frames *= 3) {
        g_autoptr(Fixture) fixture = fixture_new();
        g_autoptr(DrtReport) report = record_cascades(fixture, 98, frames);
        g_assert_cmpuint(report->pass_count, ==, 5);
        assert_cost(&report->passes[0], "Cascade 1", 300, frames - 1, frames - 1);
        assert_cost(&report->passes[1], "Cascade 2", 200, frames - 1, frames - 1);
        assert_cost(&report->passes[2], "Blur 7 at # s", 100, frames - 1, frames - 1);
        assert_cost(&report->passes[3], "Frame # / Render pass 64×64", 50, frames - 1, frames - 1);
        g_assert_cmpfloat_with_epsilon(report->passes[0].share, 300.0 / 690, 1e-9);
    }
}

/* As kernels do that each have a frame to themselves. */
static void test_numbered_pipelines(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint32_t id = 4; id < 10; id++) {
        g_autofree char *name = g_strdup_printf("stage%u", id);
        drt_writer_add_pipeline(fixture->writer, STREAM, &(DrtPipelineMessage){id, id}, name);
        fixture_add(fixture, QUEUE, "0 submit 0 30\n1 pass 0 %u p%u =%s", id, id, name);
        fixture_end_frame(fixture, 30, 0, 30);
    }
    g_autoptr(DrtReport) report =
        drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
    g_assert_cmpuint(report->pass_count, ==, 5);
    assert_cost(&report->passes[0], "stage9", 9, 1, 1);
}

static void test_steady_number(void)
{
    for (uint32_t frames = 1; frames < 10; frames++) {
        g_autoptr(Fixture) fixture = fixture_new();
        for (uint32_t i = 0; i < frames; i++) {
            fixture_add(fixture, QUEUE,
                        "0 submit 0 30\n1 label 0 30 =Cascade 2\n2 pass 0 10 w%u\n2 pass 10 20",
                        100 + i);
            fixture_end_frame(fixture, 30, 0, 30);
        }
        g_autoptr(DrtReport) report =
            drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
        g_assert_cmpuint(report->pass_count, ==, 1);
        uint32_t ranked = MAX(frames - 1, 1); /* the first counts only when it is alone */
        assert_cost(&report->passes[0], "Cascade 2", 30, ranked, 2 * ranked);
    }
}

static void test_colours(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Fixture) other_run = fixture_new();
    g_autoptr(DrtReport) report = record_cascades(fixture, 0, 10);
    g_autoptr(DrtReport) other_report = record_cascades(other_run, 5000, 7);
    DrtColourKey colour = report->passes[0].colour;
    g_assert_cmpuint(other_report->passes[0].colour, ==, colour);
    g_assert_cmpuint(report->passes[1].colour, !=, colour);

    g_autoptr(DrtTimeline) timeline =
        drt_timeline_query(fixture->session, &(DrtTimelineQuery){STREAM, 0, 10000, 1000}, NULL);
    for (uint32_t frame = 0; frame < 10; frame++) {
        g_autoptr(DrtTree) tree =
            drt_tree_load(fixture->session, STREAM, frame, DRT_TREE_GPU, NULL);
        for (uint32_t node = 0; node < 5; node++) {
            const DrtSlice *slice = find_slice(timeline->tracks, node, frame * 1000 + 100, 0);
            g_assert_cmpuint(drt_tree_find(tree, slice->event), ==, node);
            g_assert_cmpuint(slice->colour, ==, node < 2 ? DRT_NO_COLOUR : colour);
            g_assert_cmpuint(tree->nodes[node].colour, ==, slice->colour);
        }
        g_assert_cmpuint(tree->nodes[3].pass, ==, report->passes[0].id);
    }
}

static void test_unlabelled(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_add(fixture, QUEUE,
                "0 submit 0 100\n1 pass 0 30 w8 p1\n1 pass 30 20 w8 p3\n1 pass 50 5 w8 p1\n"
                "1 pass 55 10 w4 p1");
    g_autoptr(DrtReport) report =
        drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
    g_assert_cmpuint(report->pass_count, ==, 3);
    assert_cost(&report->passes[0], "Render pass 8×8 (Opaque)", 35, 1, 2);
    assert_cost(&report->passes[1], "Render pass 8×8 (Glass)", 20, 1, 1);
    assert_cost(&report->passes[2], "Render pass 4×4", 10, 1, 1);
}

static void test_modes(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_add(fixture, QUEUE, "0 submit 0 9000\n1 pass 0 9000 =Upload\n2 draw 0 9000 p3");
    fixture_end_frame(fixture, 9000, 0, 9000);
    fixture_commit(fixture);
    drt_writer_set_delimiter(fixture->writer, STREAM,
                             &(DrtDelimiterMessage){1, DRT_DELIMITER_PRESENT});
    fixture->opening_frame = 1;
    const char *const frames[] = {
        "0 submit 0 99\n1 pass 0 99 =Main\n2 draw 0 99 p1", /* the first: it has no frame time */
        ("0 submit 0 100\n1 pass 0 100 =Main\n2 label 0 90 =Main\n3 pipeline 0 60 p1\n"
         "4 draw 0 20 p1\n4 draw 20 40 p1\n3 draw 60 30 p2"),
        "0 submit 0 100\n1 pass 0 70 =Main\n1 pass 70 30 continued =Main",
        "0 submit 0 100\n1 label 0 100 =Main\n2 pass 0 100 =Main\n3 pipeline 0 80 p1",
        "0 submit 0 100\n1 pass - - =Main\n2 pipeline - - p1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
        fixture_add(fixture, QUEUE, "%s", frames[i]);
        fixture_end_frame(fixture, 100, 0, 100);
    }
    drt_writer_add_pipeline(fixture->writer, STREAM, &(DrtPipelineMessage){0xa, 1}, "Renamed");

    g_autoptr(DrtReport) report =
        drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
    g_assert_cmpuint(report->pass_count, ==, 1);
    assert_cost(&report->passes[0], "Main", 100, 3, 3);
    g_assert_cmpuint(report->pipeline_count, ==, 2);
    assert_cost(&report->pipelines[0], "Renamed", 70, 2, 2);
    assert_cost(&report->pipelines[1], "Pipeline 2", 30, 1, 1);
}

static void test_queues_out_of_step(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint32_t i = 0; i < 20; i++) {
        fixture->frames = i % 2 ? i / 2 : i / 2 + 2;
        fixture_add(fixture, i % 2 ? OTHER_QUEUE : QUEUE, "0 submit %u 6\n1 pass %u 6 =Both",
                    i * 10, i * 10);
    }
    g_autoptr(DrtReport) report =
        drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
    assert_cost(&report->passes[0], "Both", 10, 12, 20);
}

static void test_endless_names(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint32_t i = 0; i < DRT_MAX_PASSES + 999; i++) {
        char name[5] = {0};
        for (uint32_t letter = 0; letter < 4; letter++)
            name[letter] = (char)('a' + (i >> 4 * letter & 15));
        fixture_add(fixture, QUEUE, "0 submit %u 1\n1 pass %u 1 =%s", i, i, name);
    }
    g_autoptr(DrtReport) report =
        drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
    assert_cost(&report->passes[0], "Other passes", 1000, 1, 1000);
}

static void test_endless_numbers(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint32_t i = 0; i < 20000; i++)
        fixture_add(fixture, QUEUE, "0 submit %u 1\n1 pass %u 1 =Job %u", i, i, i);
    g_autoptr(DrtReport) report =
        drt_report_new(fixture_finish(fixture), 0, 0, UINT32_MAX, NULL, NULL);
    g_assert_cmpuint(report->pass_count, ==, 1);
    assert_cost(&report->passes[0], "Job # / Render pass", 20000, 1, 20000);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/passes/numbers", test_numbers);
    g_test_add_func("/passes/numbered-pipelines", test_numbered_pipelines);
    g_test_add_func("/passes/steady-number", test_steady_number);
    g_test_add_func("/passes/colours", test_colours);
    g_test_add_func("/passes/unlabelled", test_unlabelled);
    g_test_add_func("/passes/modes", test_modes);
    g_test_add_func("/passes/queues-out-of-step", test_queues_out_of_step);
    g_test_add_func("/passes/endless-names", test_endless_names);
    g_test_add_func("/passes/endless-numbers", test_endless_numbers);
    return g_test_run();
}
