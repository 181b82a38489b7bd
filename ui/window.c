#include "config.h"

#include "ui/window.h"

#include "ui/chooser.h"
#include "ui/doctor-dialog.h"
#include "ui/parts.h"
#include "ui/preferences-dialog.h"
#include "ui/preferences.h"
#include "ui/sort-menu.h"
#include "ui/tab-order.h"

#include <glib/gi18n.h>

struct _DrtWindow {
    AdwApplicationWindow parent_instance;
    AdwBin *header;
    AdwToastOverlay *toasts;
    AdwTabView *tabs;
    gboolean asks; /* while it closes */
};

G_DEFINE_FINAL_TYPE(DrtWindow, drt_window, ADW_TYPE_APPLICATION_WINDOW)

DrtWindow *drt_window_of(gpointer widget)
{
    GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(widget));
    while (!DRT_IS_WINDOW(window))
        window = gtk_window_get_transient_for(window);
    return DRT_WINDOW(window);
}

DrtWindow *drt_window_find_latest(GtkApplication *application)
{
    GList *link = gtk_application_get_windows(application);
    while (link && !DRT_IS_WINDOW(link->data))
        link = link->next;
    return link ? link->data : NULL;
}

static DrtTab *get_nth_tab(DrtWindow *self, int position)
{
    return DRT_TAB(adw_tab_page_get_child(adw_tab_view_get_nth_page(self->tabs, position)));
}

DrtTab *drt_window_get_tab(DrtWindow *self)
{
    AdwTabPage *page = adw_tab_view_get_selected_page(self->tabs);
    return page ? DRT_TAB(adw_tab_page_get_child(page)) : NULL;
}

GPtrArray *drt_window_list_tabs(GtkApplication *application)
{
    GPtrArray *tabs = g_ptr_array_new();
    for (GList *link = gtk_application_get_windows(application); link; link = link->next) {
        DrtWindow *window = DRT_IS_WINDOW(link->data) ? link->data : NULL;
        for (int i = 0; window && i < adw_tab_view_get_n_pages(window->tabs); i++)
            g_ptr_array_add(tabs, get_nth_tab(window, i));
    }
    return tabs;
}

AdwToast *drt_toast_new(const char *text)
{
    AdwToast *toast = adw_toast_new("");
    adw_toast_set_custom_title(toast, g_object_new(GTK_TYPE_LABEL, "label", text, "wrap", TRUE,
                                                   "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0,
                                                   "max-width-chars", 70, NULL));
    return toast;
}

void drt_window_add_toast(gpointer widget, AdwToast *toast)
{
    adw_toast_overlay_add_toast(drt_window_of(widget)->toasts, toast);
}

static void show_selected(DrtWindow *self)
{
    DrtTab *tab = drt_window_get_tab(self);
    GtkWidget *header = tab ? drt_tab_get_header(tab) : NULL;
    if (header != adw_bin_get_child(self->header))
        adw_bin_set_child(self->header, header);
    const char *title =
        tab ? adw_tab_page_get_title(adw_tab_view_get_selected_page(self->tabs)) : "";
    if (g_strcmp0(title, gtk_window_get_title(GTK_WINDOW(self))) != 0)
        gtk_window_set_title(GTK_WINDOW(self), title);
}

static void on_tab_changed(DrtWindow *self, DrtTab *tab)
{
    AdwTabPage *page = adw_tab_view_get_page(self->tabs, GTK_WIDGET(tab));
    DrtDocument *document = drt_tab_get_document(tab);
    g_autofree char *title = drt_tab_dup_title(tab);
    g_autofree char *file =
        document ? g_filename_display_name(drt_document_get_path(document)) : NULL;
    g_autofree char *tooltip = g_markup_escape_text(file ?: "", -1);
    gboolean is_recording = document && drt_document_is_recording(document);
    g_autoptr(GIcon) icon = is_recording ? g_themed_icon_new("media-record-symbolic") : NULL;
    adw_tab_page_set_title(page, title);
    adw_tab_page_set_tooltip(page, tooltip);
    if (!g_icon_equal(icon, adw_tab_page_get_icon(page)))
        adw_tab_page_set_icon(page, icon);
    show_selected(self);
}

