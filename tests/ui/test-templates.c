/* What the compiler cannot check: templates, the smallest size, and the list for translators. */
#include "tests/engine/record/fake-agent.h"
#include "tests/engine/session/fixture.h"
#include "tests/ui/driver.h"
#include "ui/counter-picker.h"
#include "ui/doctor-dialog.h"
#include "ui/export-dialog.h"
#include "ui/formula-editor.h"
#include "ui/library/about-session.h"
#include "ui/library/clean-up.h"
#include "ui/library/copy-dialog.h"
#include "ui/pages.h"
#include "ui/preferences-dialog.h"
#include "ui/preferences.h"

#define RESOURCES "/org/drawtime/Drawtime/"

static void test_every_template(void)
{
    open_window();
    launch_built(FAKE_AGENT, "stream frames=3");
    wait_for_text("DrtSummaryPane", "Saved");
    g_type_ensure(DRT_TYPE_ABOUT_SESSION);
    g_type_ensure(DRT_TYPE_CLEAN_UP);
    g_type_class_unref(g_type_class_ref(DRT_TYPE_COMPARISON_PAGE));
    g_type_ensure(DRT_TYPE_COPY_DIALOG);
    g_type_ensure(DRT_TYPE_EXPORT_DIALOG);
    g_type_ensure(DRT_TYPE_DOCTOR_DIALOG);
    g_type_ensure(DRT_TYPE_PREFERENCES_DIALOG);
    g_type_ensure(DRT_TYPE_COUNTER_PICKER);
    g_type_ensure(DRT_TYPE_FORMULA_EDITOR);
    for (const DrtPage *const *page = drt_pages; *page; page++) {
        if ((*page)->get_type)
            g_type_class_unref(g_type_class_ref((*page)->get_type()));
    }
    g_auto(GStrv) names = g_resources_enumerate_children(RESOURCES, 0, NULL);
    g_autoptr(GRegex) pattern = g_regex_new("<template class=\"(\\w+)\"", 0, 0, NULL);
    guint templates = 0;

    for (char **name = names; *name; name++) {
        if (!g_str_has_suffix(*name, ".ui"))
            continue;
        g_autofree char *path = g_strconcat(RESOURCES, *name, NULL);
        g_autoptr(GBytes) text = g_resources_lookup_data(path, 0, NULL);
        g_auto(GStrv) parts = g_regex_split(pattern, g_bytes_get_data(text, NULL), 0);
        if (!g_str_has_prefix(parts[1], "Drt") || G_TYPE_IS_ABSTRACT(g_type_from_name(parts[1])))
            continue;
        GObject *widget = g_object_ref_sink(g_object_new(g_type_from_name(parts[1]), NULL));
        g_object_add_weak_pointer(widget, (gpointer *)&widget);
        if (GTK_IS_WINDOW(widget))
            gtk_window_destroy(GTK_WINDOW(widget));
        g_object_unref(widget);
        g_assert_null(widget);
        templates++;
    }
    g_assert_cmpuint(templates, >=, 12);
    close_window();
}

static void test_menu(void)
{
    const struct {
        const char *action;
        const char *type;
        const char *text;
    } dialogs[] = {
        {"win.show-help-overlay", "GtkShortcutsWindow", "Fit the selection"},
        {"app.about", "AdwAboutWindow", "Drawtime"},
    };
    open_window();
    for (size_t i = 0; i < G_N_ELEMENTS(dialogs); i++) {
        g_assert_true(gtk_widget_activate_action(find("DrtMainMenu"), dialogs[i].action, NULL));
        GtkWindow *dialog = wait_for_dialog(dialogs[i].type);
        g_assert_nonnull(find_text(dialog, dialogs[i].text));
        wait_for_redraw(dialog);
        if (!g_getenv("DRT_TEST_WAYLAND")) /* whose kiosk shell fills the screen */
            g_assert_cmpint(gtk_widget_get_height(GTK_WIDGET(dialog)), <=, 600);
        gtk_window_close(dialog);
    }
    close_window();
}

