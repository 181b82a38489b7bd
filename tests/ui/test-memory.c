/* The Memory, Barriers and Targets pages, on recordings of the workloads. */
#include "tests/ui/driver.h"
#include "ui/list-page.h"

static void open_scene(const char *scene, const char *page)
{
    g_autofree char *path = record_workload(scene);
    open_window();
    open_session(path);
    show_page(page);
}

static void click_label(const char *page, const char *label)
{
    wait_for_text(page, label);
    g_signal_emit_by_name(gtk_widget_get_ancestor(find_text(find(page), label), GTK_TYPE_BUTTON),
                          "clicked");
}

static void select_row(const char *page, guint row)
{
    settle();
    drt_table_view_select(drt_list_page_get_table(find(page)), row);
}

static void test_memory(void)
{
    const char *page = "DrtMemoryPage";
    open_scene("resources", "memory");
    wait_for_text(page, "Holds Atlas");
    wait_for_text(page, "Heap ");
    g_assert_null(find_text(find(page), "Vertices"));

    drt_document_select_frames(get_document(), (DrtFrameRange){4, 2}, DRT_REVEAL_NOTHING);
    click_label(page, "Changed");
    wait_for_text(page, "Lasting changes in frames 4–5: +1 allocation");
    wait_for_text(page, "Vertices");
    click_label(page, "Never Freed");
    wait_for_text(page, "Everything Was Freed");
    wait_for_text(page, "No resource was left over.");
    g_assert_cmpstr(adw_status_page_get_icon_name(find_in(find(page), "empty")), ==,
                    drt_memory_page.icon);

    click_label(page, "Short-Lived");
    wait_for_text(page, "Scratch");
    select_row(page, 0);
    click_label(page, "Show Its Creation");
    drt_test_wait_until(get_frame() == 5 &&
                        drt_document_get_selection(get_document())->side == DRT_TREE_CPU);
    close_window();
}

static void test_passes(void)
{
    open_scene("targets", "targets");
    wait_for_text("DrtTargetsPage", "Imageless");
    select_row("DrtTargetsPage", 1);
    click_label("DrtTargetsPage", "Show the Image in Memory");
    wait_for_text("DrtMemoryPage", "COLOR_ATTACHMENT");

    show_page("targets");
    click_label("DrtTargetsPage", "Show the Longest Run");
    wait_for_text("DrtDetailsPane", "Resolve: Resolved");

    show_page("barriers");
    wait_for_text("DrtBarriersPage", "Before Dynamic");
    select_row("DrtBarriersPage", 0);
    click_label("DrtBarriersPage", "Show the Longest");
    drt_test_wait_until(drt_document_get_node(get_document()) &&
                        drt_document_get_node(get_document())->event.kind == DRT_KIND_BARRIER);
    close_window();
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/pages/memory", test_memory);
    g_test_add_func("/pages/passes", test_passes);
    return g_test_run();
}
