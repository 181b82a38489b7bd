/* The views of a session whose every value is known, and the selection that they share. */
#include "tests/engine/session/fixture.h"
#include "tests/ui/driver.h"
#include "ui/tree-pane.h"
#include "widgets/frame-strip.h"

#define FRAMES 30
#define SLOW_FRAME 12
#define FRAME_NS (10 * MS)
#define HEAVY_DRAW "vkCmdDraw #1"

static void add_frame(Fixture *fixture, int64_t duration_ns)
{
    fixture_add(fixture, QUEUE,
                "0 submit 1000000 8000000\n"
                "1 commandbuffer 1000000 8000000\n"
                "2 label 1000000 8000000 =<b>Sky & sea\n"
                "3 pass 1000000 8000000 w640\n"
                "4 draw 1000000 1000000 p1\n"
                "4 draw 2000000 4000000 p3\n"
                "4 draw 6000000 2000000 p1\n"
                "4 draw - - p1");
    fixture_add(fixture, THREAD, "0 %s 100000 700000", drt_kind_name(DRT_KIND_CPU_SUBMIT));
    fixture_end_frame(fixture, duration_ns, 1 * MS, 8 * MS);
}

static void open_fixture(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int i = 0; i < FRAMES; i++)
        add_frame(fixture, i == SLOW_FRAME ? 4 * FRAME_NS : FRAME_NS);
    drt_writer_add_output(fixture->writer, "Hello <u>", 9);
    fixture_finish(fixture);
    open_window();
    open_session(fixture->path);
}

static DrtTimeRange get_view(void)
{
    return drt_timeline_view_get_range(find("DrtTimelineView"));
}

static int64_t get_view_length_ns(void)
{
    return get_view().end_ns - get_view().start_ns;
}

static void click_timeline(uint32_t track, guint lane, int64_t offset_ns)
{
    settle();
    DrtTimelineLayout layout = drt_timeline_view_get_layout(find("DrtTimelineView"));
    int64_t time_ns =
        drt_document_get_selection(get_document())->tree->frame.time.start_ns + offset_ns;
    cairo_rectangle_int_t box;
    g_assert_true(drt_timeline_layout_locate(
        &layout, &(DrtTimelinePlace){track, lane, {time_ns, time_ns}}, &box));
    input_at(find("DrtTimelineView"), box.x, box.y + 5, "click 1");
}

static int find_in_strip(uint32_t frame)
{
    int x = 0;
    while (drt_frame_strip_pick(find("DrtFrameStrip"), x)->longest < frame)
        x++;
    return x + 2;
}

static int64_t get_row_duration_ns(guint row)
{
    const DrtTreeView *rows = drt_tree_pane_get_rows(find("DrtTreePane"));
    return drt_tree_view_get_tree(rows)->nodes[drt_tree_view_get_node(rows, row)].event.duration_ns;
}

static guint count_rows(void)
{
    return drt_tree_view_get_row_count(drt_tree_pane_get_rows(find("DrtTreePane")));
}

static void test_timeline_to_tree(void)
{
    open_fixture();
    g_assert_cmpuint(get_frame(), ==, FRAMES - 1);
    g_assert_true(gtk_widget_activate_action(find("table"), "tree.collapse-all", NULL));
    g_assert_cmpuint(count_rows(), ==, 1);

    click_timeline(QUEUE, 4, 4 * MS);
    wait_for_text("DrtDetailsPane", HEAVY_DRAW);
    settle();
    g_assert_cmpstr(get_fact("GPU time"), ==, "4.00 ms");
    g_assert_cmpstr(get_fact("Share of frame"), ==, "50.0 %");
    g_assert_cmpstr(get_fact("Start in frame"), ==, "+2.00 ms");
    g_assert_cmpstr(get_fact("Pipeline"), ==, "Glass");
    g_assert_cmpstr(get_fact("Label"), ==, "<b>Sky & sea");
    GtkSingleSelection *rows = GTK_SINGLE_SELECTION(gtk_column_view_get_model(find("table")));
    g_assert_cmpuint(gtk_single_selection_get_selected(rows), ==, 5);

    click_timeline(THREAD, 0, 400000);
    drt_test_wait_until(g_strcmp0(get_fact("CPU time"), "700 µs") == 0);
    g_assert_true(gtk_toggle_button_get_active(find("cpu_button")));
    press("Escape");
    drt_test_wait_until(g_strcmp0(get_fact("Frame time"), "10.0 ms") == 0);
    close_window();
}