static void on_page_attached(DrtWindow *self, AdwTabPage *page)
{
    GtkWidget *tab = adw_tab_page_get_child(page);
    g_signal_connect_object(tab, "changed", G_CALLBACK(on_tab_changed), self, G_CONNECT_SWAPPED);
    on_tab_changed(self, DRT_TAB(tab));
}

static void on_page_detached(DrtWindow *self, AdwTabPage *page)
{
    g_signal_handlers_disconnect_by_data(adw_tab_page_get_child(page), self);
}

static void on_tab_left_to_close(DrtTab *tab, gboolean has_left)
{
    AdwTabView *tabs = drt_window_of(tab)->tabs;
    if (has_left && adw_tab_view_get_n_pages(tabs) == 1)
        gtk_window_destroy(GTK_WINDOW(drt_window_of(tab)));
    else
        adw_tab_view_close_page_finish(tabs, adw_tab_view_get_page(tabs, GTK_WIDGET(tab)),
                                       has_left);
}

static gboolean on_close_page(DrtWindow *self, AdwTabPage *page)
{
    drt_tab_leave(DRT_TAB(adw_tab_page_get_child(page)), TRUE, on_tab_left_to_close);
    return GDK_EVENT_STOP;
}

static AdwTabView *on_create_window(DrtWindow *self)
{
    DrtWindow *window = g_object_new(DRT_TYPE_WINDOW, "application",
                                     gtk_window_get_application(GTK_WINDOW(self)), NULL);
    gtk_window_present(GTK_WINDOW(window));
    return window->tabs;
}

/* One busy tab after another, and then the window. */
static void go_on_closing(DrtTab *tab, gboolean has_left)
{
    DrtWindow *self = drt_window_of(tab);
    for (int i = 0; has_left && i < adw_tab_view_get_n_pages(self->tabs); i++) {
        if (drt_tab_is_busy(get_nth_tab(self, i))) {
            drt_window_show_tab(self, get_nth_tab(self, i));
            drt_tab_leave(get_nth_tab(self, i), self->asks, go_on_closing);
            return;
        }
    }
    if (has_left)
        gtk_window_destroy(GTK_WINDOW(self));
}

static void begin_closing(DrtWindow *self, gboolean asks)
{
    self->asks = asks;
    if (drt_window_get_tab(self))
        drt_tab_leave(drt_window_get_tab(self), asks, go_on_closing);
    else
        gtk_window_destroy(GTK_WINDOW(self));
}

void drt_window_finish_and_close(DrtWindow *self)
{
    begin_closing(self, FALSE);
}

DrtTab *drt_window_add_tab(DrtWindow *self, const char *path)
{
    DrtTab *tab = drt_tab_new(path);
    adw_tab_view_append(self->tabs, GTK_WIDGET(tab));
    return tab;
}

void drt_window_show_tab(DrtWindow *self, DrtTab *tab)
{
    adw_tab_view_set_selected_page(self->tabs, adw_tab_view_get_page(self->tabs, GTK_WIDGET(tab)));
}

static DrtTab *find_tab(DrtWindow *self, const char *path)
{
    for (int i = 0; i < adw_tab_view_get_n_pages(self->tabs); i++) {
        DrtDocument *document = drt_tab_get_document(get_nth_tab(self, i));
        if (document && g_str_equal(drt_document_get_path(document), path))
            return get_nth_tab(self, i);
    }
    return NULL;
}

void drt_window_open(DrtWindow *self, const char *path)
{
    DrtTab *tab = find_tab(self, path);
    if (!tab && drt_window_get_tab(self) && drt_tab_shows_start(drt_window_get_tab(self)))
        tab = drt_window_get_tab(self);
    /* A file that is open may have been mended or replaced since. */
    if (!tab)
        tab = drt_window_add_tab(self, path);
    else if (!drt_tab_get_document(tab) || !drt_document_get_recorder(drt_tab_get_document(tab)))
        drt_tab_open(tab, path);
    drt_window_show_tab(self, tab);
}

