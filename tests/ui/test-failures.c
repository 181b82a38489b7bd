/* Each empty or failed state says why. */
#include "engine/record/library.h"
#include "tests/engine/record/fake-agent.h"
#include "tests/ui/driver.h"
#include "ui/list-page.h"

#include <glib/gstdio.h>

static void assert_refused(const char *program, const char *arguments, const char *message)
{
    launch(program, arguments);
    g_assert_null(get_document());
    drt_test_assert_contains(gtk_label_get_text(find("error")), message);
}

static void test_unwritable_library(void)
{
    /* A file in the folder's place stops even root. */
    g_autofree char *library = drt_library_dup_folder();
    g_autofree char *parent = g_path_get_dirname(library);
    g_assert_true(g_file_set_contents(parent, "", 0, NULL));
    open_window();
    assert_refused("true", "", parent);
    close_window();
    g_assert_cmpint(g_unlink(parent), ==, 0);
}

static void test_bad_launches(void)
{
    open_window();
    assert_refused(" ", "", "Type the name of a program");
    assert_refused("no-such-<b>program", "", "no-such-<b>program");
    assert_refused("true", "'open", "left open");
    g_assert_true(gtk_widget_has_css_class(find("arguments"), "error"));

    gtk_editable_set_text(find("environment"), "LONELY");
    assert_refused("true", "", "LONELY");
    gtk_editable_set_text(find("environment"), "");
    gtk_editable_set_text(find("folder"), "/no/such/folder");
    assert_refused("true", "", "/no/such/folder");
    close_window();
}

static void test_waiting_then_no_vulkan(void)
{
    open_window();
    launch("sh", "-c 'printf \"\\033[1mloading <b>\\033[0m.\\n\"; exec sleep 300'");
    wait_for_text("status", "has not used Vulkan, OpenGL or OpenCL yet");
    click(find("output_button"));
    wait_for_text("DrtOutputPane", "loading <b>.");

    drt_recorder_quit_program(drt_document_get_recorder(get_document()));
    find("again_button");
    g_assert_nonnull(find_text(find("DrtOutputPane"), "loading <b>."));
    press("alt+2");
    wait_for_text("status", "No GPU Work Was Seen");
    click(find("back_button"));
    find("DrtStartPage");
    close_window();
}

static gboolean is_scrolled_to_end(void)
{
    GtkTextView *view = find("GtkTextView");
    GdkRectangle visible;
    GtkTextIter last;
    gtk_text_view_get_visible_rect(view, &visible);
    gtk_text_view_get_line_at_y(view, &last, visible.y + visible.height, NULL);
    return gtk_text_iter_get_line(&last) >= 4999;
}

static void test_long_output_shows_its_end(void)
{
    open_window();
    launch("sh", "-c 'seq 5000; exit 3'");
    wait_for_text("status", "status 3");
    click(find("output_button"));
    drt_test_wait_until(is_scrolled_to_end());
    close_window();
}

static void test_crash_before_work(void)
{
    open_window();
    launch_built(FAKE_AGENT, "raise=11");
    wait_for_text("status", "The Program Crashed");
    close_window();
}

static void test_crash_keeps_frames(void)
{
    open_window();
    launch_built(FAKE_AGENT, "stream frames=7 raise=11");
    wait_for_text("banner", "Segmentation fault");
    wait_for_text("DrtSummaryPane", "7 frames");

    g_autofree char *path = g_strdup(drt_document_get_path(get_document()));
    open_session(path);
    wait_for_text("banner", "Segmentation fault");
    close_window();
}

static void test_bad_files(void)
{
    g_autofree char *path = drt_test_dup_temp_path("<b>notes &.drawtime");
    drt_window_open(open_window(), path);
    wait_for_text("status", "Cannot Open the Session");

    g_assert_true(g_file_set_contents(path, "These are only words.", -1, NULL));
    drt_window_open(get_window(), path);
    wait_for_text("status", "Not a Session or a Log");
    g_assert_nonnull(find_text(find("status"), "<b>notes &.drawtime"));
    press("f Right ctrl+l ctrl+e ctrl+r ctrl+k alt+3 alt+9");
    wait_for_redraw(get_window());
    g_assert_nonnull(find_text(get_window(), "Not a Session or a Log"));
    g_assert_null(find_text(get_window(), "Timeline"));
    close_window();
}

#define TEST_TYPE_FAILING_PAGE (test_failing_page_get_type())
G_DECLARE_FINAL_TYPE(TestFailingPage, test_failing_page, TEST, FAILING_PAGE, DrtListPage)

struct _TestFailingPage {
    DrtListPage parent_instance;
    guint loads;
};

G_DEFINE_FINAL_TYPE(TestFailingPage, test_failing_page, DRT_TYPE_LIST_PAGE)

static gboolean fail_to_read(gpointer job, DrtSession *session, GError **error)
{
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, "Unreadable");
    return FALSE;
}

static void load_in_vain(DrtListPage *page, const DrtStream *stream, DrtFrameRange range)
{
    static const DrtJobType type = {fail_to_read, NULL, g_free};
    TEST_FAILING_PAGE(page)->loads++;
    drt_pane_submit(page, &type, NULL);
}

static void test_failing_page_class_init(TestFailingPageClass *klass)
{
    static const DrtTableColumn column = {"Name", 100};
    static const DrtTableSource source = {&column, 1};
    DRT_LIST_PAGE_CLASS(klass)->source = &source;
    DRT_LIST_PAGE_CLASS(klass)->load = load_in_vain;
}

static void test_failing_page_init(TestFailingPage *self)
{
}

static void test_list_loads_again(void)
{
    open_window();
    launch_built(FAKE_AGENT, "stream endless");
    drt_test_wait_until(get_frame() != DRT_NO_FRAME);
    TestFailingPage *page = g_object_new(TEST_TYPE_FAILING_PAGE, NULL);
    gtk_box_append(find_in(find("DrtSummaryPane"), "GtkBox"), GTK_WIDGET(page));
    drt_pane_set_document(page, get_document());
    drt_test_wait_until(page->loads > 1);
    drt_recorder_quit_program(drt_document_get_recorder(get_document()));
    find("again_button");
    close_window();
}

static void test_no_display(void)
{
    g_autoptr(DrtTestRun) run =
        drt_test_run_drawtime(DRT_STRV("a.drawtime"), DRT_STRV("DISPLAY", "WAYLAND_DISPLAY"));
    drt_test_assert_status(run, 2);
    drt_test_assert_contains(run->err, "display");
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/failures/unwritable-library", test_unwritable_library);
    g_test_add_func("/failures/bad-launches", test_bad_launches);
    g_test_add_func("/failures/no-vulkan", test_waiting_then_no_vulkan);
    g_test_add_func("/failures/long-output", test_long_output_shows_its_end);
    g_test_add_func("/failures/crash-before-work", test_crash_before_work);
    g_test_add_func("/failures/crash-keeps-frames", test_crash_keeps_frames);
    g_test_add_func("/failures/bad-files", test_bad_files);
    g_test_add_func("/failures/list-loads-again", test_list_loads_again);
    g_test_add_func("/failures/no-display", test_no_display);
    return g_test_run();
}
