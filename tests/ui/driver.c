#include "tests/ui/driver.h"

#include "ui/application.h"
#include "ui/pages.h"
#include "ui/text-cell.h"

typedef gboolean (*Matcher)(GtkWidget *widget, const char *text);

static GtkApplication *application;
static DrtWindow *window;

void driver_init(int *argc, char ***argv)
{
    /* The start page lists the running programs. */
    drt_test_start_display();
    try_own_namespaces();
    g_autofree char *library = drt_test_make_folder();
    g_setenv("XDG_DATA_HOME", library, TRUE);
    desktop_init(argc, argv);
    application = drt_application_new(false);
    g_assert_true(g_application_register(G_APPLICATION(application), NULL, NULL));
}

DrtWindow *open_window(void)
{
    g_assert_null(window);
    g_set_weak_pointer(&window, drt_window_new(application, NULL));
    gtk_window_set_default_size(GTK_WINDOW(window), 1280, 820);
    gtk_window_present(GTK_WINDOW(window));
    wait_for_redraw(window);
    return window;
}

void close_window(void)
{
    gtk_window_close(GTK_WINDOW(window));
    drt_test_wait_until(!window);
}

DrtWindow *get_window(void)
{
    return window;
}

DrtDocument *get_document(void)
{
    return drt_window_get_tab(window) ? drt_tab_get_document(drt_window_get_tab(window)) : NULL;
}

const DrtRecorderStatus *get_status(void)
{
    return drt_recorder_get_status(drt_document_get_recorder(get_document()));
}

uint32_t get_frame(void)
{
    const DrtFrame *frame =
        get_document() ? drt_selection_get_frame(drt_document_get_selection(get_document())) : NULL;
    return frame ? frame->number : DRT_NO_FRAME;
}

static GtkWidget *search(GtkWidget *widget, Matcher matches, const char *text)
{
    if (!gtk_widget_get_mapped(widget))
        return NULL;
    GtkWidget *found = matches(widget, text) ? widget : NULL;
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !found;
         child = gtk_widget_get_next_sibling(child))
        found = search(child, matches, text);
    return found;
}

static gboolean has_name(GtkWidget *widget, const char *name)
{
    return g_str_equal(G_OBJECT_TYPE_NAME(widget), name) ||
           g_strcmp0(gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget)), name) == 0;
}

static gboolean holds_text(GtkWidget *widget, const char *part)
{
    g_autofree char *text = NULL;
    if (GTK_IS_LABEL(widget))
        text = g_strdup(gtk_label_get_text(GTK_LABEL(widget)));
    else if (DRT_IS_TEXT_CELL(widget))
        text = g_strdup(drt_text_cell_get_text(DRT_TEXT_CELL(widget)));
    else if (GTK_IS_INSCRIPTION(widget))
        g_object_get(widget, "text", &text, NULL);
    else if (GTK_IS_TEXT_VIEW(widget))
        g_object_get(gtk_text_view_get_buffer(GTK_TEXT_VIEW(widget)), "text", &text, NULL);
    return text && strstr(text, part);
}

static gboolean is_fact(GtkWidget *widget, const char *name)
{
    return GTK_IS_LABEL(widget) && g_str_equal(gtk_label_get_text(GTK_LABEL(widget)), name) &&
           GTK_IS_LABEL(gtk_widget_get_next_sibling(widget));
}

gpointer find_in(gpointer parent, const char *name)
{
    for (gint64 since_us = g_get_monotonic_time(); !search(parent, has_name, name);)
        drt_test_wait_step(since_us, name);
    return search(parent, has_name, name);
}

gpointer find(const char *name)
{
    return find_in(window, name);
}

static GtkWidget *search_all(GtkWidget *widget, const char *id)
{
    GtkWidget *found = has_name(widget, id) ? widget : NULL;
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !found;
         child = gtk_widget_get_next_sibling(child))
        found = search_all(child, id);
    return found;
}

gpointer find_hidden(const char *id)
{
    GtkWidget *found = search_all(GTK_WIDGET(window), id);
    g_assert_nonnull(found);
    return found;
}