static void assert_fits_small_screen(void)
{
    int width;
    int height;
    wait_for_redraw(get_window());
    gtk_widget_measure(GTK_WIDGET(get_window()), GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL,
                       NULL);
    g_assert_cmpint(width, <=, 800);
    gtk_widget_measure(GTK_WIDGET(get_window()), GTK_ORIENTATION_VERTICAL, 800, &height, NULL, NULL,
                       NULL);
    g_assert_cmpint(height, <=, 600);
}

static void test_small_and_dark(void)
{
    open_window();
    assert_fits_small_screen();
    adw_combo_row_set_selected(find("mode"), DRT_MODE_COMMANDBUFFER);
    launch_built(FAKE_AGENT, "stream frames=3 note=Note stream frames=9 hang");
    drt_test_wait_until(get_frame() == 8);
    drt_document_set_live(get_document(), FALSE);
    find("notes_button");
    assert_fits_small_screen();
    press("alt+3");
    find("graph_list");
    assert_fits_small_screen();

    DrtPaintedWidget *timeline = find("DrtTimelineView");
    g_assert_cmpfloat(drt_painted_widget_get_painter(timeline)->palette.background.red, >, 0.5);
    adw_style_manager_set_color_scheme(adw_style_manager_get_default(),
                                       ADW_COLOR_SCHEME_FORCE_DARK);
    drt_test_wait_until(drt_painted_widget_get_painter(timeline)->palette.background.red < 0.5);
    gtk_window_close(GTK_WINDOW(get_window()));
    answer("quit");
    drt_test_wait_until(!get_window());
}

/* Libadwaita follows the desktop's setting, which in tests is this process's own. */
static void test_high_contrast(void)
{
    g_autoptr(GSettingsSchema) schema = g_settings_schema_source_lookup(
        g_settings_schema_source_get_default(), "org.gnome.desktop.a11y.interface", TRUE);
    if (!schema) {
        g_test_skip("Install gsettings-desktop-schemas");
        return;
    }
    g_autoptr(GSettings) desktop = g_settings_new_full(schema, NULL, NULL);
    GtkWidget *dimmed = find_text(open_window(), "See where");
    for (gboolean is_on = TRUE; is_on >= FALSE; is_on--) {
        g_settings_set_boolean(desktop, "high-contrast", is_on);
        drt_test_wait_until(drt_widget_get_palette(dimmed).is_high_contrast == is_on);
        wait_for_redraw(dimmed);
        GdkRGBA own;
        GdkRGBA plain;
        gtk_style_context_get_color(gtk_widget_get_style_context(dimmed), &own);
        gtk_style_context_get_color(gtk_widget_get_style_context(gtk_widget_get_parent(dimmed)),
                                    &plain);
        g_assert_cmpint(gdk_rgba_equal(&own, &plain), ==, is_on);
    }
    close_window();
}

static void test_units_stay_with_numbers(void)
{
    static const char text[] = "It is 59.1 % or 1.88 ms, at 12 GB/s and 70 °C.";
    GtkLabel *label =
        g_object_ref_sink(g_object_new(GTK_TYPE_LABEL, "label", "1 s", "wrap", TRUE, NULL));
    gtk_label_set_text(label, text);
    g_autoptr(PangoLayout) layout = pango_layout_copy(gtk_label_get_layout(label));
    pango_layout_set_width(layout, 1);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (const GSList *link = pango_layout_get_lines_readonly(layout); link; link = link->next) {
        const PangoLayoutLine *line = link->data;
        g_string_append_printf(lines, "%.*s|", line->length, text + line->start_index);
    }
    g_assert_cmpstr(lines->str, ==, "It |is |59.1 % |or |1.88 ms, |at |12 GB/s |and |70 °C.|");
    g_assert_cmpstr(gtk_label_get_text(label), ==, text);
    g_object_unref(label);
}

