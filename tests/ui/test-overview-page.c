/* The Overview page: its figures, the range that it follows, and where its rows lead. */
#include "tests/engine/record/fake-agent.h"
#include "tests/engine/session/fixture.h"
#include "tests/ui/driver.h"

#include <signal.h>

#define FRAMES 120
#define SLOW_FRAME 30
#define PAGE "DrtOverviewPage"

static void open_fixture(void)
{
    g_autoptr(Fixture) fixture = fixture_new();
    for (int i = 0; i < FRAMES; i++) {
        int glass = i == SLOW_FRAME ? 48 : 8;
        fixture_add(fixture, QUEUE,
                    "0 submit 0 %d500000\n1 pass 0 %d500000 =<b>Sky & sea\n2 draw 0 1500000 p1\n"
                    "2 draw 1500000 %d000000 p3",
                    glass + 1, glass + 1, glass);
        fixture_add(fixture, THREAD, "0 cpu-submit 0 100000");
        fixture_end_frame(fixture, (glass + 2) * MS, 0, (glass + 1) * MS + MS / 2);
    }
    fixture_finish(fixture);
    open_window();
    drt_window_open(get_window(), fixture->path);
    wait_for_text(PAGE, "Bound by the GPU");
    settle();
}

static void activate_row(const char *list, const char *text)
{
    show_page("overview");
    GtkWidget *label;
    drt_test_wait_until((label = find_text(find_in(find(PAGE), list), text)));
    gtk_widget_activate(gtk_widget_get_ancestor(label, GTK_TYPE_LIST_BOX_ROW));
    find("DrtTimelineView");
    settle();
}

static void test_range(void)
{
    open_fixture();
    wait_for_text("figure_box", "96.7 fps");
    g_assert_null(find_text(find(PAGE), drt_document_get_info(get_document())->date));
    wait_for_text("figure_box", "20.0 fps");
    wait_for_text("hitches", "The pass \"<b>Sky & sea\" grew from 9.50 ms to 49.5 ms");

    drt_document_select_frames(get_document(), (DrtFrameRange){60, 40}, DRT_REVEAL_NOTHING);
    wait_for_text(PAGE, "Frames 60–99");
    wait_for_text("figure_box", "100 fps");
    wait_for_text("hitches", "No frame takes");
    wait_for_text("counts", "Draws (80 in all)");

    settle();
    click(find("all_button"));
    wait_for_text("counts", "Draws (240 in all)");
    close_window();
}

static void test_links(void)
{
    open_fixture();
    activate_row("hitches", "GPU work · Frame 30");
    g_assert_cmpuint(get_frame(), ==, SLOW_FRAME);
    g_assert_cmpint(drt_document_get_node(get_document())->event.duration_ns, ==, 48 * MS);
    activate_row("passes", "Sky & sea");
    g_assert_cmpint(drt_document_get_node(get_document())->event.kind, ==, DRT_KIND_PASS);
    activate_row("commands", "vkCmdDraw · Opaque");
    g_assert_cmpstr(drt_document_get_node(get_document())->pipeline, ==, "Opaque");

    show_page("overview");
    settle();
    input_at(find("histogram"), gtk_widget_get_width(find("histogram")) - 2, 40, "click 1");
    drt_test_wait_until(get_frame() == SLOW_FRAME);
    drt_test_wait_until(g_strcmp0(get_fact("Bound by"), "GPU") == 0);
    close_window();
}

static void test_tree_put_off(void)
{
    open_fixture();
    const DrtSelection *selection = drt_document_get_selection(get_document());
    g_assert_null(selection->tree);
    g_assert_cmpuint(drt_selection_get_frame(selection)->number, ==, FRAMES - 1);
    g_assert_cmpstr(gtk_label_get_text(find_in(find("DrtSummaryPane"), "commands")), ==, "2");
    show_page("frames");
    drt_test_wait_until(get_frame() == FRAMES - 1);
    wait_for_text("DrtTreePane", "Sky & sea");
    g_assert_true(drt_document_is_following(get_document()));
    close_window();
}

static void test_live(void)
{
    open_window();
    launch_built(FAKE_AGENT, "stream frames=5 hang");
    drt_test_wait_until(get_frame() == 4);
    show_page("overview");
    wait_for_text("setup", "still going on");
    g_assert_true(get_status()->running && get_status()->pid > 0);
    g_assert_cmpint(kill(get_status()->pid, SIGTERM), ==, 0);
    wait_for_text("setup", "ended by signal 15");
    close_window();
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/overview/range", test_range);
    g_test_add_func("/overview/links", test_links);
    g_test_add_func("/overview/tree-put-off", test_tree_put_off);
    g_test_add_func("/overview/live", test_live);
    return g_test_run();
}
