/* The window from launch to reopening, on the real demo, agent and driver. */
#include "tests/engine/record/fake-agent.h"
#include "tests/ui/driver.h"
#include "ui/growth.h"
#include "ui/preferences.h"

#include <signal.h>

#define DEMO "app/demo/drawtime-demo"
#define DEMO_ARGUMENTS "--headless --size 96x54 --draws 300"

static DrtMode get_mode(void)
{
    return drt_document_get_selection(get_document())->tree->frame.time.mode;
}

static void wait_for_more_frames(uint32_t count)
{
    uint32_t frames = get_status()->frames;
    drt_test_wait_until(get_status()->frames >= frames + count);
}

static void search_and_select_a_draw(void)
{
    gtk_editable_set_text(find("search"), "vkCmdDrawIndexed");
    wait_for_text("table", "vkCmdDrawIndexed #0");
    click(find_text(find("table"), "vkCmdDrawIndexed #0"));
    drt_test_wait_until(drt_document_get_node(get_document()));
    g_assert_cmpint(drt_document_get_node(get_document())->event.kind, ==, DRT_KIND_DRAW);
    wait_for_text("DrtDetailsPane", "vkCmdDrawIndexed #0");
}

static void test_whole_job(void)
{
    open_window();
    adw_combo_row_set_selected(find("mode"), DRT_MODE_RENDERPASS);
    launch_built(DEMO, DEMO_ARGUMENTS);
    drt_test_wait_until(get_frame() != DRT_NO_FRAME && get_frame() > 3);
    g_assert_cmpint(get_mode(), ==, DRT_MODE_RENDERPASS);
    wait_for_text("table", "Shadows");
    wait_for_text("DrtSummaryPane", "Recording");
    g_assert_null(find_text(find("table"), "vkCmdDraw"));

    gtk_drop_down_set_selected(find("mode"), DRT_MODE_DRAWCALL);
    wait_for_text("toasts", "takes effect as command buffers are recorded again");
    drt_test_wait_until(get_mode() == DRT_MODE_DRAWCALL);
    uint32_t changed_at = get_frame();
    drt_test_wait_until(get_frame() > changed_at + 3);
    g_assert_cmpstr(get_fact("Draws"), ==, "300");

    /* Selecting holds the view, and recording goes on. */
    search_and_select_a_draw();
    g_assert_false(drt_document_is_live(get_document()));
    uint32_t held = get_frame();
    const DrtEventRef draw = drt_document_get_node(get_document())->ref;
    g_autofree char *time = g_strdup(get_fact("GPU time"));
    g_autofree char *indices = g_strdup(get_fact("indexCount"));
    g_assert_nonnull(time);
    g_assert_cmpuint(g_ascii_strtoull(indices, NULL, 10), ==,
                     drt_document_get_node(get_document())->event.args[0]);
    g_assert_cmpstr(get_fact("Pass"), ==, "Shadow pass");
    wait_for_more_frames(10);
    g_assert_cmpuint(get_frame(), ==, held);
    click(find("live_button"));
    drt_test_wait_until(get_frame() >= held + 10);

    click(find("stop_button"));
    wait_for_text("DrtSummaryPane", "Saved");
    g_assert_true(get_status()->running);
    uint32_t frames = get_status()->frames;
    wait_for_redraw(get_window());
    GtkWidget *title = find_text(find("switcher"), "Timeline");
    click(find("quit_button"));
    wait_for_text("again_button", "Record Again");
    wait_for_redraw(get_window());
    g_assert_true(gtk_widget_get_mapped(title));

    press("alt+Left");
    wait_for_text("recordings", "drawtime-demo");
    g_assert_nonnull(find_text(find("launches"), DEMO_ARGUMENTS));
    g_signal_emit_by_name(find_in(find("recordings"), "GtkListBoxRow"), "activate");
    show_page("frames");
    drt_test_wait_until(get_frame() != DRT_NO_FRAME);
    g_assert_cmpuint(drt_frame_list_get_counted(drt_document_get_stream(get_document())->frames),
                     ==, frames);
    drt_document_select_event(get_document(), draw, DRT_REVEAL_FIT);
    settle();
    g_assert_cmpuint(get_frame(), ==, held);
    g_assert_cmpstr(get_fact("GPU time"), ==, time);
    g_assert_cmpstr(get_fact("indexCount"), ==, indices);
    close_window();
}

static void test_demo_button(void)
{
    open_window();
    adw_combo_row_set_selected(find("mode"), DRT_MODE_RENDERPASS);
    click(find("demo_button"));
    wait_for_text("table", "G-buffer");
    int pid = get_status()->pid;

    gtk_window_close(GTK_WINDOW(get_window()));
    answer("quit");
    drt_test_wait_until(!get_window());
    g_assert_cmpint(kill(pid, 0), ==, -1);
}

static void test_earlier_mode_is_explained(void)
{
    open_window();
    launch("vkcube", "");
    wait_for_text("table", "vkCmdDraw #0");
    /* Its command buffers are recorded once. */
    gtk_drop_down_set_selected(find("mode"), DRT_MODE_SUBMIT);
    wait_for_text("table", "earlier mode");
    gtk_window_close(GTK_WINDOW(get_window()));
    answer("quit");
    drt_test_wait_until(!get_window());
}

