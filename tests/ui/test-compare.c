/* The comparison's tab: from a session's menu, and on to both timelines. */
#include "engine/session/annotations.h"
#include "tests/engine/analysis/runs.h"
#include "tests/support/support.h"
#include "tests/ui/driver.h"
#include "ui/compare/sides-editor.h"

static void visit(DrtTab *tab, const char *action, const char *path)
{
    drt_window_show_tab(get_window(), tab);
    gtk_widget_activate_action(find("DrtChangesView"), action, NULL);
    g_assert_cmpstr(drt_document_get_path(get_document()), ==, path);
    drt_test_wait_until(drt_document_get_node(get_document()));
    g_assert_cmpint(drt_document_get_node(get_document())->event.kind, ==, DRT_KIND_PASS);
    g_assert_cmpuint(drt_document_get_node(get_document())->pass, ==, 4);
    find("DrtTimelinePane");
}

static void test_from_session_to_timelines(void)
{
    g_autofree char *baseline = write_run(&(RunRecipe){.device = "<b>Old"});
    g_autofree char *candidate = write_run(&(RunRecipe){.slowed[3] = 0.75});
    g_assert_true(drt_session_annotate(baseline, &(DrtAnnotations){"Before the fix"}, NULL));
    open_window();
    open_session(candidate);
    gtk_widget_activate_action(find("DrtMainMenu"), "session.compare", NULL);
    DrtTab *tab = drt_window_get_tab(get_window());
    wait_for_text("DrtComparisonPage", "Choose What to Compare");

    drt_sides_editor_add(find("DrtSidesEditor"),
                         &(DrtRunChoice){.path = baseline, .count = UINT32_MAX});
    g_signal_emit_by_name(find("DrtSidesEditor"), "changed");
    wait_for_text("DrtComparisonPage", "Slower: frames take 10.0 % longer");
    wait_for_text("DrtComparisonPage", "GPU: <b>Old → Device");
    wait_for_text("AdwWindowTitle", "Before the fix → ");
    wait_for_text("DrtSidesEditor", "Before the fix");
    wait_for_text("DrtChangesView", "Shader D");
    visit(tab, "changes.baseline", baseline);
    visit(tab, "changes.candidate", candidate);

    drt_window_show_tab(get_window(), tab);
    g_signal_emit_by_name(find("swap_button"), "clicked");
    wait_for_text("DrtComparisonPage", "Faster");
    gtk_widget_activate_action(GTK_WIDGET(get_window()), "win.back", NULL);
    drt_test_wait_until(drt_tab_shows_start(tab));
    close_window();
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    g_test_add_func("/compare/from-session-to-timelines", test_from_session_to_timelines);
    return g_test_run();
}
