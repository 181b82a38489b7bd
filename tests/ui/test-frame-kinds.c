/* Detail frames, trimmed frames, marks, and a session without frames, on known values. */
#include "engine/session/counter-writer.h"
#include "tests/engine/session/fixture.h"
#include "tests/engine/session/generate.h"
#include "tests/ui/driver.h"
#include "widgets/frame-strip.h"

#define FRAMES 40
#define FRAME_NS (10 * MS)

static gboolean is_detail(uint32_t number)
{
    return (number >= 2 && number <= 4) || number == 10 || number == 30;
}

/* A pass of 2 ms, which takes 3 ms in a detail frame. Such a frame is ten times as long. */
static void open_auto_session(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (uint32_t i = 0; i < FRAMES; i++) {
        int gpu_ns = is_detail(i) ? 3000000 : 2000000;
        fixture_add(fixture, QUEUE, "0 submit 0 %d\n1 pass 0 %d w64 =Sky%s", gpu_ns, gpu_ns,
                    is_detail(i) ? "\n2 draw 0 3000000 p1" : "");
        int64_t start_ns = fixture->boundary_ns;
        fixture->boundary_ns += is_detail(i) ? 10 * FRAME_NS : FRAME_NS;
        drt_writer_add_frame(fixture->writer, STREAM,
                             &(DrtFrameMessage){start_ns, fixture->boundary_ns, start_ns,
                                                start_ns + gpu_ns, gpu_ns, fixture->frames++,
                                                i == 0         ? DRT_FRAME_FIRST
                                                : is_detail(i) ? DRT_FRAME_DETAIL
                                                               : 0,
                                                DRT_MODE_AUTO});
    }
    fixture_finish(fixture);
    open_window();
    open_session(fixture->path);
}

static const DrtStripColumn *get_column(uint32_t frame)
{
    const DrtStripColumn *column = NULL;
    for (int x = 0; !column || column->frames.first + column->frames.count <= frame; x++)
        column = drt_frame_strip_pick(find("DrtFrameStrip"), x);
    return column;
}

static void select_frame(uint32_t frame)
{
    drt_document_select_frames(get_document(), (DrtFrameRange){frame, 1}, DRT_REVEAL_FIT);
    settle();
}

static const DrtScene *get_scene(void)
{
    return drt_timeline_view_get_layout(find("DrtTimelineView")).scene;
}

static void test_detail_frames(void)
{
    open_auto_session();
    g_assert_cmpuint(get_frame(), ==, 30);
    wait_for_text("DrtDetailBar", "Detail frame");
    wait_for_text("table", "+50.0 % in detail");
    wait_for_text("DrtSummaryPane", "100 fps");
    g_assert_true(get_column(30)->is_slowed && get_column(30)->has_detail);
    g_assert_false(get_column(29)->is_slowed || get_column(29)->has_detail);

    /* The longest frame of a range is the program's own. */
    drt_document_select_frames(get_document(), (DrtFrameRange){8, 5}, DRT_REVEAL_FIT);
    settle();
    g_assert_cmpuint(get_frame(), ==, 8);
    g_assert_cmpstr(get_fact("Longest"), ==, "10.0 ms");

    select_frame(19);
    press("n");
    drt_test_wait_until(get_frame() == 10);
    press("period");
    drt_test_wait_until(get_frame() == 30);
    press("period");
    wait_for_text("toasts", "no later detail frame");

    select_frame(22);
    const DrtNode *pass = &drt_document_get_selection(get_document())->tree->nodes[1];
    drt_document_select_costliest(get_document(), DRT_KIND_PASS, pass->pass, 5);
    settle();
    g_assert_cmpuint(get_frame(), ==, 5);
    g_assert_cmpstr(get_fact("In detail frames"), ==, "+50.0 %");
    close_window();
}

static void test_marks(void)
{
    open_auto_session();
    select_frame(20);
    press("m");
    drt_test_wait_until(get_scene()->marks->len == 1);
    g_assert_nonnull(get_column(20)->mark);
    g_assert_null(get_column(19)->mark);
    select_frame(3);
    press("bracketright");
    drt_test_wait_until(get_frame() == 20);
    settle();

    gtk_menu_button_popup(find("marks_button"));
    GtkWidget *entry = find_in(find("DrtMarksPane"), "GtkEntry");
    gtk_editable_set_text(GTK_EDITABLE(entry), "<b>Boss");
    g_signal_emit_by_name(entry, "activate");
    drt_test_wait_until(
        g_str_equal(g_array_index(get_scene()->marks, DrtSpan, 0).label, "<b>Boss"));
    g_signal_emit_by_name(gtk_widget_get_next_sibling(entry), "clicked");
    wait_for_text("DrtMarksPane", "No marks yet");
    drt_test_wait_until(get_scene()->marks->len == 0);
    gtk_menu_button_popdown(find("marks_button"));
    close_window();
}

/* The main loop does not run between the presses, so no frame has come when the next one does. */
static void press_at_once(int times, guint keyval, GdkModifierType modifiers)
{
    for (int i = 0; i < times; i++)
        g_assert_true(drt_tab_handle_key(drt_window_get_tab(get_window()), keyval, modifiers));
    settle();
}

