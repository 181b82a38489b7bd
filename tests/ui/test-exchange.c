/* Logs in the window, and the export dialog. */
#include "tests/engine/session/generate.h"
#include "tests/ui/driver.h"
#include "ui/export-dialog.h"
#include "ui/session-picture.h"

enum {
    PERFETTO,
    CHROME,
    EVENTS,
    FRAMES,
    COUNTERS,
    PNG,
    SVG
};

static DrtExportDialog *open_dialog(guint format)
{
    gtk_widget_activate_action(find("DrtSessionPage"), "session.export", NULL);
    DrtExportDialog *dialog = wait_for_dialog("DrtExportDialog");
    adw_combo_row_set_selected(find_in(dialog, "format_row"), format);
    return dialog;
}

/* Returns the file's path. */
static char *save(DrtExportDialog *dialog, const char *name)
{
    char *path = drt_test_dup_temp_path(name);
    g_object_add_weak_pointer(G_OBJECT(dialog), (gpointer *)&dialog);
    drt_export_dialog_save(dialog, path);
    drt_test_wait_until(dialog == NULL);
    return path;
}

static char *export(DrtExportDialog *dialog, const char *name)
{
    g_autofree char *path = save(dialog, name);
    char *text;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void test_session(void)
{
    g_autofree char *path = drt_test_dup_temp_path("game.drawtime");
    drt_generate_session(path, &(DrtGenerateOptions){.frames = 20, .draws = 8});
    open_window();
    open_session(path);
    drt_document_select_frames(get_document(), (DrtFrameRange){10, 5}, DRT_REVEAL_FIT);
    settle();

    DrtExportDialog *dialog = open_dialog(FRAMES);
    drt_export_dialog_save(dialog, path);
    drt_test_wait_until(find_text(dialog, "session itself"));
    g_autofree char *text = export(dialog, "frames.csv");
    g_autoptr(DrtTestCsv) csv = drt_test_csv_parse(text);
    g_assert_cmpuint(csv->rows->len, ==, 5);
    g_assert_cmpint(drt_test_csv_get_int(csv, 0, "frame"), ==, 10);

    g_autofree char *png = save(open_dialog(PNG), "timeline.png");
    g_autoptr(GdkTexture) texture = gdk_texture_new_from_filename(png, NULL);
    g_assert_cmpint(gdk_texture_get_width(texture), ==, 2 * DRT_PICTURE_WIDTH);
    g_assert_cmpint(gdk_texture_get_height(texture), >, 300);
    close_window();
}

static void test_log(void)
{
    g_autofree char *path = drt_test_dup_temp_path("game.csv");
    g_assert_true(g_file_set_contents(
        path, "fps,frametime,gpu_power,elapsed\n50,20,80,20000000\n50,20,90,40000000\n", -1, NULL));
    open_window();
    open_session(path);
    wait_for_text("DrtSummaryPane", "From MangoHud");
    wait_for_text("DrtTreePane", "Not in This Log");
    g_assert_cmpstr(get_fact("Frame time"), ==, "20.0 ms");
    g_assert_null(find_text(find("DrtPageSwitcher"), "Memory"));

    DrtExportDialog *dialog = open_dialog(SVG);
    adw_combo_row_set_selected(find_in(dialog, "subject_row"), DRT_SUBJECT_COUNTER);
    g_assert_nonnull(find_text(find_in(dialog, "subject_row"), "GPU power"));
    g_autofree char *svg = export(dialog, "power.svg");
    g_assert_true(g_str_has_suffix(svg, "</svg>\n"));
    close_window();
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/exchange/session", test_session);
    g_test_add_func("/exchange/log", test_log);
    return g_test_run();
}