static void test_closing_spares_the_program(void)
{
    open_window();
    launch_built(FAKE_AGENT, "stream endless");
    drt_test_wait_until(get_frame() != DRT_NO_FRAME);
    g_autofree char *path = g_strdup(drt_document_get_path(get_document()));
    int pid = get_status()->pid;

    gtk_window_close(GTK_WINDOW(get_window()));
    answer("cancel");
    wait_for_more_frames(10);
    uint32_t frames = get_status()->frames;
    gtk_window_close(GTK_WINDOW(get_window()));
    answer("leave");
    drt_test_wait_until(!get_window());

    g_autoptr(DrtSession) session = drt_session_open(path, NULL);
    const DrtSessionInfo *info = drt_session_get_info(session);
    g_assert_cmpint(info->state, ==, DRT_SESSION_FINISHED);
    g_assert_cmpint(info->ending, ==, DRT_ENDING_STOPPED);
    g_assert_cmpuint(drt_frame_list_get_counted(info->streams[0].frames), >=, frames);
    g_assert_cmpint(kill(pid, SIGKILL), ==, 0);
}

/* A click must reach the row, and not the switch, which may lose it. */
static void test_overlay_row(void)
{
    open_window();
    launch_built(FAKE_AGENT, "stream endless");
    drt_test_wait_until(get_frame() != DRT_NO_FRAME);
    GtkMenuButton *options = find("options_button");
    gtk_menu_button_popup(options);
    GtkWidget *overlay = find_in(options, "overlay");
    wait_for_redraw(overlay);
    GtkWidget *row = gtk_widget_get_ancestor(overlay, GTK_TYPE_LIST_BOX_ROW);
    g_assert_null(gtk_widget_pick(overlay, 8, 10, GTK_PICK_DEFAULT));
    g_signal_emit_by_name(row, "activate");
    g_assert_true(drt_launch_get_setting(drt_document_get_recipe(get_document())->launch,
                                         DRT_SETTING_OVERLAY));
    gtk_menu_button_popdown(options);
    drt_recorder_quit_program(drt_document_get_recorder(get_document()));
    find("again_button");
    close_window();
}

static void test_streams_and_notes(void)
{
    open_window();
    launch_built(FAKE_AGENT, "stream frames=3 'note=No <b>timestamps</b> & so on' link "
                             "stream frames=20 stream");
    wait_for_text("DrtSummaryPane", "20 frames");
    g_assert_cmpint(g_menu_model_get_n_items(gtk_menu_button_get_menu_model(find("streams"))), ==,
                    2);
    g_assert_true(gtk_widget_activate_action(find("streams"), "summary.stream", "u", 1));
    wait_for_text("DrtSummaryPane", "3 frames");
    settle();
    g_assert_cmpuint(get_frame(), ==, 2);
    drt_timeline_pane_fit_all(find("DrtTimelinePane"));
    settle();
    g_assert_cmpuint(drt_timeline_view_get_layout(find("DrtTimelineView")).scene->arrows->len, ==,
                     1);

    gtk_menu_button_popup(find("notes_button"));
    wait_for_text("notes", "No <b>timestamps</b> & so on");
    gtk_menu_button_popdown(find("notes_button"));
    close_window();
}

static void test_recent_launches(void)
{
    g_settings_reset(drt_preferences_get(), DRT_RECENT_LAUNCHES_KEY);
    open_window();
    gtk_editable_set_text(find("folder"), "/");
    gtk_editable_set_text(find("environment"), "WORD='<i>a & b'");
    launch("sh", "-c 'echo \"$WORD in $PWD.\"' '<b>'");
    find("back_button");
    close_window();

    open_window();
    click(find_text(find("launches"), "'<b>'"));
    find("back_button");
    click(find("output_button"));
    wait_for_text("DrtOutputPane", "<i>a & b in /.");

    press("alt+Left");
    GtkWidget *row = find_in(find("launches"), "AdwActionRow");
    g_assert_null(gtk_list_box_get_row_at_index(find("launches"), 1));
    GtkWidget *edit = find_in(row, "GtkButton");
    click(edit);
    drt_test_wait_until(g_str_equal(gtk_editable_get_text(find("folder")), "/"));
    click(gtk_widget_get_next_sibling(edit));
    drt_test_wait_until(!find_text(get_window(), "Recent Launches"));
    g_autoptr(GPtrArray) launches = drt_preferences_dup_launches();
    g_assert_cmpuint(launches->len, ==, 0);
    close_window();
}

/* 8 kB every 8 s, then nothing, then 1 MB/s. */
static void test_growth(void)
{
    DrtGrowth growth = {0};
    uint64_t size_bytes = 700000;
    for (int64_t tenth = 0; tenth < 2000; tenth++) {
        size_bytes += tenth > 1500 ? 100000 : tenth && tenth <= 800 && tenth % 80 == 0 ? 8000 : 0;
        const uint64_t bytes_per_s = drt_growth_measure(&growth, tenth * 100000, size_bytes);
        g_assert_cmpint(bytes_per_s > 0, ==, tenth >= 80);
        if (tenth >= 80 && tenth <= 800)
            g_assert_cmpuint(bytes_per_s, ==, 1000);
        if (tenth == 1500)
            g_assert_cmpuint(bytes_per_s, <, 150);
        if (tenth > 1750)
            g_assert_cmpuint(bytes_per_s, ==, 1000000);
    }
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/recording/whole-job", test_whole_job);
    g_test_add_func("/recording/growth", test_growth);
    g_test_add_func("/recording/demo-button", test_demo_button);
    g_test_add_func("/recording/earlier-mode", test_earlier_mode_is_explained);
    g_test_add_func("/recording/closing", test_closing_spares_the_program);
    g_test_add_func("/recording/overlay-row", test_overlay_row);
    g_test_add_func("/recording/streams-and-notes", test_streams_and_notes);
    g_test_add_func("/recording/recent-launches", test_recent_launches);
    return g_test_run();
}
