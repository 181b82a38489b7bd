#include "config.h"

#include "ui/window.h"

#include "engine/record/library.h"
#include "engine/record/paths.h"
#include "ui/chooser.h"
#include "ui/preferences.h"
#include "ui/session-page.h"
#include "ui/start-page.h"

#include <glib/gi18n.h>

typedef enum {
    LEAVE_NOT,
    LEAVE_TO_START,
    LEAVE_AND_CLOSE,
} Leave;

struct _DrtWindow {
    AdwApplicationWindow parent_instance;
    GtkStack *stack;
    DrtStartPage *start;
    DrtSessionPage *session; /* or NULL */
    Leave asked;             /* what the open question is about */
    Leave leaving;           /* once the recording has ended */
    guint leave_source;
};

G_DEFINE_FINAL_TYPE(DrtWindow, drt_window, ADW_TYPE_APPLICATION_WINDOW)

DrtDocument *drt_window_get_document(DrtWindow *self)
{
    return self->session ? drt_pane_get_document(self->session) : NULL;
}

static DrtRecorder *get_recorder(DrtWindow *self)
{
    return self->session ? drt_document_get_recorder(drt_window_get_document(self)) : NULL;
}

static gboolean is_recording(DrtWindow *self)
{
    return get_recorder(self) && drt_document_is_recording(drt_window_get_document(self));
}

/* A program that was told to quit needs its recorder until it has, in case it must be killed. */
static gboolean is_busy(DrtWindow *self)
{
    const DrtRecorderStatus *status =
        get_recorder(self) ? drt_recorder_get_status(get_recorder(self)) : NULL;
    return is_recording(self) || (status && status->quit && status->running);
}

static void close_session(DrtWindow *self)
{
    g_clear_handle_id(&self->leave_source, g_source_remove);
    self->leaving = LEAVE_NOT;
    if (!self->session)
        return;
    DrtDocument *document = drt_window_get_document(self);
    g_signal_handlers_disconnect_by_data(document, self);
    gtk_window_set_focus(GTK_WINDOW(self), NULL);
    drt_document_close(document);
    gtk_stack_remove(self->stack, GTK_WIDGET(g_steal_pointer(&self->session)));
}

static void show_start(DrtWindow *self)
{
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(self->start));
    close_session(self);
    gtk_window_set_title(GTK_WINDOW(self), _("Drawtime"));
}

static void on_left(gpointer data)
{
    DrtWindow *self = data;
    self->leave_source = 0;
    if (self->leaving == LEAVE_AND_CLOSE)
        gtk_window_destroy(GTK_WINDOW(self));
    else
        show_start(self);
}

static void leave_if_done(DrtWindow *self)
{
    if (self->leaving && !self->leave_source && !is_busy(self))
        self->leave_source = g_idle_add_once(on_left, self);
}

static void leave(DrtWindow *self, Leave where, gboolean quit_program)
{
    self->leaving = where;
    if (quit_program && get_recorder(self))
        drt_recorder_quit_program(get_recorder(self));
    else if (is_recording(self))
        drt_recorder_stop(get_recorder(self));
    leave_if_done(self);
}

static void on_answer(DrtWindow *self, const char *response)
{
    Leave where = self->asked;
    self->asked = LEAVE_NOT;
    if (where && !g_str_equal(response, "cancel"))
        leave(self, where, g_str_equal(response, "quit"));
}

static void ask_to_leave(DrtWindow *self, Leave where)
{
    if (!is_recording(self) || self->leaving) {
        leave(self, where, FALSE);
        return;
    }
    gboolean is_open = self->asked != LEAVE_NOT;
    self->asked = where;
    if (is_open)
        return;

    g_autofree char *name = drt_launch_dup_name(drt_recorder_get_launch(get_recorder(self)));
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), _("Stop Recording?"), NULL));
    adw_message_dialog_format_body(
        dialog, _("What has been recorded is saved. “%s” can go on running, or be quit."), name);
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "quit", _("_Quit Program"),
                                     "leave", _("_Leave Running"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "quit", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_default_response(dialog, "leave");
    adw_message_dialog_set_close_response(dialog, "cancel");
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_answer), self, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

void drt_window_finish_and_close(DrtWindow *self)
{
    leave(self, LEAVE_AND_CLOSE, FALSE);
}

static void show_document(DrtWindow *self, DrtDocument *document)
{
    g_autofree char *title = g_filename_display_basename(drt_document_get_path(document));
    close_session(self);
    self->session = drt_session_page_new(document);
    g_signal_connect_swapped(document, "changed", G_CALLBACK(leave_if_done), self);
    gtk_stack_add_child(self->stack, GTK_WIDGET(self->session));
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(self->session));
    gtk_window_set_title(GTK_WINDOW(self), title);
}

void drt_window_open(DrtWindow *self, const char *path)
{
    if (is_busy(self)) {
        self = drt_window_new(gtk_window_get_application(GTK_WINDOW(self)));
        gtk_window_present(GTK_WINDOW(self));
    }
    g_autoptr(DrtDocument) document = drt_document_new_for_file(path);
    show_document(self, document);
}

