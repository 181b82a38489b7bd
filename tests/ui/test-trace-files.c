/* The button that opens and saves the thread traces that a session keeps. */
#include "engine/session/trace-files.h"
#include "tests/engine/analysis/runs.h"
#include "tests/engine/session/fixture.h"
#include "tests/support/support.h"
#include "tests/ui/driver.h"
#include "ui/traces-button.h"

#include <glib/gstdio.h>

static GBytes *read_file(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    return g_file_load_bytes(file, NULL, NULL, NULL);
}

static void test_open_and_save(void)
{
    /* The window knows no back end's format here, so a session stands in for the trace. */
    g_autofree char *inner = write_run(&(RunRecipe){.device = "Traced GPU"});
    g_autoptr(GBytes) bytes = read_file(inner);
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_end_frame(fixture, 1000000, 0, 0);
    drt_writer_add_trace_part(fixture->writer, 1, 0, g_bytes_get_data(bytes, NULL),
                              g_bytes_get_size(bytes));
    drt_writer_add_trace_file(fixture->writer,
                              &(DrtTraceFile){1, 500, g_bytes_get_size(bytes), "../game.rgp"});
    fixture_finish(fixture);

    open_window();
    open_session(fixture->path);
    DrtTracesButton *traces = find("DrtTracesButton");
    DrtTab *tab = drt_window_get_tab(get_window());
    gtk_menu_button_popup(find_in(traces, "button"));
    wait_for_text("DrtTracesButton", "Thread Trace 1");
    g_signal_emit_by_name(gtk_widget_get_ancestor(find_text(traces, "Open"), GTK_TYPE_BUTTON),
                          "clicked");
    drt_test_wait_until(drt_window_get_tab(get_window()) != tab &&
                        drt_document_get_stream(get_document()));
    g_assert_cmpstr(drt_document_get_stream(get_document())->about.device, ==, "Traced GPU");
    g_assert_true(g_str_has_suffix(drt_document_get_path(get_document()), "/_._game.rgp"));
    /* The tests' application never shuts down. */
    g_autofree char *folder = g_path_get_dirname(drt_document_get_path(get_document()));
    g_assert_no_errno(g_unlink(drt_document_get_path(get_document())));
    g_assert_no_errno(g_rmdir(folder));

    drt_window_show_tab(get_window(), tab);
    g_autofree char *path = drt_test_dup_temp_path("saved.rgp");
    drt_traces_button_save(traces, path);
    drt_test_wait_until(find_text(get_window(), "Saved “saved.rgp”"));
    g_autoptr(GBytes) saved = read_file(path);
    g_assert_true(g_bytes_equal(saved, bytes));
    close_window();
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/trace-files/open-and-save", test_open_and_save);
    return g_test_run();
}