GtkWidget *find_text(gpointer parent, const char *text)
{
    return search(parent, holds_text, text);
}

const char *get_fact(const char *name)
{
    GtkWidget *label = search(find("DrtDetailsPane"), is_fact, name);
    return label ? gtk_label_get_text(GTK_LABEL(gtk_widget_get_next_sibling(label))) : NULL;
}

gboolean cuts_no_column(GtkColumnView *view)
{
    GListModel *columns = gtk_column_view_get_columns(view);
    int left_px = gtk_widget_get_width(GTK_WIDGET(view));
    for (guint i = 0; i < g_list_model_get_n_items(columns) && left_px > 0; i++) {
        g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, i);
        if (gtk_column_view_column_get_visible(column))
            left_px -= gtk_column_view_column_get_fixed_width(column);
    }
    return left_px >= 0;
}

static void on_pasted(GObject *clipboard, GAsyncResult *result, gpointer text)
{
    *(char **)text = gdk_clipboard_read_text_finish(GDK_CLIPBOARD(clipboard), result, NULL);
}

char *paste(void)
{
    char *text = NULL;
    gdk_clipboard_read_text_async(gtk_widget_get_clipboard(GTK_WIDGET(window)), NULL, on_pasted,
                                  (gpointer)&text);
    drt_test_wait_until(text);
    return text;
}

void settle(void)
{
    DrtWorker *worker = drt_document_get_worker(get_document());
    do {
        drt_test_wait_until(!drt_worker_is_busy(worker));
        wait_for_redraw(window);
    } while (drt_worker_is_busy(worker));
}

void press(const char *keys)
{
    /* Weston's kiosk shell does not hand the keyboard back when a dialog closes. */
    if (g_getenv("DRT_TEST_WAYLAND") && !gtk_window_is_active(GTK_WINDOW(window)))
        input_at(window, 3, 3, "click 1");
    /* Keys go to the window under the pointer; this corner has nothing that reacts to it. */
    input_at(window, 3, 3, "key %s", keys);
}

void launch(const char *program, const char *arguments)
{
    gtk_editable_set_text(find("program"), program);
    gtk_editable_set_text(find("arguments"), arguments);
    g_signal_emit_by_name(find("record_button"), "clicked");
}

void launch_built(const char *relative_path, const char *arguments)
{
    g_autofree char *path = drt_test_dup_built_path(relative_path);
    launch(path, arguments);
    g_assert_nonnull(get_document());
}

char *record_workload(const char *scene)
{
    g_autofree char *workload = drt_test_dup_built_path("tests/workloads/workload");
    char *path = drt_test_dup_temp_path("scene" DRT_SESSION_SUFFIX);
    g_autoptr(DrtTestRun) run = drt_test_run_drawtime(
        DRT_STRV("record", "--force", "-o", path, "--mode", "drawcall", "--", workload, scene),
        NULL);
    drt_test_assert_status(run, 0);
    return path;
}

void show_page(const char *name)
{
    g_assert_nonnull(drt_page_find(name));
    g_assert_true(
        gtk_widget_activate_action(find("DrtSessionPage"), "session.show-page", "s", name));
}

void open_session(const char *path)
{
    drt_window_open(window, path);
    show_page("frames");
    drt_test_wait_until(drt_document_get_selection(get_document())->tree);
    settle();
}

static GtkWindow *find_dialog(const char *type_name)
{
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    for (GList *link = windows; link; link = link->next) {
        if (has_name(link->data, type_name) && gtk_widget_get_mapped(link->data))
            return link->data;
    }
    return NULL;
}

gpointer wait_for_dialog(const char *type_name)
{
    drt_test_wait_until(find_dialog(type_name));
    return find_dialog(type_name);
}

void answer(const char *response)
{
    g_autoptr(AdwMessageDialog) question = g_object_ref(wait_for_dialog("AdwMessageDialog"));
    adw_message_dialog_response(question, response);
    gtk_window_destroy(GTK_WINDOW(question));
}