void drt_window_open_behind(DrtWindow *self, const char *path)
{
    if (!find_tab(self, path))
        drt_window_add_tab(self, path);
}

static void on_preferences(GtkWidget *widget, const char *name, GVariant *parameter)
{
    drt_dialog_present(DRT_TYPE_PREFERENCES_DIALOG, widget);
}

static void on_doctor(GtkWidget *widget, const char *name, GVariant *parameter)
{
    drt_doctor_dialog_present(widget, drt_tab_get_machine(drt_window_get_tab(DRT_WINDOW(widget))));
}

static gboolean on_drop(DrtWindow *self, const GValue *value)
{
    for (const GSList *link = g_value_get_boxed(value); link; link = link->next) {
        g_autofree char *path = g_file_get_path(link->data) ?: g_file_get_uri(link->data);
        drt_window_open(self, path);
    }
    return TRUE;
}

static void on_new_tab(GtkWidget *widget, const char *name, GVariant *parameter)
{
    DrtTab *tab = drt_window_add_tab(DRT_WINDOW(widget), NULL);
    drt_window_show_tab(DRT_WINDOW(widget), tab);
    drt_tab_take_focus(tab);
}

static void on_close_tab(GtkWidget *widget, const char *name, GVariant *parameter)
{
    AdwTabView *tabs = DRT_WINDOW(widget)->tabs;
    if (adw_tab_view_get_n_pages(tabs) > 1)
        adw_tab_view_close_page(tabs, adw_tab_view_get_selected_page(tabs));
    else
        begin_closing(DRT_WINDOW(widget), TRUE);
}

static void on_record_again(GtkWidget *widget, const char *name, GVariant *parameter)
{
    if (drt_window_get_tab(DRT_WINDOW(widget)))
        drt_tab_record_again(drt_window_get_tab(DRT_WINDOW(widget)));
}

