/* The window without a pointer or a screen: names, the way round with Tab, and keys that select. */
#include "tests/engine/analysis/runs.h"
#include "tests/ui/driver.h"
#include "ui/compare/sides-editor.h"
#include "ui/pages.h"
#include "ui/tab-order.h"
#include "widgets/frame-strip.h"

#define MAX_TAB_STOPS 150

static gboolean has_words(GtkWidget *widget)
{
    GtkAccessible *accessible = GTK_ACCESSIBLE(widget);
    if (gtk_test_accessible_has_relation(accessible, GTK_ACCESSIBLE_RELATION_LABELLED_BY))
        return TRUE;
    if (!gtk_test_accessible_has_property(accessible, GTK_ACCESSIBLE_PROPERTY_LABEL))
        return FALSE;
    g_autofree char *other =
        gtk_test_accessible_check_property(accessible, GTK_ACCESSIBLE_PROPERTY_LABEL, "");
    return other != NULL;
}

static gboolean holds_label(GtkWidget *widget)
{
    gboolean found = GTK_IS_LABEL(widget) && gtk_widget_get_visible(widget) &&
                     *gtk_label_get_text(GTK_LABEL(widget));
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !found;
         child = gtk_widget_get_next_sibling(child))
        found = holds_label(child);
    return found;
}

/* What GTK puts inside its own widgets is GTK's to name. */
static void check_names(GtkWidget *widget, const char *owner)
{
    if (!gtk_widget_get_mapped(widget) || GTK_IS_WINDOW_CONTROLS(widget) ||
        ADW_IS_TAB_BAR(widget) || ADW_IS_ENTRY_ROW(widget))
        return;
    const gboolean is_button =
        GTK_IS_BUTTON(widget) || GTK_IS_MENU_BUTTON(widget) || GTK_IS_CHECK_BUTTON(widget);
    if (is_button || DRT_IS_PAINTED_WIDGET(widget) || GTK_IS_EDITABLE(widget) ||
        GTK_IS_DROP_DOWN(widget) || GTK_IS_SWITCH(widget) || GTK_IS_TEXT_VIEW(widget)) {
        const gboolean is_mute = gtk_accessible_get_accessible_role(GTK_ACCESSIBLE(widget)) ==
                                 GTK_ACCESSIBLE_ROLE_PRESENTATION;
        if (!is_mute && !has_words(widget) && !(is_button && holds_label(widget))) {
            g_test_message("No name: %s %s in %s (%s)", G_OBJECT_TYPE_NAME(widget),
                           gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget)), owner,
                           gtk_widget_get_tooltip_text(widget));
            g_test_fail();
        }
        return;
    }
    if (g_str_has_prefix(G_OBJECT_TYPE_NAME(widget), "Drt"))
        owner = G_OBJECT_TYPE_NAME(widget);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        check_names(child, owner);
}

static void check_named(gpointer accessible, GtkWidget *focus)
{
    if (gtk_test_accessible_has_property(accessible, GTK_ACCESSIBLE_PROPERTY_LABEL))
        return;
    g_test_message("The class %s is spoken at a %s", G_OBJECT_TYPE_NAME(accessible),
                   G_OBJECT_TYPE_NAME(focus));
    g_test_fail();
}

/* Where Orca 43 would speak the name of a class: a button's image, and what holds the focus. */
static void check_speech(GtkWidget *focus)
{
    if (GTK_IS_BUTTON(focus) && gtk_button_get_icon_name(GTK_BUTTON(focus)))
        g_assert_false(gtk_test_accessible_has_relation(GTK_ACCESSIBLE(focus),
                                                        GTK_ACCESSIBLE_RELATION_LABELLED_BY));
    if (focus && gtk_widget_get_ancestor(focus, ADW_TYPE_TAB_BAR))
        g_assert_true(has_words(focus));
    for (GtkWidget *widget = focus; widget; widget = gtk_widget_get_parent(widget)) {
        GtkWidget *parent = gtk_widget_get_parent(widget);
        if (GTK_IS_STACK(parent))
            check_named(gtk_stack_get_page(GTK_STACK(parent), widget), focus);
        if (GTK_IS_LIST_BOX(widget) || g_str_equal(G_OBJECT_TYPE_NAME(widget), "AdwGizmo"))
            check_named(widget, focus);
    }
}

/* Tab must come round to where it began, in either direction. */
static void check_tab_order(GtkWindow *window, GtkDirectionType direction)
{
    g_autoptr(GString) way = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    gtk_window_set_focus(window, NULL);
    gpointer first = NULL;
    for (int stops = 0; stops < MAX_TAB_STOPS; stops++) {
        g_signal_emit_by_name(window, "move-focus", direction);
        GtkWidget *focus = gtk_window_get_focus(window);
        if (focus && focus == first)
            return;
        first = first ? first : focus;
        check_speech(focus);
        g_string_append_printf(way, " %s", focus ? G_OBJECT_TYPE_NAME(focus) : "nothing");
        if (focus && !g_hash_table_add(seen, focus))
            break;
    }
    g_test_message("Tab is caught:%s", way->str);
    g_test_fail();
}

static void check_window(gpointer window, const char *what)
{
    g_test_message("Checking %s", what);
    wait_for_redraw(window);
    check_names(window, what);
    check_tab_order(window, GTK_DIR_TAB_FORWARD);
    check_tab_order(window, GTK_DIR_TAB_BACKWARD);
}

