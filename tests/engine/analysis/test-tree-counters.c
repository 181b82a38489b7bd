/* Counters as the tree's columns: sums and ratios, merged passes, and streaming values. */
#include "engine/analysis/tree-counters.h"
#include "engine/analysis/tree-view.h"
#include "tests/engine/session/counter-fixture.h"

static DrtTreeCounters *load(Fixture *fixture, uint32_t frame, const char *id, const char *formulas)
{
    g_autoptr(DrtCounters) counters = fixture_load_counters(fixture, formulas);
    g_autoptr(DrtTree) tree = drt_tree_load(fixture->session, STREAM, frame, DRT_TREE_GPU, NULL);
    uint32_t wanted = find_counter(counters, id);
    DrtTreeCounters *result =
        drt_tree_counters_load(fixture->session, counters, tree, &wanted, 1, NULL);
    g_assert_nonnull(result);
    return result;
}

/* The frame's value and then the nodes', each with its frames where some are borrowed. */
static void assert_column(Fixture *fixture, uint32_t frame, const char *id, const char *expected)
{
    g_autoptr(DrtTreeCounters) result =
        load(fixture, frame, id,
             "[area]\nformula = pixels\n[time]\nformula = elapsed + 0 * "
             "pipeline.fragment_invocations * 1 ns");
    const DrtCounterColumn *column = result->columns;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, isnan(column->frame_value) ? "-:" : "%g:", column->frame_value);
    for (uint32_t i = 0; i < result->tree->node_count; i++) {
        g_string_append_printf(text, isnan(column->values[i]) ? " -" : " %g", column->values[i]);
        const DrtSourceFrames *range = column->value_frames ? &column->value_frames[i] : NULL;
        if (range && !isnan(column->values[i]))
            g_string_append_printf(text, range->first == range->last ? "@%u" : "@%u-%u",
                                   range->first, range->last);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_ratios(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_counters();
    fixture_add_values(fixture, "1 90 90 60 30 0 0\n2 40 40 10 30 0 0\n3 600 200 50 150 400 400");
    fixture_add(fixture, QUEUE,
                "0 submit 0 100\n1 pass 0 50 w10 =A\n2 draw 0 20\n2 draw 20 30\n"
                "1 pass 50 50 w20 =B\n2 draw 50 50");
    fixture_add(fixture, OTHER_QUEUE, "0 submit 0 10\n1 pass 0 10 =C\n2 dispatch 0 10");
    fixture_end_frame(fixture, 100, 0, 100);
    fixture_finish(fixture);
    assert_column(fixture, 0, "vertex_reuse", "2.25: 2.25 2.25 6 1 - - - - -");
    assert_column(fixture, 0, "overdraw", "1.2: 1.2 2 0.5 1.5 1 1 - - -");

    g_autoptr(DrtTreeCounters) result = load(fixture, 0, "overdraw", NULL);
    g_autoptr(DrtTreeView) view = drt_tree_view_new(result->tree, NULL);
    drt_tree_view_set_expanded(view, DRT_NO_NODE, true, true);
    const uint32_t orders[2][7] = {{0, 4, 5, 1, 2, 3, 6}, {0, 1, 3, 2, 4, 5, 6}};
    for (int descending = 0; descending < 2; descending++) {
        drt_tree_view_set_sort_values(view, result->columns->values, descending);
        for (uint32_t row = 0; row < G_N_ELEMENTS(*orders); row++)
            g_assert_cmpuint(drt_tree_view_get_node(view, row), ==, orders[descending][row]);
    }
}

static void test_resumed_pass(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_counters();
    fixture_add_values(fixture, "3 1 1 1 1 1");
    fixture_add(fixture, QUEUE,
                "0 submit 0 20\n1 commandbuffer 0 10\n2 pass 0 10 w10\n1 commandbuffer 10 10\n"
                "2 pass 10 10 w10 continued");
    fixture_add_values(fixture, "3 1 1 1");
    fixture_add(fixture, QUEUE, "0 submit 20 20\n1 pass 20 10 w10 continued\n1 pass 30 10 w2");
    fixture_end_frame(fixture, 100, 0, 40);
    fixture_finish(fixture);
    assert_column(fixture, 0, "area", "104: 100 100 100 100 100 104 100 4");
}

/* Each draw is "PIPELINE VERTICES", and a counter's value is its factor times the vertices. */
static void add_scene(Fixture *fixture, const char *draws, uint32_t number, double factor)
{
    g_auto(GStrv) words = g_strsplit(draws, " ", -1);
    uint32_t count = g_strv_length(words) / 2;
    g_autofree DrtEvent *events = g_new0(DrtEvent, count + 3);
    g_autofree double *values = g_new0(double, count + 3);
    g_autofree char *label = g_strdup_printf("Frame %u", fixture->frames);
    const DrtKind kinds[] = {DRT_KIND_SUBMIT, DRT_KIND_LABEL, DRT_KIND_PASS, DRT_KIND_DRAW};
    for (uint32_t i = 0; i < count + 3; i++) {
        uint32_t depth = MIN(i, 3);
        events[i] = (DrtEvent){fixture->boundary_ns, depth < 3 ? 10 + fixture->frames : 0,
                               .command = kinds[depth] + 1, .kind = kinds[depth], .depth = depth};
        if (depth < 3)
            continue;
        events[i].pipeline = g_ascii_strtoull(words[2 * (i - 3)], NULL, 10);
        events[i].args[0] = g_ascii_strtoull(words[2 * (i - 3) + 1], NULL, 10);
        values[i] = factor * events[i].args[0] + (factor == 1 ? 0 : i);
        values[0] = values[1] = values[2] += values[i];
    }
    events[1].name = fixture_add_string(fixture, label);
    events[2].name = fixture_add_string(fixture, "Main");
    drt_writer_add_values(fixture->writer, STREAM, &(DrtValuesMessage){1, count + 3}, &number,
                          values);
    drt_writer_add_events(
        fixture->writer, STREAM,
        &(DrtEventsMessage){QUEUE, fixture->frames, count + 3, .counts.of = {count}}, events);
    fixture_end_frame(fixture, 100, 0, 10);
}

static void test_changing_scene(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_counters();
    drt_writer_add_plan(fixture->writer, STREAM, &(DrtCounterPlanMessage){2, 3},
                        (DrtPlannedCounter[]){{VERTICES, 0}, {SHADED, 1}, {FRAGMENTS, 1}});
    add_scene(fixture, "1 3 2 6", VERTICES, 1);
    add_scene(fixture, "1 3 2 6", FRAGMENTS, 100);
    add_scene(fixture, "1 3 2 6", VERTICES, 1);
    add_scene(fixture, "1 3 1 3 2 6 3 9", SHADED, 100);
    /* Reordered; one draw is gone, one comes a third time, one has other arguments and one another
     * pipeline. */
    add_scene(fixture, "2 6 1 3 1 3 1 3 3 8 1 9", VERTICES, 1);
    for (int i = 0; i < 5; i++)
        add_scene(fixture, "1 3", VERTICES, 1);
    fixture_finish(fixture);

    assert_column(fixture, 4, "pipeline.input_vertices", "32: 32 32 32 6 3 3 3 8 9");
    assert_column(fixture, 4, "pipeline.vertex_invocations",
                  "-: 2118@3 2118@3 2118@3 605@3 303@3 304@3 - - -");
    assert_column(fixture, 0, "pipeline.fragment_invocations", "-: 907@1 907@1 907@1 303@1 604@1");
    /* With the time at which the input was measured. */
    assert_column(fixture, 2, "time", "-: 11@1 11@1 11@1 0@1 0@1");
    assert_column(fixture, 9, "pipeline.vertex_invocations", "-: - - - -");

    g_autoptr(DrtTreeCounters) reuse = load(fixture, 4, "vertex_reuse", NULL);
    const DrtCounterColumn *column = reuse->columns;
    g_assert_cmpfloat(column->values[3], ==, 6.0 / 605);
    g_assert_true(column->value_frames[3].first == 3 && column->value_frames[3].last == 4);
}

static void test_streaming(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_counters();
    uint32_t level = fixture_add_streaming(fixture, "s.level", DRT_AGGREGATE_MEAN, 10);
    uint32_t work = fixture_add_streaming(fixture, "s.work", DRT_AGGREGATE_SUM, 10);
    uint32_t late = fixture_add_streaming(fixture, "s.late", DRT_AGGREGATE_MEAN, 10);
    for (int64_t time_ns = 0; time_ns < 100; time_ns += 10) {
        drt_writer_add_sample(fixture->writer, STREAM, level, time_ns, time_ns + 10, time_ns);
        drt_writer_add_sample(fixture->writer, STREAM, work, time_ns, time_ns + 10,
                              time_ns == 70 ? NAN : 4);
    }
    drt_writer_add_sample(fixture->writer, STREAM, late, 0, 80, 1);
    fixture_add(fixture, QUEUE,
                "0 submit 0 80\n1 pass 5 20\n2 draw 5 20\n1 pass 25 10\n1 pass 40 40\n1 pass - -");
    fixture_end_frame(fixture, 100, 0, 80);
    fixture_finish(fixture);
    assert_column(fixture, 0, "s.level", "35: 35 10 - - 55 -");
    assert_column(fixture, 0, "s.work", "-: - 8 - - - -");
    assert_column(fixture, 0, "s.late", "1: 1 - - - - -");
}

/* Enough to take several blocks, with a commit in between. */
static void test_large_submits(void)
{
    const uint32_t rows = 150000;
    g_autoptr(Fixture) fixture = fixture_new_with_counters();
    g_autofree DrtEvent *events = g_new0(DrtEvent, rows);
    g_autofree double *values = g_new(double, 2 * rows);
    for (uint32_t frame = 0; frame < 3; frame++) {
        for (uint32_t i = 0; i < rows; i++) {
            events[i] = (DrtEvent){DRT_UNMEASURED, DRT_UNMEASURED,
                                   .kind = i ? DRT_KIND_DRAW : DRT_KIND_SUBMIT, .depth = i > 0};
            values[i] = 0x1p53 - i;
            values[rows + i] = i / 7.0 + frame;
        }
        if (frame != 1)
            drt_writer_add_values(fixture->writer, STREAM, &(DrtValuesMessage){2, rows},
                                  (uint32_t[]){VERTICES, HITS}, values);
        drt_writer_add_events(fixture->writer, STREAM, &(DrtEventsMessage){QUEUE, frame, rows},
                              events);
        fixture_end_frame(fixture, 100, 0, 10);
        fixture_commit(fixture);
    }
    fixture_read(fixture);
    g_autoptr(DrtTreeCounters) whole = load(fixture, 2, "pipeline.input_vertices", NULL);
    g_autoptr(DrtTreeCounters) real = load(fixture, 2, "hw.hits", NULL);
    g_autoptr(DrtTreeCounters) none = load(fixture, 1, "hw.hits", NULL);
    g_assert_cmpmem(whole->columns->values, rows * sizeof(double), values, rows * sizeof(double));
    g_assert_cmpmem(real->columns->values, rows * sizeof(double), values + rows,
                    rows * sizeof(double));
    for (uint32_t i = 0; i < rows; i++)
        g_assert_true(isnan(none->columns->values[i]));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tree-counters/ratios", test_ratios);
    g_test_add_func("/tree-counters/resumed-pass", test_resumed_pass);
    g_test_add_func("/tree-counters/changing-scene", test_changing_scene);
    g_test_add_func("/tree-counters/streaming", test_streaming);
    g_test_add_func("/tree-counters/large-submits", test_large_submits);
    return g_test_run();
}