static void test_opens_small(void)
{
    if (g_getenv("DRT_TEST_WAYLAND")) {
        g_test_skip("Weston's kiosk shell fills the screen with every window");
        return;
    }
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_end_frame(fixture, 1000, 0, 0);
    fixture_finish(fixture);
    GtkWindow *window =
        GTK_WINDOW(drt_window_new(GTK_APPLICATION(g_application_get_default()), fixture->path));
    gtk_window_set_default_size(window, 800, 600);
    gtk_window_present(window);
    wait_for_redraw(window);
    g_assert_cmpint(gtk_widget_get_width(GTK_WIDGET(window)), <=, 800);

    gtk_widget_activate_action(GTK_WIDGET(window), "win.new-tab", NULL);
    GtkWidget *mode = find_in(window, "mode");
    wait_for_redraw(window);
    GtkLabel *value = GTK_LABEL(find_text(mode, "Automatic"));
    g_assert_false(pango_layout_is_ellipsized(gtk_label_get_layout(value)));
    gtk_window_destroy(window);
}

static void test_remembered_state(void)
{
    g_settings_set(drt_preferences_get(), "window-state", "(iib)", 900, 700, TRUE);
    GtkWindow *window =
        GTK_WINDOW(drt_window_new(GTK_APPLICATION(g_application_get_default()), NULL));
    int width;
    int height;
    gtk_window_get_default_size(window, &width, &height);
    g_assert_cmpint(width, ==, 900);
    g_assert_cmpint(height, ==, 700);
    g_assert_true(gtk_window_is_maximized(window));
    /* On Wayland, GTK 4.22 cannot destroy an application's window that was never shown. */
    gtk_window_present(window);
    wait_for_redraw(window);
    gtk_window_destroy(window);
    g_settings_reset(drt_preferences_get(), "window-state");
}

static void test_potfiles(void)
{
    g_autofree char *script = g_test_build_filename(G_TEST_DIST, "po", "list-files", NULL);
    g_autofree char *path = g_test_build_filename(G_TEST_DIST, "po", "POTFILES", NULL);
    g_autoptr(DrtTestRun) run = drt_test_run(DRT_STRV(script), NULL);
    g_autofree char *listed = NULL;
    drt_test_assert_status(run, 0);
    drt_test_assert_contains(run->out, "ui/window.c\n");
    g_assert_true(g_file_get_contents(path, &listed, NULL, NULL));
    if (!g_str_equal(listed, run->out))
        g_test_fail_printf("po/POTFILES is out of date. Run: po/list-files > po/POTFILES");
}

static gpointer let_go(gpointer icon)
{
    g_object_unref(icon);
    return NULL;
}

/* One this large is not among those that GTK keeps. The thread stands for GTK's loader. */
static void test_icons(void)
{
    GtkIconPaintable *icon =
        gtk_icon_theme_lookup_icon(gtk_icon_theme_get_for_display(gdk_display_get_default()),
                                   "pan-down-symbolic", NULL, 512, 1, GTK_TEXT_DIR_LTR, 0);
    g_object_add_weak_pointer(G_OBJECT(icon), (gpointer *)&icon);
    g_thread_join(g_thread_new("loader", let_go, icon));
    g_assert_nonnull(icon);
    drt_test_wait_until(!icon);
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/templates/every-one", test_every_template);
    g_test_add_func("/templates/menu", test_menu);
    g_test_add_func("/templates/small-and-dark", test_small_and_dark);
    g_test_add_func("/templates/high-contrast", test_high_contrast);
    g_test_add_func("/templates/units", test_units_stay_with_numbers);
    g_test_add_func("/templates/opens-small", test_opens_small);
    g_test_add_func("/templates/remembered-state", test_remembered_state);
    g_test_add_func("/templates/icons", test_icons);
    g_test_add_func("/templates/potfiles", test_potfiles);
    return g_test_run();
}