static void test_quick_keys(void)
{
    open_auto_session();
    for (uint32_t i = 1; i <= 3; i++) {
        select_frame(10 + 5 * i);
        press_at_once(1, GDK_KEY_m, 0);
        drt_test_wait_until(drt_document_get_info(get_document())->mark_count == i);
    }
    select_frame(5);
    press_at_once(3, GDK_KEY_bracketright, 0);
    g_assert_cmpuint(get_frame(), ==, 25);
    press_at_once(2, GDK_KEY_bracketleft, 0);
    g_assert_cmpuint(get_frame(), ==, 15);
    press_at_once(3, GDK_KEY_Right, GDK_CONTROL_MASK);
    g_assert_cmpuint(drt_document_get_selection(get_document())->range.count, ==, 4);
    close_window();
}

/* The GPU is two frames behind, so the view of a detail frame shows those that follow it. */
static void test_live_view_fills(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_commit(fixture);
    drt_window_open(open_window(), fixture->path);
    wait_for_text("status", "Waiting for the First Frame");
    show_page("frames");
    for (uint32_t i = 0; i < 3; i++) {
        const int64_t start_ns = i * FRAME_NS;
        fixture->boundary_ns = start_ns;
        fixture_add(fixture, QUEUE, "0 submit 20000000 10000000");
        drt_writer_add_frame(fixture->writer, STREAM,
                             &(DrtFrameMessage){start_ns, start_ns + FRAME_NS,
                                                start_ns + 2 * FRAME_NS, start_ns + 3 * FRAME_NS,
                                                FRAME_NS, fixture->frames++,
                                                i ? 0 : DRT_FRAME_DETAIL, DRT_MODE_AUTO});
        fixture_commit(fixture);
        drt_test_wait_until(get_frame() == 0 && get_scene() && get_scene()->frames->len == i + 1);
    }
    fixture_finish(fixture);
    close_window();
}

static void test_trimmed(void)
{
    g_autofree char *path = drt_test_dup_temp_path("flight.drawtime");
    g_autoptr(DrtWriter) writer =
        drt_writer_new(path, &(DrtWriterOptions){.keep_ns = 1000 * MS}, NULL);
    g_autoptr(DrtGenerator) generator =
        drt_generator_new(writer, &(DrtGenerateOptions){.draws = 4, .period_ns = 200 * MS});
    for (int i = 0; i < 60; i++) {
        drt_generator_add_frame(generator);
        g_assert_true(drt_writer_commit(writer, NULL));
    }
    g_assert_true(drt_writer_finish(writer, DRT_ENDING_STOPPED, 0, NULL));
    open_window();
    open_session(path);
    g_assert_true(get_column(20)->is_trimmed);
    g_assert_false(get_column(59)->is_trimmed);
    select_frame(20);
    wait_for_text("DrtTreePane", "Not Kept");
    g_assert_cmpstr(get_fact("Frame time"), ==, "200 ms");
    g_assert_cmpuint(get_scene()->trims->len, ==, 1);
    close_window();
}

static void test_only_counters(void)
{
    g_autofree char *path = drt_test_dup_temp_path("counters.drawtime");
    g_autoptr(DrtWriter) writer = drt_writer_new(path, &(DrtWriterOptions){0}, NULL);
    drt_writer_add_stream(writer, STREAM,
                          &(DrtStreamDescription){"game", "", "", "GPU", "", "", ""});
    uint32_t counter =
        drt_writer_add_counter(writer, STREAM,
                               &(DrtCounter){"gpu.clock", "Clock", "GPU", "", "Sensor",
                                             .period_ns = MS, .traits.flags = DRT_COUNTER_DEFAULT,
                                             .traits.sampling = DRT_SAMPLING_STREAMING});
    for (int64_t ms = 0; ms < 100; ms++)
        drt_writer_add_sample(writer, STREAM, counter, ms * MS, (ms + 1) * MS, 42);
    g_assert_true(drt_writer_finish(writer, DRT_ENDING_STOPPED, 0, NULL));

    drt_window_open(open_window(), path);
    wait_for_text("banner", "without the agent");
    drt_test_wait_until(get_scene()->tracks->len == 1);
    press("alt+2 f n m Right shift+f w");
    settle();
    const DrtGraph *graph = ((DrtSceneTrack *)get_scene()->tracks->pdata[0])->graph;
    g_assert_cmpfloat(drt_graph_merge(graph, (DrtTimeRange){0, 100 * MS}).max, ==, 42);
    close_window();
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/frame-kinds/detail", test_detail_frames);
    g_test_add_func("/frame-kinds/marks", test_marks);
    g_test_add_func("/frame-kinds/quick-keys", test_quick_keys);
    g_test_add_func("/frame-kinds/live-view-fills", test_live_view_fills);
    g_test_add_func("/frame-kinds/trimmed", test_trimmed);
    g_test_add_func("/frame-kinds/only-counters", test_only_counters);
    return g_test_run();
}
