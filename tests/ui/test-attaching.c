/* Running programs, from the start page, on the real demo and agent. */
#include "engine/record/everywhere.h"
#include "tests/engine/record/fake-agent.h"
#include "tests/ui/driver.h"

#include <signal.h>
#include <unistd.h>

/* Under a name of its own, for other programs may be running. */
static char *dup_game_name(void)
{
    return g_strdup_printf("game%d", getpid());
}

static DrtTestRun *start_game(void)
{
    g_autofree char *drawtime = drt_test_dup_built_path("app/drawtime");
    g_autofree char *demo = drt_test_dup_built_path("app/demo/drawtime-demo");
    g_autofree char *name = dup_game_name();
    g_autofree char *path = drt_test_dup_temp_path(name);
    g_autoptr(GFile) from = g_file_new_for_path(demo);
    g_autoptr(GFile) to = g_file_new_for_path(path);
    g_assert_true(g_file_copy(from, to, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, NULL));
    return drt_test_start(
        DRT_STRV(drawtime, "run", "--", path, "--headless", "--size", "32x18", "--draws", "100"),
        DRT_STRV("LP_NUM_THREADS=1"));
}

static void stop_game(DrtTestRun *game)
{
    g_assert_cmpint(kill(game->pid, SIGTERM), ==, 0);
    drt_test_finish(game);
}

static void attach_to(const DrtTestRun *game)
{
    g_autofree char *pid = g_strdup_printf("(%d)", game->pid);
    wait_for_text("programs", pid);
    GtkWidget *row = gtk_widget_get_ancestor(find_text(find("programs"), pid), ADW_TYPE_ACTION_ROW);
    drt_test_wait_until(find_text(row, "fps · Vulkan · llvmpipe"));
    g_signal_emit_by_name(find_in(row, "GtkButton"), "clicked");
}

static void wait_for_live_draws(void)
{
    wait_for_text("DrtDetailBar", "Detail frame");
    g_assert_true(drt_document_is_live(get_document()));
    const DrtTree *tree = drt_document_get_selection(get_document())->tree;
    uint32_t draws = 0;
    for (uint32_t i = 0; i < tree->node_count; i++)
        draws +=
            tree->nodes[i].event.kind == DRT_KIND_DRAW && tree->nodes[i].event.duration_ns >= 0;
    g_assert_cmpuint(draws, ==, 100);
}

static void detach(void)
{
    gtk_widget_activate_action(find("stop_button"), "session.stop", NULL);
    wait_for_text("again_button", "Attach Again");
}

static void test_attach_twice(void)
{
    open_window();
    g_autoptr(DrtTestRun) game = start_game();
    gtk_spin_button_set_value(find_hidden("budget"), 0);
    attach_to(game);
    wait_for_live_draws();
    g_autofree char *first = g_strdup(drt_document_get_path(get_document()));
    press("ctrl+m");
    drt_test_wait_until(drt_document_get_info(get_document())->mark_count == 1);
    detach();

    g_signal_emit_by_name(find("again_button"), "clicked");
    g_assert_cmpstr(drt_document_get_path(get_document()), !=, first);
    wait_for_live_draws();
    drt_test_wait_until(get_status()->frames > get_frame() + 5);
    uint32_t frames = get_status()->frames;
    press("ctrl+d");
    drt_test_wait_until(get_frame() >= frames &&
                        drt_document_get_selection(get_document())->tree->frame.time.flags &
                            DRT_FRAME_DETAIL);

    /* A second tab finds it taken, and then gone. */
    press("ctrl+t");
    g_autofree char *pid = g_strdup_printf("(%d)", game->pid);
    wait_for_text("programs", pid);
    g_assert_nonnull(
        find_text(gtk_widget_get_parent(find_text(find("programs"), pid)), "Being recorded"));
    stop_game(game);
    drt_test_wait_until(!find_text(find("programs"), pid));
    gtk_widget_activate_action(find("programs"), "tab.attach", "(is)", game->pid, "gone");
    drt_test_assert_contains(gtk_label_get_text(find_in(find("running"), "error")),
                             "Cannot attach");
    press("ctrl+w");
    wait_for_text("again_button", "Record Next Run");
    close_window();
}