static void test_every_page(void)
{
    const char *const dialogs[][2] = {
        {"win.preferences", "DrtPreferencesDialog"},
        {"session.edit", "DrtAboutSession"},
        {"session.save-copy", "DrtCopyDialog"},
        {"session.export", "DrtExportDialog"},
    };
    g_autofree char *path = record_workload("resources");
    open_window();
    check_window(get_window(), "the start page");
    open_session(path);
    for (const DrtPage *const *page = drt_pages; *page; page++) {
        if (!drt_page_applies(*page, get_document()))
            continue;
        show_page((*page)->name);
        settle();
        check_window(get_window(), (*page)->name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(dialogs); i++) {
        g_assert_true(gtk_widget_activate_action(find("DrtMainMenu"), dialogs[i][0], NULL));
        GtkWindow *dialog = wait_for_dialog(dialogs[i][1]);
        check_window(dialog, dialogs[i][1]);
        gtk_window_close(dialog);
    }
    gtk_widget_activate_action(find("DrtMainMenu"), "session.compare", NULL);
    g_autofree char *baseline = write_run(&(RunRecipe){0});
    drt_sides_editor_add(find("DrtSidesEditor"),
                         &(DrtRunChoice){.path = baseline, .count = UINT32_MAX});
    g_signal_emit_by_name(find("DrtSidesEditor"), "changed");
    g_signal_emit_by_name(find("cancel_button"), "clicked");
    wait_for_text("DrtComparisonPage", "Comparison Cancelled");
    g_signal_emit_by_name(find("DrtSidesEditor"), "changed");
    find("DrtChangesView");
    check_window(get_window(), "the comparison");
    close_window();
}

static GtkPaned *find_divider(void)
{
    return find_in(find("DrtFramesPane"), "GtkPaned");
}

static void test_keys_and_state(void)
{
    g_autofree char *path = write_run(&(RunRecipe){0});
    open_window();
    open_session(path);
    const DrtSelection *selection = drt_document_get_selection(get_document());
    press("Home");
    drt_test_wait_until(get_frame() == 0);
    press("Right");
    drt_test_wait_until(get_frame() == 1);
    settle();
    gtk_test_accessible_assert_property(find("DrtFrameStrip"), GTK_ACCESSIBLE_PROPERTY_VALUE_NOW,
                                        1.0);
    press("j");
    drt_test_wait_until(drt_document_get_node(get_document()));
    const uint32_t above = selection->node;
    press("j");
    drt_test_wait_until(selection->node != above);
    press("ctrl+Right");
    drt_test_wait_until(selection->range.count == 2);
    press("ctrl+shift+Right");
    drt_test_wait_until(selection->range.count == 4);

    gtk_paned_set_position(find_divider(), 850);
    close_window();
    open_window();
    open_session(path);
    g_assert_cmpint(gtk_paned_get_position(find_divider()), ==, 850);
    close_window();
}

static GtkWidget *get_focus(void)
{
    return gtk_window_get_focus(GTK_WINDOW(get_window()));
}

static GtkOrdering get_order(void)
{
    GtkSorter *sorter = gtk_column_view_get_sorter(find("table"));
    return gtk_sorter_compare(sorter, sorter, get_window());
}

static void test_table_by_keys(void)
{
    g_autofree char *path = write_run(&(RunRecipe){0});
    open_window();
    open_session(path);
    settle();
    GtkWidget *row = drt_find_row(find_text(find("table"), "100.0"));
    g_assert_true(gtk_widget_grab_focus(row));
    g_autofree char *name =
        gtk_test_accessible_check_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_LABEL, "");
    g_assert_nonnull(strstr(name, ", Share 100.0"));

    /* A second time reverses the order. */
    for (int i = 0; i < 2; i++) {
        const GtkOrdering before = get_order();
        press("shift+F10");
        drt_test_wait_until(get_focus() && find_text(get_focus(), "Name") &&
                            gtk_widget_get_ancestor(get_focus(), GTK_TYPE_POPOVER));
        gtk_widget_activate(get_focus());
        drt_test_wait_until(get_order() != before);
        settle();
        g_assert_true(gtk_widget_is_ancestor(get_focus(), find("table")));
    }
    close_window();
}

/* The launch waits for a helper, and the window does not. */
static void test_trial_of_traces(void)
{
    g_autofree char *workload = drt_test_dup_built_path("tests/workloads/workload");
    open_window();
    gtk_switch_set_active(find_hidden("traces"), TRUE);
    launch(workload, "resources");
    g_assert_null(get_document());
    drt_test_wait_until(get_document() && get_status()->state == DRT_RECORDER_FINISHED);
    g_assert_true(drt_document_get_recipe(get_document())->launch->thread_traces);
    g_assert_true(get_status()->has_work);
    close_window();
}

int main(int argc, char **argv)
{
    g_setenv("GTK_A11Y", "test", TRUE);
    driver_init(&argc, &argv);
    g_test_add_func("/access/keys-and-state", test_keys_and_state);
    g_test_add_func("/access/every-page", test_every_page);
    g_test_add_func("/access/table-by-keys", test_table_by_keys);
    g_test_add_func("/access/trial-of-traces", test_trial_of_traces);
    return g_test_run();
}
