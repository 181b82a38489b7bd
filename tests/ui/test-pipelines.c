/* The Pipelines page, on a session whose every value is known. */
#include "tests/engine/session/pipeline-fixture.h"
#include "tests/ui/driver.h"
#include "ui/table-view.h"

#include <glib/gstdio.h>

static void open_page(Fixture *fixture)
{
    fixture_finish(fixture);
    open_window();
    open_session(fixture->path);
    show_page("pipelines");
    wait_for_text("DrtPipelinePane", "Opaque");
}

static void choose(guint row, const char *name)
{
    drt_table_view_select(find("DrtTableView"), row);
    wait_for_text("DrtPipelinePane", name);
}

static void show_tab(const char *name, const char *text)
{
    gtk_stack_set_visible_child_name(find_in(find("DrtPipelinePane"), "tabs"), name);
    wait_for_text("DrtPipelinePane", text);
}

static void test_range_and_links(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_pipelines();
    open_page(fixture);
    wait_for_text("DrtTableView", "40.0 %");
    drt_document_select_frames(get_document(), (DrtFrameRange){3, 2}, DRT_REVEAL_NOTHING);
    wait_for_text("DrtTableView", "57.1 %");
    wait_for_text("DrtPipelinesPage", "from 2 frames");

    choose(0, "Glass");
    g_signal_emit_by_name(find("run_button"), "clicked");
    drt_test_wait_until(drt_document_get_node(get_document()));
    g_assert_cmpuint(drt_document_get_node(get_document())->event.pipeline, ==, GLASS);

    /* And back, past a search that hides it. */
    show_page("pipelines");
    gtk_editable_set_text(find_in(find("DrtPipelinesPage"), "filter"), "opa");
    wait_for_text("DrtPipelinePane", "Opaque");
    show_page("frames");
    GtkWidget *link;
    drt_test_wait_until((link = find_text(find("DrtDetailsPane"), "Show in Pipelines")));
    g_signal_emit_by_name(gtk_widget_get_parent(link), "clicked");
    wait_for_text("DrtPipelinePane", "Glass");
    close_window();
}

static void test_tabs(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_pipelines();
    fixture_add_shader(fixture, 2, "\x03\x02\x23\x07 and no more", 16);
    open_page(fixture);
    show_tab("code", "does not describe this pipeline");
    choose(2, "Pipeline 2");
    wait_for_text("DrtCodePane", "spirv-cross cannot read this shader");

    choose(1, "Glass");
    wait_for_text("DrtCodePane", "sparkle = 0.5;");
    gtk_widget_activate_action(find("DrtCodePane"), "code.find", NULL);
    gtk_editable_set_text(find("find_entry"), "SPARKLE");
    wait_for_text("DrtCodePane", "1 of 2");
    gtk_drop_down_set_selected(find("choice"), 1);
    wait_for_text("DrtCodePane", "OpStore %sparkle");
    wait_for_text("DrtCodePane", "1 of 6");
    gtk_drop_down_set_selected(find("choice"), 2);
    wait_for_text("DrtCodePane", "v_mov_b32");
    wait_for_text("DrtCodePane", "No matches");
    show_tab("state", "BACK");
    show_tab("statistics", "<b>Pixel");
    show_tab("summary", "étoile.frag");

    /* Closing while a tool runs. */
    show_tab("code", "v_mov_b32");
    gtk_drop_down_set_selected(find("choice"), 0);
    close_window();
}

/* The last seconds may well have no detail frame. */
static void test_live(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_pipelines();
    for (int frame = 0; frame < 10; frame++)
        fixture_end_frame(fixture, 1000 * MS, 0, MS);
    fixture_commit(fixture);
    open_window();
    open_session(fixture->path);
    show_page("pipelines");
    wait_for_text("DrtTableView", "40.0 %");
    close_window();
}

static void assert_saves(const char *action, const void *expected, size_t expected_bytes)
{
    g_autofree char *folder = drt_test_make_folder();
    g_autofree char *path = g_build_filename(folder, "saved", NULL);
    g_assert_true(gtk_widget_activate_action(find("DrtCodePane"), action, NULL));
    GtkWidget *dialog = wait_for_dialog("GtkFileChooserDialog");
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), path);
    wait_for_redraw(dialog);
    drt_test_wait_until(gtk_widget_is_sensitive(
        gtk_dialog_get_widget_for_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT)));
    gtk_dialog_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT);
    GStatBuf status;
    drt_test_wait_until(g_stat(path, &status) == 0 && status.st_size == (off_t)expected_bytes);
    g_autofree char *saved = NULL;
    g_assert_true(g_file_get_contents(path, &saved, NULL, NULL));
    g_assert_cmpmem(saved, expected_bytes, expected, expected_bytes);
}

static void test_copy_and_save(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_pipelines();
    open_page(fixture);
    choose(1, "Glass");
    show_tab("code", "sparkle = 0.5;");
    gtk_widget_activate_action(find("DrtCodePane"), "code.copy", NULL);
    g_autofree char *text = paste();
    drt_test_assert_contains(text, "sparkle = 0.5;");
    assert_saves("code.save-text", text, strlen(text));
    assert_saves("code.save-spirv", glass_spirv, glass_spirv_bytes);
    close_window();
}

static void test_many(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_pipelines();
    for (uint32_t id = GLASS + 1; id <= 500; id++)
        drt_writer_add_pipeline(fixture->writer, STREAM, &(DrtPipelineMessage){id, id}, "");
    open_page(fixture);
    wait_for_text("DrtPipelinesPage", "500 pipelines");
    drt_pane_go_to_page(find("DrtPipelinesPage"), "pipelines", 499);
    wait_for_text("DrtPipelinePane", "Pipeline 499");
    wait_for_text("DrtTableView", "Pipeline 499");

    /* The rows that are out of sight come by themselves. */
    GListModel *rows = G_LIST_MODEL(gtk_column_view_get_model(find("GtkColumnView")));
    GtkEditable *filter = find_in(find("DrtPipelinesPage"), "filter");
    gtk_editable_set_text(filter, "glass");
    wait_for_text("DrtPipelinePane", "Glass");
    g_assert_cmpuint(g_list_model_get_n_items(rows), ==, 1);
    gtk_editable_set_text(filter, "");
    drt_test_wait_until(g_list_model_get_n_items(rows) == 500);
    close_window();
}

static void test_whole_columns(void)
{
    g_autoptr(Fixture) fixture = fixture_new_with_pipelines();
    open_page(fixture);
    GtkColumnView *view = find("GtkColumnView");
    for (int width_px = 470; width_px < 700; width_px += 90) {
        gtk_paned_set_position(find_in(find("DrtPipelinesPage"), "paned"), width_px);
        drt_test_wait_until(gtk_widget_get_width(GTK_WIDGET(view)) == width_px &&
                            cuts_no_column(view));
    }
    close_window();
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/pipelines/range-and-links", test_range_and_links);
    g_test_add_func("/pipelines/tabs", test_tabs);
    g_test_add_func("/pipelines/copy-and-save", test_copy_and_save);
    g_test_add_func("/pipelines/live", test_live);
    g_test_add_func("/pipelines/many", test_many);
    g_test_add_func("/pipelines/whole-columns", test_whole_columns);
    return g_test_run();
}
