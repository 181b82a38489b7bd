/* The library, tabs, and what people add to sessions or take from them. */
#include "engine/record/library.h"
#include "engine/session/annotations.h"
#include "tests/engine/session/generate.h"
#include "tests/ui/driver.h"
#include "ui/library/copy-dialog.h"
#include "ui/parts.h"

#include <glib/gstdio.h>

static const char *const titles[] = {"Harbour <b>&", "Desert", "Cave"};
static const char *const stems[] = {"harbour", "game-2020-01-02-030405", "cave"};
static char *paths[G_N_ELEMENTS(titles)];

static void open_library(void)
{
    g_autofree char *folder = drt_library_dup_folder();
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
        g_free(paths[i]);
        paths[i] = g_strdup_printf("%s/%s.drawtime", folder, stems[i]);
        drt_generate_session(paths[i], &(DrtGenerateOptions){.frames = 20 + 40 * i, .draws = 8});
        g_assert_true(drt_session_annotate(paths[i], &(DrtAnnotations){titles[i]}, NULL));
    }
    open_window();
    wait_for_text("recordings", titles[0]);
    press("ctrl+f");
    wait_for_text("usage", "3 sessions");
}

static GtkWidget *get_row(const char *title)
{
    wait_for_text("list", title);
    return gtk_widget_get_ancestor(find_text(find("list"), title),
                                   g_type_from_name("DrtSessionRow"));
}

static gboolean is_first(const char *title)
{
    return find_text(find_in(find("list"), "DrtSessionRow"), title) != NULL;
}

static void choose_in_menu(const char *title, const char *action)
{
    g_signal_emit_by_name(gtk_widget_get_last_child(get_row(title)), "clicked");
    GtkPopover *menu = find("GtkPopoverMenu");
    gtk_popover_popdown(menu);
    g_assert_true(gtk_widget_activate_action(GTK_WIDGET(menu), action, NULL));
}

static int count_tabs(void)
{
    return adw_tab_view_get_n_pages(find("tabs"));
}

static void test_empty(void)
{
    open_window();
    press("g a m e");
    drt_test_wait_until(g_str_equal(gtk_editable_get_text(find("program")), "game"));
    press("ctrl+f");
    wait_for_text("empty", "No Sessions Yet");
    g_assert_false(gtk_widget_get_sensitive(find("clean_button")));
    close_window();
}

static void test_search_sort_and_edit(void)
{
    open_library();
    gtk_drop_down_set_selected(find("order"), 2);
    g_assert_true(is_first("Cave"));

    choose_in_menu("Desert", "library.edit");
    GtkWindow *dialog = wait_for_dialog("DrtAboutSession");
    drt_test_wait_until(g_str_equal(gtk_editable_get_text(find_in(dialog, "name")), "Desert"));
    gtk_editable_set_text(find_in(dialog, "name"), "Atoll");
    gtk_editable_set_text(find_in(dialog, "tags"), " night, <i>rain ,");
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(find_in(dialog, "notes")), "Before\nthe fix",
                             -1);
    g_signal_emit_by_name(find_in(dialog, "save_button"), "clicked");
    g_assert_nonnull(find_text(get_row("Atoll"), "<i>rain"));
    g_assert_true(is_first("Atoll"));
    gtk_drop_down_set_selected(find("order"), 4);
    g_assert_true(is_first("Cave"));

    gtk_editable_set_text(find("search"), "fix NIGHT");
    wait_for_text("usage", "Found: 1 session,");
    gtk_editable_set_text(find("search"), "snow");
    wait_for_text("empty", "No Matches");
    gtk_editable_set_text(find("search"), "rain");
    click(find_text(get_row("Atoll"), "Atoll"));
    drt_test_wait_until(get_frame() != DRT_NO_FRAME);
    g_assert_cmpstr(gtk_window_get_title(GTK_WINDOW(get_window())), ==, "Atoll");
    const DrtSessionInfo *info = drt_document_get_info(get_document());
    g_assert_cmpstrv(info->tags, DRT_STRV("night", "<i>rain"));
    g_assert_cmpstr(info->comment, ==, "Before\nthe fix");
    close_window();
}

static void undo(void)
{
    wait_for_text("toasts", "Undo");
    g_signal_emit_by_name(
        gtk_widget_get_ancestor(find_text(find("toasts"), "Undo"), GTK_TYPE_BUTTON), "clicked");
}

static void test_trash_and_clean_up(void)
{
    open_library();
    click(gtk_widget_get_first_child(get_row("Desert")));
    wait_for_text("usage", "Chosen: 1 session,");
    gtk_widget_activate_action(find("list"), "library.choose-all", NULL);
    wait_for_text("usage", "Chosen: 3 sessions");
    /* What a search hides is not removed. */
    gtk_editable_set_text(find("search"), "cave");
    wait_for_text("usage", "Chosen: 1 session,");
    g_signal_emit_by_name(find("trash_button"), "clicked");
    gtk_editable_set_text(find("search"), "");
    wait_for_text("usage", "2 sessions");
    g_assert_false(g_file_test(paths[2], G_FILE_TEST_EXISTS));
    undo();
    wait_for_text("usage", "3 sessions");

    /* The first still has the name that someone gave its file. */
    for (size_t i = 0; i < 2; i++)
        g_assert_true(drt_session_annotate(paths[i], &(DrtAnnotations){""}, NULL));
    drt_test_wait_until(!find_text(find("list"), titles[0]) && !find_text(find("list"), titles[1]));
    g_signal_emit_by_name(find("clean_button"), "clicked");
    GtkWindow *dialog = wait_for_dialog("DrtCleanUp");
    g_assert_false(gtk_widget_get_sensitive(find_in(dialog, "trash_button")));
    gtk_editable_set_text(find_in(dialog, "days"), "0");
    drt_test_wait_until(find_text(dialog, "To go: 1 session,"));
    g_signal_emit_by_name(find_in(dialog, "trash_button"), "clicked");
    wait_for_text("usage", "2 sessions");
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        g_assert_cmpint(g_file_test(paths[i], G_FILE_TEST_EXISTS), ==, i != 1);
    close_window();
}