static void test_tree_to_timeline(void)
{
    open_fixture();
    click(find_text(find("table"), HEAVY_DRAW));
    wait_for_text("DrtDetailsPane", HEAVY_DRAW);
    press("f");
    drt_test_wait_until(get_view_length_ns() == 5200000);

    /* A step keeps the draw and the zoom. */
    int64_t start_ns = get_view().start_ns;
    press("Left Left");
    drt_test_wait_until(get_view().start_ns == start_ns - 2 * FRAME_NS);
    g_assert_cmpuint(get_frame(), ==, FRAMES - 3);
    g_assert_nonnull(find_text(find("DrtDetailsPane"), HEAVY_DRAW));

    press("a");
    drt_test_wait_until(get_view().start_ns < start_ns - 2 * FRAME_NS);
    press("w");
    drt_test_wait_until(get_view_length_ns() < 5200000);
    press("shift+f");
    drt_test_wait_until(get_view_length_ns() > FRAMES * FRAME_NS);

    click(find_text(find("table"), "vkCmdDraw #3"));
    wait_for_text("DrtDetailsPane", "not timed by itself");
    g_assert_null(get_fact("GPU time"));
    close_window();
}

static void test_step_from_a_long_frame(void)
{
    open_fixture();
    drt_document_select_frames(get_document(), (DrtFrameRange){SLOW_FRAME, 1}, DRT_REVEAL_FIT);
    drt_test_wait_until(get_frame() == SLOW_FRAME && get_view_length_ns() > 4 * FRAME_NS);
    const int64_t start_ns = drt_document_get_selection(get_document())->tree->frame.time.start_ns;
    while (get_view().start_ns < start_ns + FRAME_NS) {
        const int64_t before_ns = get_view().start_ns;
        press("d");
        drt_test_wait_until(get_view().start_ns > before_ns);
    }
    press("Left");
    drt_test_wait_until(get_frame() == SLOW_FRAME - 1 && get_view().start_ns < start_ns - FRAME_NS);
    close_window();
}

static void test_strip(void)
{
    open_fixture();
    input_at(find("DrtFrameStrip"), find_in_strip(3), 40, "click 1");
    wait_for_text("DrtDetailsPane", "Frame 3");

    input_at(find("DrtFrameStrip"), find_in_strip(10), 40,
             "mousedown 1 mousemove_relative %d 0 mouseup 1",
             find_in_strip(14) - find_in_strip(10));
    wait_for_text("DrtDetailsPane", "Frames 10–14");
    settle();
    g_assert_cmpuint(get_frame(), ==, SLOW_FRAME);
    g_assert_cmpstr(get_fact("Mean"), ==, "16.0 ms");
    g_assert_nonnull(find_text(find("DrtSummaryPane"), "62.5 fps"));
    g_assert_cmpint(get_view_length_ns(), ==, 84800000);

    press("Home");
    wait_for_text("DrtDetailsPane", "Frame 0");
    wait_for_text("DrtSummaryPane", "All frames");
    g_assert_null(get_fact("Frame time"));
    close_window();
}

static void test_sort_and_search(void)
{
    open_fixture();
    click(find_text(find("table"), "Time"));
    drt_test_wait_until(get_row_duration_ns(4) == 4 * MS);
    click(find_text(find("table"), "Time"));
    drt_test_wait_until(get_row_duration_ns(6) == 4 * MS);
    g_assert_cmpint(get_row_duration_ns(7), ==, DRT_UNMEASURED);

    /* The letters that move the timeline are text here. */
    DrtTimeRange view = get_view();
    press("ctrl+f g l a s s");
    drt_test_wait_until(count_rows() == 5);
    g_assert_cmpint(get_view().start_ns, ==, view.start_ns);
    press("Return");
    wait_for_text("DrtDetailsPane", HEAVY_DRAW);
    press("x");
    wait_for_text("DrtTreePane", "No Matches");
    press("Escape");
    drt_test_wait_until(count_rows() == 8);

    press("alt+9");
    wait_for_text("DrtOutputPane", "Hello <u>");
    close_window();
}

static void test_frame_mode_and_drops(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    const DrtEventsMessage dropped = {QUEUE, .dropped_events = 9, .start_ns = MS, .end_ns = 2 * MS};
    drt_writer_add_events(fixture->writer, STREAM, &dropped, NULL);
    drt_writer_add_frame(
        fixture->writer, STREAM,
        &(DrtFrameMessage){0, FRAME_NS, 3 * MS, 7 * MS, 4 * MS, .mode = DRT_MODE_FRAME});
    fixture_finish(fixture);
    open_window();
    open_session(fixture->path);

    g_assert_nonnull(find_text(find("DrtTreePane"), "Frames mode"));
    wait_for_text("banner", "events were dropped");
    const DrtScene *scene = drt_timeline_view_get_layout(find("DrtTimelineView")).scene;
    const DrtSceneTrack *work = scene->tracks->pdata[0];
    const DrtSceneTrack *queue = scene->tracks->pdata[1];
    const DrtSpan *span = &g_array_index((GArray *)work->lanes->pdata[0], DrtSpan, 0);
    g_assert_cmpint(span->time.start_ns, ==, 3 * MS);
    g_assert_cmpint(span->time.end_ns, ==, 7 * MS);
    g_assert_cmpuint(g_array_index(queue->gaps, DrtSpan, 0).id, ==, 9);
    close_window();
}