static void test_await_on_request(void)
{
    g_autofree char *name = dup_game_name();
    open_window();
    gtk_switch_set_active(find_hidden("on_request"), TRUE);
    gtk_switch_set_active(find_hidden("flight"), TRUE);
    gtk_editable_set_text(find("awaited"), name);
    g_signal_emit_by_name(find("await_button"), "clicked");
    wait_for_text("status", "Waiting for the Program");
    g_autoptr(DrtTestRun) game = start_game();
    wait_for_text("status", "Ready to Start");
    g_assert_cmpint(get_status()->pid, ==, game->pid);
    g_assert_cmpuint(get_status()->frames, ==, 0);
    g_signal_emit_by_name(find("start_button"), "clicked");
    wait_for_text("DrtSummaryPane", "last 60 s");
    g_assert_true(get_status()->has_work);
    stop_game(game);
    find("again_button");
    close_window();
}

static void connect_to(const char *host)
{
    gtk_menu_button_popup(find_in(find("machine"), "button"));
    gtk_editable_set_text(find("host"), host);
    g_signal_emit_by_name(find("connect_button"), "clicked");
}

/* In place of ssh, this reaches one machine: ours. */
static void set_up_ssh(void)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = g_build_filename(folder, "ssh", NULL);
    g_autofree char *drawtime = drt_test_dup_built_path("app/drawtime");
    g_autofree char *quoted = g_shell_quote(drawtime);
    g_autofree char *script =
        g_strdup_printf("#!/bin/sh\ncase \"$*\" in *deck*) exec %s serve; esac\n"
                        "echo 'No route to <host>' >&2; exit 255\n",
                        quoted);
    g_assert_true(g_file_set_contents_full(path, script, -1, G_FILE_SET_CONTENTS_NONE, 0700, NULL));
    g_setenv("DRAWTIME_SSH", path, TRUE);
}

static void test_another_machine(void)
{
    open_window();
    connect_to("-oProxyCommand=x");
    g_assert_nonnull(find_in(find("machine"), "error"));
    connect_to("away");
    wait_for_text("programs", "No route to <host>");
    g_signal_emit_by_name(find("counters_row"), "activated");
    GtkWindow *picker = wait_for_dialog("DrtCounterPicker");
    drt_test_wait_until(find_text(picker, "No route to <host>"));
    gtk_window_close(picker);

    g_autoptr(DrtTestRun) game = start_game();
    connect_to("deck");
    attach_to(game);
    wait_for_live_draws();
    wait_for_text("DrtSummaryPane", "· deck");
    detach();
    stop_game(game);

    press("alt+Left");
    find("DrtStartPage");
    launch_built(FAKE_AGENT, "stream frames=7");
    wait_for_text("DrtSummaryPane", "7 frames");
    g_assert_nonnull(find_text(find("DrtSummaryPane"), "· deck"));
    find("again_button");
    close_window();
}

static void test_ways_to_attach(void)
{
    open_window();
    g_signal_emit_by_name(find_in(find("steam_row"), "GtkButton"), "clicked");
    g_autofree char *pasted = paste();
    g_assert_true(g_str_has_suffix(pasted, "/drawtime run -- %command%"));

    gtk_widget_activate_action(GTK_WIDGET(get_window()), "win.preferences", NULL);
    GtkWindow *dialog = wait_for_dialog("DrtPreferencesDialog");
    for (gboolean is_on = TRUE; is_on >= FALSE; is_on--) {
        g_assert_cmpint(drt_everywhere_is_on(), !=, is_on);
        gtk_switch_set_active(find_in(dialog, "everywhere"), is_on);
        g_assert_cmpint(drt_everywhere_is_on(), ==, is_on);
    }
    gtk_window_close(dialog);

    gtk_widget_activate_action(GTK_WIDGET(get_window()), "win.doctor", NULL);
    dialog = wait_for_dialog("DrtDoctorDialog");
    drt_test_wait_until(find_text(dialog, "llvmpipe"));
    gtk_window_close(dialog);
    close_window();
}

int main(int argc, char **argv)
{
    drt_test_start_display();
    enter_own_namespaces();
    set_up_ssh();
    driver_init(&argc, &argv);
    g_test_add_func("/attaching/twice", test_attach_twice);
    g_test_add_func("/attaching/await-on-request", test_await_on_request);
    g_test_add_func("/attaching/another-machine", test_another_machine);
    g_test_add_func("/attaching/ways", test_ways_to_attach);
    return g_test_run();
}