static void test_keys(void)
{
    open_library();
    press("d e s e r t");
    wait_for_text("usage", "Found: 1 session,");
    /* A second search replaces the first. */
    press("ctrl+f c a v e");
    drt_test_wait_until(find_text(find("usage"), "Found: 1 session,") && is_first("Cave"));
    wait_for_redraw(get_window());
    press("Down F2");
    GtkWindow *dialog = wait_for_dialog("DrtAboutSession");
    drt_test_wait_until(g_str_equal(gtk_editable_get_text(find_in(dialog, "name")), "Cave"));
    gtk_window_destroy(dialog);
    press("ctrl+f Down Return");
    drt_test_wait_until(get_frame() != DRT_NO_FRAME);
    g_assert_cmpstr(drt_document_get_path(get_document()), ==, paths[2]);
    wait_for_text("DrtSummaryPane", "Cave");
    gtk_widget_activate_action(find("DrtMainMenu"), "session.edit", NULL);
    dialog = wait_for_dialog("DrtAboutSession");
    drt_test_wait_until(gtk_widget_is_sensitive(find_in(dialog, "save_button")));
    gtk_editable_set_text(find_in(dialog, "name"), "Cavern");
    g_signal_emit_by_name(find_in(dialog, "save_button"), "clicked");
    wait_for_text("DrtSummaryPane", "Cavern");
    g_assert_cmpstr(gtk_window_get_title(GTK_WINDOW(get_window())), ==, "Cavern");

    press("alt+Left");
    drt_test_wait_until(drt_has_focus(find("search")) && !get_document());
    wait_for_redraw(get_window());
    press("Down Delete");
    wait_for_text("toasts", "1 session moved to the trash");
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        g_assert_cmpint(g_file_test(paths[i], G_FILE_TEST_EXISTS), ==, i != 2);
    close_window();
}

static void drop(const char *first, const char *second)
{
    g_autoptr(GFile) a = g_file_new_for_path(first);
    g_autoptr(GFile) b = g_file_new_for_path(second);
    g_auto(GValue) files = G_VALUE_INIT;
    g_value_init(&files, GDK_TYPE_FILE_LIST);
    g_value_take_boxed(&files, gdk_file_list_new_from_array((GFile *[]){a, b}, 2));
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(GTK_WIDGET(get_window()));
    gboolean is_taken = FALSE;
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);
        if (GTK_IS_DROP_TARGET(controller))
            g_signal_emit_by_name(controller, "drop", &files, 0.0, 0.0, &is_taken);
    }
    g_assert_true(is_taken);
}

static void test_tabs_and_copy(void)
{
    open_library();
    drop(paths[0], paths[1]);
    g_assert_cmpint(count_tabs(), ==, 2);
    drt_test_wait_until(get_frame() == 59);
    press("ctrl+Tab");
    drt_test_wait_until(get_frame() == 19);
    g_assert_cmpstr(gtk_window_get_title(GTK_WINDOW(get_window())), ==, titles[0]);
    open_session(paths[1]);
    g_assert_cmpint(count_tabs(), ==, 2);

    drt_document_select_frames(get_document(), (DrtFrameRange){10, 5}, DRT_REVEAL_FIT);
    settle();
    gtk_widget_activate_action(find("DrtSessionPage"), "session.save-copy", NULL);
    DrtCopyDialog *dialog = wait_for_dialog("DrtCopyDialog");
    g_assert_nonnull(find_text(dialog, "Frames 10–14"));
    g_assert_true(gtk_window_get_focus(GTK_WINDOW(dialog)) == find_in(dialog, "save_button"));
    drt_copy_dialog_save(dialog, "/no/such/folder/part");
    drt_test_wait_until(find_text(dialog, "/no/such/folder/part.drawtime"));
    g_autofree char *part = drt_test_dup_temp_path("part.drawtime");
    drt_copy_dialog_save(dialog, part);
    wait_for_text("toasts", "Saved as “part.drawtime”");
    g_autoptr(DrtSession) copy = drt_session_open(part, NULL);
    const DrtFrameList *frames = drt_session_get_info(copy)->streams[0].frames;
    g_assert_cmpuint(drt_frame_statistics(frames, 0, UINT32_MAX).frame_time.samples, ==, 5);

    gtk_widget_activate_action(find("DrtSessionPage"), "session.trash", NULL);
    g_assert_null(get_document());
    drt_test_wait_until(!g_file_test(paths[1], G_FILE_TEST_EXISTS));
    press("ctrl+w");
    drt_test_wait_until(count_tabs() == 1);
    g_assert_cmpstr(drt_document_get_path(get_document()), ==, paths[0]);
    close_window();
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/library/empty", test_empty);
    g_test_add_func("/library/search-sort-and-edit", test_search_sort_and_edit);
    g_test_add_func("/library/trash-and-clean-up", test_trash_and_clean_up);
    g_test_add_func("/library/keys", test_keys);
    g_test_add_func("/library/tabs-and-copy", test_tabs_and_copy);
    return g_test_run();
}