static void test_brief_work_is_readable(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_add(fixture, QUEUE, "0 submit 5000000 20000");
    fixture_end_frame(fixture, FRAME_NS, 5 * MS, 20000);
    fixture_finish(fixture);
    open_window();
    open_session(fixture->path);
    g_assert_cmpint(get_view().start_ns, ==, 5 * MS - 30000);
    g_assert_cmpint(get_view_length_ns(), ==, 80000);
    press("f");
    drt_test_wait_until(get_view_length_ns() > FRAME_NS);
    close_window();
}

static void test_another_recorder(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_commit(fixture);
    drt_window_open(open_window(), fixture->path);
    wait_for_text("status", "Waiting for the First Frame");
    for (uint32_t i = 0; i < 3; i++) {
        add_frame(fixture, FRAME_NS);
        fixture_commit(fixture);
        drt_test_wait_until(get_frame() == i);
    }
    fixture_finish(fixture);
    wait_for_text("DrtSummaryPane", "Saved");
    close_window();
}

static void test_colours(void)
{
    DrtHues *hues = drt_hues_new();
    uint32_t seen = 0;
    for (uint32_t i = 1; i <= DRT_HUE_COUNT; i++)
        seen |= 1u << drt_hues_get(hues, i * DRT_HUE_COUNT, DRT_KIND_PASS);
    g_assert_cmpint(__builtin_popcount(seen), ==, DRT_HUE_COUNT);
    g_assert_cmpuint(drt_hues_get(hues, 2 * DRT_HUE_COUNT, DRT_KIND_DRAW), ==, 2);
    g_assert_cmpuint(drt_hues_get(hues, 5, DRT_KIND_PASS), ==, 6);
    drt_hues_free(hues);
}

static gboolean is_on_last_row(void)
{
    const DrtTreeView *rows = drt_tree_pane_get_rows(find("DrtTreePane"));
    return drt_document_get_selection(get_document())->node ==
           drt_tree_view_get_node(rows, count_rows() - 1);
}

/* A list that has been longer keeps its rows, out of sight and out of reach. */
static void test_shortened_list(void)
{
    open_fixture();
    gtk_editable_set_text(find("search"), "Glass");
    drt_test_wait_until(count_rows() == 5);
    settle();
    g_assert_null(find_text(find("table"), "vkCmdDraw #2"));
    click(find_text(find("table"), "Submit"));
    drt_test_wait_until(drt_document_get_node(get_document()));
    press("End Down");
    drt_test_wait_until(is_on_last_row());
    press("Up");
    drt_test_wait_until(!is_on_last_row());
    g_assert_cmpint(drt_document_get_node(get_document())->event.kind, ==, DRT_KIND_PASS);
    close_window();
}

static void test_keys_follow_the_page(void)
{
    open_fixture();
    press("alt+1");
    find("DrtOverviewPage");
    press("Home");
    drt_test_wait_until(get_frame() == 0);
    press("alt+9 alt+2");
    find("DrtTimelineView");
    settle();
    press("j");
    drt_test_wait_until(drt_document_get_node(get_document()));
    close_window();
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/inspecting/timeline-to-tree", test_timeline_to_tree);
    g_test_add_func("/inspecting/tree-to-timeline", test_tree_to_timeline);
    g_test_add_func("/inspecting/step-from-a-long-frame", test_step_from_a_long_frame);
    g_test_add_func("/inspecting/strip", test_strip);
    g_test_add_func("/inspecting/sort-and-search", test_sort_and_search);
    g_test_add_func("/inspecting/frame-mode-and-drops", test_frame_mode_and_drops);
    g_test_add_func("/inspecting/brief-work", test_brief_work_is_readable);
    g_test_add_func("/inspecting/another-recorder", test_another_recorder);
    g_test_add_func("/inspecting/colours", test_colours);
    g_test_add_func("/inspecting/shortened-list", test_shortened_list);
    g_test_add_func("/inspecting/keys-follow-the-page", test_keys_follow_the_page);
    return g_test_run();
}