static void on_open(GtkWidget *widget, const char *name, GVariant *parameter)
{
    GtkNativeDialog *chooser =
        drt_chooser_new_in_library(widget, _("Open a Session"), (DrtChosen)drt_window_open);
    const char *const filters[][7] = {
        {_("Sessions and Logs"), ("*" DRT_SESSION_SUFFIX), "*.[cC][sS][vV]", "*.json", "*.rgp",
         "*.sqtt"},
        {_("All Files"), "*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
        gtk_file_filter_set_name(filter, filters[i][0]);
        for (const char *const *pattern = filters[i] + 1; *pattern; pattern++)
            gtk_file_filter_add_pattern(filter, *pattern);
        gtk_file_chooser_add_filter(GTK_FILE_CHOOSER(chooser), filter);
    }
    gtk_native_dialog_show(chooser);
}

static void on_open_path(GtkWidget *widget, const char *name, GVariant *path)
{
    drt_window_open(DRT_WINDOW(widget), g_variant_get_bytestring(path));
}

static void on_tab_left_to_start(DrtTab *tab, gboolean has_left)
{
    if (has_left)
        drt_tab_show_start(tab);
}

static void on_back(GtkWidget *widget, const char *name, GVariant *parameter)
{
    DrtTab *tab = drt_window_get_tab(DRT_WINDOW(widget));
    if (tab && !drt_tab_shows_start(tab))
        drt_tab_leave(tab, TRUE, on_tab_left_to_start);
}

/* Keys go to the session page wherever the focus is, even if nothing has it. */
static gboolean on_key_pressed(DrtWindow *self, guint keyval, guint keycode,
                               GdkModifierType modifiers)
{
    DrtTab *tab = drt_window_get_tab(self);
    return tab && drt_tab_handle_key(tab, keyval, modifiers);
}

static gboolean drt_window_close_request(GtkWindow *window)
{
    begin_closing(DRT_WINDOW(window), TRUE);
    return TRUE;
}

DrtWindow *drt_window_new(GtkApplication *application, const char *path)
{
    DrtWindow *self = g_object_new(DRT_TYPE_WINDOW, "application", application, NULL);
    drt_tab_take_focus(drt_window_add_tab(self, path));
    return self;
}

/* Any earlier, and the construction would reset "maximized". */
static void drt_window_constructed(GObject *self)
{
    G_OBJECT_CLASS(drt_window_parent_class)->constructed(self);
    int width;
    int height;
    gboolean maximized;
    g_settings_get(drt_preferences_get(), "window-state", "(iib)", &width, &height, &maximized);
    /* Without a window manager, nothing else keeps the window on a small screen. */
    g_autoptr(GdkMonitor) monitor =
        g_list_model_get_item(gdk_display_get_monitors(gdk_display_get_default()), 0);
    GdkRectangle screen = {0, 0, width, height};
    if (monitor)
        gdk_monitor_get_geometry(monitor, &screen);
    g_object_set(self, "default-width", CLAMP(width, 0, screen.width), "default-height",
                 CLAMP(height, 0, screen.height), "maximized", maximized, NULL);
}

static void drt_window_unrealize(GtkWidget *widget)
{
    int width;
    int height;
    gtk_window_get_default_size(GTK_WINDOW(widget), &width, &height);
    g_settings_set(drt_preferences_get(), "window-state", "(iib)", width, height,
                   gtk_window_is_maximized(GTK_WINDOW(widget)));
    /* Something may keep the tabs for a while, but their recordings must be whole by the exit. */
    DrtWindow *self = DRT_WINDOW(widget);
    g_signal_handlers_disconnect_by_data(self->tabs, self);
    for (int i = 0; i < adw_tab_view_get_n_pages(self->tabs); i++) {
        g_signal_handlers_disconnect_by_data(get_nth_tab(self, i), self);
        if (drt_tab_get_document(get_nth_tab(self, i)))
            drt_document_close(drt_tab_get_document(get_nth_tab(self, i)));
    }
    GTK_WIDGET_CLASS(drt_window_parent_class)->unrealize(widget);
}

static void drt_window_class_init(DrtWindowClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->constructed = drt_window_constructed;
    GTK_WINDOW_CLASS(klass)->close_request = drt_window_close_request;
    widget_class->unrealize = drt_window_unrealize;

    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/window.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtWindow, header);
    gtk_widget_class_bind_template_child(widget_class, DrtWindow, toasts);
    gtk_widget_class_bind_template_child(widget_class, DrtWindow, tabs);
    gtk_widget_class_bind_template_callback(widget_class, show_selected);
    gtk_widget_class_bind_template_callback(widget_class, on_page_attached);
    gtk_widget_class_bind_template_callback(widget_class, on_page_detached);
    gtk_widget_class_bind_template_callback(widget_class, on_close_page);
    gtk_widget_class_bind_template_callback(widget_class, on_create_window);
    gtk_widget_class_bind_template_callback(widget_class, on_key_pressed);

    gtk_widget_class_install_action(widget_class, "win.preferences", NULL, on_preferences);
    gtk_widget_class_install_action(widget_class, "win.doctor", NULL, on_doctor);
    gtk_widget_class_install_action(widget_class, "win.new-tab", NULL, on_new_tab);
    gtk_widget_class_install_action(widget_class, "win.close-tab", NULL, on_close_tab);
    gtk_widget_class_install_action(widget_class, "win.record-again", NULL, on_record_again);
    gtk_widget_class_install_action(widget_class, "win.open", NULL, on_open);
    gtk_widget_class_install_action(widget_class, "win.open-path", "ay", on_open_path);
    gtk_widget_class_install_action(widget_class, "win.back", NULL, on_back);
}

static void drt_window_init(DrtWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    drt_window_tab_past_lists(self);
    drt_window_offer_sort_menu(self);
    GtkDropTarget *drop = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop));
}
