/* A source that needs a file: the picker and the doctor ask for it, and install it. Its logs then
 * open, though they have no frames. */
#include "backends/intel/sources.h"
#include "engine/record/backends.h"
#include "tests/backends/sources/intel/kernel.h"
#include "tests/ui/driver.h"
#include "ui/compare/sides-editor.h"

static void install(gpointer dialog, const char *text)
{
    g_autofree char *path = drt_test_dup_temp_path("download.xml");
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    GtkWidget *label = find_text(dialog, "Install File");
    g_signal_emit_by_name(gtk_widget_get_ancestor(label, GTK_TYPE_BUTTON), "clicked");
    GtkFileChooser *chooser = wait_for_dialog("GtkFileChooserDialog");
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_assert_true(gtk_file_chooser_set_file(chooser, file, NULL));
    GtkWidget *accept =
        gtk_dialog_get_widget_for_response(GTK_DIALOG(chooser), GTK_RESPONSE_ACCEPT);
    g_autoptr(GFile) chosen = NULL;
    drt_test_wait_until(gtk_widget_is_sensitive(accept) &&
                        (chosen = gtk_file_chooser_get_file(chooser)));
    /* GTK 4.22 crashes if a chooser goes while its path bar is still being filled. */
    drt_test_wait_until(
        find_text(find_in(chooser, "GtkPathBar"), strrchr(g_test_get_path(), '/') + 1));
    gtk_dialog_response(GTK_DIALOG(chooser), GTK_RESPONSE_ACCEPT);
}

static void begin(void)
{
    kernel_boot(&tiger_lake, "i915");
    put_metrics(&tiger_lake, NULL);
    open_window();
}

static void test_picker(void)
{
    begin();
    g_signal_emit_by_name(find("counters_row"), "activated");
    GtkWindow *picker = wait_for_dialog("DrtCounterPicker");
    drt_test_wait_until(find_text(picker, "perf-configs/oa-tglgt2.xml"));
    install(picker, "<html/>");
    drt_test_wait_until(find_text(picker, "holds no metric sets"));

    g_autofree char *metrics = dup_metrics(&tiger_lake);
    install(picker, metrics);
    drt_test_wait_until(!find_text(picker, "perf-configs/oa-tglgt2.xml"));
    GtkWidget *preset = find_text(find_in(picker, "sets"), "3D");
    gtk_check_button_set_active(GTK_CHECK_BUTTON(gtk_widget_get_parent(preset)), TRUE);
    drt_test_wait_until(find_text(picker, "9 chosen"));
    gtk_window_close(picker);
    close_window();
}

static void test_doctor(void)
{
    begin();
    gtk_widget_activate_action(GTK_WIDGET(get_window()), "win.doctor", NULL);
    GtkWindow *doctor = wait_for_dialog("DrtDoctorDialog");
    drt_test_wait_until(find_text(doctor, "perf-configs/oa-tglgt2.xml"));
    g_autofree char *metrics = dup_metrics(&tiger_lake);
    install(doctor, metrics);
    drt_test_wait_until(g_atomic_int_get(&kernel.streams) == 1 &&
                        find_text(doctor, "counters over time"));
    g_assert_null(find_text(doctor, "Install File"));
    gtk_window_close(doctor);
    close_window();
}

static char *write_log(const char *name, uint64_t more_written)
{
    g_autoptr(GByteArray) log = begin_recording(&tiger_lake, "RenderBasic", BASIC_GUID, 0);
    Totals totals = {0};
    for (int i = 0; i < 500; i++, totals.a[26] += more_written) {
        advance(&totals, 16384);
        add_report(log, &tiger_lake, &totals);
    }
    return save_recording(log, name);
}

static void test_log(void)
{
    put_own_metrics(&tiger_lake);
    g_autofree char *baseline = write_log("before.i915", 0);
    g_autofree char *candidate = write_log("after.i915", 500000);
    open_window();
    drt_window_open(get_window(), candidate);
    wait_for_text("DrtShownCountersPane", "Written");
    g_assert_null(find_text(get_window(), "without the agent"));

    gtk_widget_activate_action(find("DrtMainMenu"), "session.compare", NULL);
    drt_sides_editor_add(find("DrtSidesEditor"),
                         &(DrtRunChoice){.path = baseline, .count = UINT32_MAX});
    g_signal_emit_by_name(find("DrtSidesEditor"), "changed");
    wait_for_text("DrtChangesView", "Written");
    close_window();
}

int main(int argc, char **argv)
{
    static const DrtSource *sources[2];
    static const DrtBackends backends = {sources, NULL, "/nowhere"};
    sources[0] = kernel_get_source();
    drt_backends_set(&backends);
    static const DrtLogFormat *const formats[] = {&drt_i915_perf_format, NULL};
    drt_log_formats_set(formats);
    driver_init(&argc, &argv);
    g_test_add_func("/counter-files/picker", test_picker);
    g_test_add_func("/counter-files/doctor", test_doctor);
    g_test_add_func("/counter-files/log", test_log);
    return g_test_run();
}