static gboolean start_recording(DrtWindow *self, const DrtLaunch *launch, gboolean fill_form)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtRecorder) recorder =
        drt_recorder_launch(launch, &(DrtRecorderOptions){.capture_output = TRUE}, &error);
    if (!recorder) {
        DrtLaunchForm *form = drt_start_page_get_form(self->start);
        show_start(self);
        if (fill_form)
            drt_launch_form_fill(form, launch);
        drt_launch_form_show_error(form, error->message);
        return FALSE;
    }
    g_autoptr(DrtDocument) document = drt_document_new_for_recorder(recorder);
    show_document(self, document);
    return TRUE;
}

static void on_launch(GtkWidget *widget, const char *name, GVariant *target)
{
    g_autoptr(DrtLaunch) launch = drt_launch_new_from_variant(target);
    if (launch && !is_busy(DRT_WINDOW(widget)) && start_recording(DRT_WINDOW(widget), launch, TRUE))
        drt_preferences_remember_launch(launch);
}

static void on_launch_again(GtkWidget *widget, const char *name, GVariant *parameter)
{
    DrtWindow *self = DRT_WINDOW(widget);
    if (!get_recorder(self) || is_busy(self))
        return;
    g_autoptr(DrtLaunch) launch = drt_launch_copy(drt_recorder_get_launch(get_recorder(self)));
    g_free(launch->counters);
    launch->counters = g_strdup(drt_recorder_get_counters(get_recorder(self)));
    start_recording(self, launch, TRUE);
}

static void on_demo(GtkWidget *widget, const char *name, GVariant *parameter)
{
    DrtWindow *self = DRT_WINDOW(widget);
    DrtLaunchForm *form = drt_start_page_get_form(self->start);
    g_autoptr(GError) error = NULL;
    g_autofree char *path = drt_part_dup_path(DRT_PART_DEMO, &error);
    if (!path) {
        drt_launch_form_show_error(form, error->message);
    } else if (!is_busy(self)) {
        g_autoptr(DrtLaunch) launch = drt_launch_new(path, NULL);
        drt_launch_form_apply_measuring(form, launch);
        start_recording(self, launch, FALSE);
    }
}

static void on_open(GtkWidget *widget, const char *name, GVariant *parameter)
{
    GtkNativeDialog *chooser = drt_chooser_new(
        widget, _("Open a Session"), GTK_FILE_CHOOSER_ACTION_OPEN, (DrtChosen)drt_window_open);
    const char *const filters[][2] = {{_("Drawtime Sessions"), "*" DRT_SESSION_SUFFIX},
                                      {_("All Files"), "*"}};
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
        gtk_file_filter_set_name(filter, filters[i][0]);
        gtk_file_filter_add_pattern(filter, filters[i][1]);
        gtk_file_chooser_add_filter(GTK_FILE_CHOOSER(chooser), filter);
    }
    g_autofree char *path = drt_library_dup_folder();
    g_autoptr(GFile) library = g_file_new_for_path(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(chooser), library, NULL);
    gtk_native_dialog_show(chooser);
}

static void on_open_path(GtkWidget *widget, const char *name, GVariant *path)
{
    drt_window_open(DRT_WINDOW(widget), g_variant_get_bytestring(path));
}

static void on_back(GtkWidget *widget, const char *name, GVariant *parameter)
{
    if (DRT_WINDOW(widget)->session)
        ask_to_leave(DRT_WINDOW(widget), LEAVE_TO_START);
}

/* Keys go to the session page wherever the focus is, even if nothing has it. */
static gboolean on_key_pressed(DrtWindow *self, guint keyval, guint keycode,
                               GdkModifierType modifiers)
{
    return self->session && drt_session_page_handle_key(self->session, keyval, modifiers);
}

static gboolean drt_window_close_request(GtkWindow *window)
{
    ask_to_leave(DRT_WINDOW(window), LEAVE_AND_CLOSE);
    return TRUE;
}

DrtWindow *drt_window_new(GtkApplication *application)
{
    return g_object_new(DRT_TYPE_WINDOW, "application", application, NULL);
}

static void drt_window_unrealize(GtkWidget *widget)
{
    int width;
    int height;
    gtk_window_get_default_size(GTK_WINDOW(widget), &width, &height);
    g_settings_set(drt_preferences_get(), "window-state", "(iib)", width, height,
                   gtk_window_is_maximized(GTK_WINDOW(widget)));
    close_session(DRT_WINDOW(widget));
    GTK_WIDGET_CLASS(drt_window_parent_class)->unrealize(widget);
}

static void drt_window_class_init(DrtWindowClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    GTK_WINDOW_CLASS(klass)->close_request = drt_window_close_request;
    widget_class->unrealize = drt_window_unrealize;

    g_type_ensure(DRT_TYPE_START_PAGE);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/window.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtWindow, stack);
    gtk_widget_class_bind_template_child(widget_class, DrtWindow, start);
    gtk_widget_class_bind_template_callback(widget_class, on_key_pressed);

    gtk_widget_class_install_action(widget_class, "win.launch", "a{sv}", on_launch);
    gtk_widget_class_install_action(widget_class, "win.launch-again", NULL, on_launch_again);
    gtk_widget_class_install_action(widget_class, "win.demo", NULL, on_demo);
    gtk_widget_class_install_action(widget_class, "win.open", NULL, on_open);
    gtk_widget_class_install_action(widget_class, "win.open-path", "ay", on_open_path);
    gtk_widget_class_install_action(widget_class, "win.back", NULL, on_back);
}

static void drt_window_init(DrtWindow *self)
{
    int width;
    int height;
    gboolean maximized;
    gtk_widget_init_template(GTK_WIDGET(self));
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
