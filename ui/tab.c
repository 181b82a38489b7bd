#include "config.h"

#include "ui/tab.h"

#include "engine/record/paths.h"
#include "ui/preferences.h"
#include "ui/start/start-page.h"
#include "ui/trace-trial.h"

#include <glib/gi18n.h>

struct _DrtTab {
    AdwBin parent_instance;
    GtkStack *stack;
    DrtStartPage *start;           /* NULL until it is needed */
    DrtSessionPage *session;       /* or NULL */
    DrtComparisonPage *comparison; /* or NULL */
    DrtTabLeft then;               /* or NULL */
    gboolean is_leaving;           /* it was agreed: `then` follows the recording's end */
    GtkWidget *question;           /* or NULL */
    GCancellable *trial;           /* before a launch with thread traces; or NULL */
    guint leave_source;
};

G_DEFINE_FINAL_TYPE(DrtTab, drt_tab, ADW_TYPE_BIN)

DrtDocument *drt_tab_get_document(DrtTab *self)
{
    return self->session ? drt_pane_get_document(self->session) : NULL;
}

DrtSessionPage *drt_tab_get_session_page(DrtTab *self)
{
    return self->session;
}

gboolean drt_tab_shows_start(DrtTab *self)
{
    return !self->session && !self->comparison;
}

GtkWidget *drt_tab_get_header(DrtTab *self)
{
    if (self->comparison)
        return drt_comparison_page_get_header(self->comparison);
    return self->session ? drt_session_page_get_header(self->session)
                         : drt_start_page_get_header(self->start);
}

char *drt_tab_dup_title(DrtTab *self)
{
    return self->session ? drt_document_dup_title(drt_tab_get_document(self))
                         : g_strdup(self->comparison ? _("Comparison") : _("Drawtime"));
}

static DrtRecorder *get_recorder(DrtTab *self)
{
    return self->session ? drt_document_get_recorder(drt_tab_get_document(self)) : NULL;
}

static gboolean is_recording(DrtTab *self)
{
    return get_recorder(self) && drt_document_is_recording(drt_tab_get_document(self));
}

/* A program that was told to quit needs its recorder until it has, in case it must be killed. */
gboolean drt_tab_is_busy(DrtTab *self)
{
    const DrtRecorderStatus *status =
        get_recorder(self) ? drt_recorder_get_status(get_recorder(self)) : NULL;
    return is_recording(self) || (status && status->quit && status->running);
}

static void cancel_trial(DrtTab *self)
{
    g_cancellable_cancel(self->trial);
    g_clear_object(&self->trial);
}

/* Whatever the tab turns to takes the place of a launch that is still to come. */
static void close_session(DrtTab *self)
{
    cancel_trial(self);
    if (!self->session)
        return;
    DrtDocument *document = drt_tab_get_document(self);
    GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));
    g_signal_handlers_disconnect_by_data(document, self);
    if (root && gtk_widget_get_mapped(GTK_WIDGET(self)))
        gtk_root_set_focus(root, NULL);
    drt_document_close(document);
    gtk_stack_remove(self->stack, GTK_WIDGET(g_steal_pointer(&self->session)));
}

void drt_tab_show_start(DrtTab *self)
{
    if (!self->start) {
        self->start = g_object_new(DRT_TYPE_START_PAGE, NULL);
        gtk_stack_add_child(self->stack, GTK_WIDGET(self->start));
    }
    close_session(self);
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(self->start));
    if (self->comparison)
        gtk_stack_remove(self->stack, GTK_WIDGET(g_steal_pointer(&self->comparison)));
    g_signal_emit_by_name(self, "changed");
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        drt_tab_take_focus(self);
}

void drt_tab_take_focus(DrtTab *self)
{
    if (drt_tab_shows_start(self))
        drt_start_page_take_focus(self->start);
}

void drt_tab_show_comparison(DrtTab *self, DrtComparisonPage *page)
{
    cancel_trial(self);
    self->comparison = page;
    gtk_stack_add_child(self->stack, GTK_WIDGET(page));
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(page));
    g_signal_emit_by_name(self, "changed");
}

static void call_back(DrtTab *self, gboolean has_left)
{
    DrtTabLeft then = self->then;
    self->then = NULL;
    if (then)
        then(self, has_left);
}

static void on_left(gpointer data)
{
    DrtTab *self = data;
    self->leave_source = 0;
    self->is_leaving = FALSE;
    call_back(self, TRUE);
}

static void leave_if_done(DrtTab *self)
{
    if (self->is_leaving && !self->leave_source && !drt_tab_is_busy(self))
        self->leave_source = g_idle_add_once(on_left, self);
}

static void leave(DrtTab *self, gboolean quit_program)
{
    self->is_leaving = TRUE;
    if (quit_program && get_recorder(self))
        drt_recorder_quit_program(get_recorder(self));
    else if (is_recording(self))
        drt_recorder_stop(get_recorder(self));
    leave_if_done(self);
}

static void on_answer(DrtTab *self, const char *response)
{
    if (!self->question)
        return;
    g_clear_weak_pointer(&self->question);
    if (!g_str_equal(response, "cancel"))
        leave(self, g_str_equal(response, "quit"));
    else if (!self->is_leaving)
        call_back(self, FALSE);
}

static void ask_to_leave(DrtTab *self)
{
    g_autofree char *name = drt_launch_dup_name(drt_recorder_get_launch(get_recorder(self)));
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
        GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), _("Stop Recording?"), NULL));
    adw_message_dialog_format_body(
        dialog, _("What has been recorded is saved. “%s” can go on running, or be quit."), name);
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "quit", _("_Quit Program"),
                                     "leave", _("_Leave Running"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "quit", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_default_response(dialog, "leave");
    adw_message_dialog_set_close_response(dialog, "cancel");
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_answer), self, G_CONNECT_SWAPPED);
    g_set_weak_pointer(&self->question, GTK_WIDGET(dialog));
    gtk_window_present(GTK_WINDOW(dialog));
}

void drt_tab_leave(DrtTab *self, gboolean ask, DrtTabLeft then)
{
    call_back(self, FALSE);
    self->then = then;
    /* While a program is only awaited, there is nothing to lose or to quit. */
    if (!ask || self->is_leaving || !is_recording(self) ||
        drt_recorder_get_status(get_recorder(self))->pid == 0)
        leave(self, FALSE);
    else if (!self->question)
        ask_to_leave(self);
}

static void on_document_changed(DrtTab *self)
{
    leave_if_done(self);
    g_signal_emit_by_name(self, "changed");
}

static void show_document(DrtTab *self, DrtDocument *document)
{
    DrtSessionPage *page = drt_session_page_new(document);
    gtk_stack_add_child(self->stack, GTK_WIDGET(page));
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(page));
    close_session(self);
    self->session = page;
    g_signal_connect_swapped(document, "changed", G_CALLBACK(on_document_changed), self);
    g_signal_emit_by_name(self, "changed");
}

void drt_tab_open(DrtTab *self, const char *path)
{
    g_autoptr(DrtDocument) document = drt_document_new_for_file(path);
    show_document(self, document);
}

/* Takes the recipe. */
static gboolean record(DrtTab *self, DrtRecipe *recipe, gboolean fill_form)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtDocument) document = drt_document_new_for_recipe(recipe, &error);
    if (document) {
        show_document(self, document);
        return TRUE;
    }
    if (self->session && recipe->kind != DRT_TARGET_LAUNCH) {
        g_signal_emit_by_name(drt_tab_get_document(self), "notice", error->message);
    } else {
        drt_tab_show_start(self);
        if (fill_form && recipe->kind == DRT_TARGET_LAUNCH)
            drt_launch_form_fill(drt_start_page_get_form(self->start), recipe->launch);
        drt_start_page_show_error(self->start, recipe->kind, error->message);
    }
    drt_recipe_free(recipe);
    return FALSE;
}

static void launch_anew(gpointer self, DrtRecipe *recipe)
{
    g_autoptr(DrtLaunch) launch = drt_launch_copy(recipe->launch);
    if (record(self, recipe, TRUE))
        drt_preferences_remember_launch(launch);
}

static void record_again(gpointer self, DrtRecipe *recipe)
{
    record(self, recipe, TRUE);
}

static void launch_demo(gpointer self, DrtRecipe *recipe)
{
    record(self, recipe, FALSE);
}

static void after_trial(DrtTab *self, DrtRecipe *recipe, DrtTried then)
{
    cancel_trial(self);
    if (!drt_trace_trial_is_due(recipe)) {
        then(self, recipe);
        return;
    }
    self->trial = g_cancellable_new();
    drt_trace_trial_start(self, recipe, self->trial, then);
}

static void on_launch(GtkWidget *widget, const char *name, GVariant *parameter)
{
    DrtTab *self = DRT_TAB(widget);
    g_autoptr(DrtLaunch) launch = drt_launch_new_from_variant(parameter);
    if (!launch || self->session)
        return;
    DrtRecipe *recipe = drt_start_page_dup_recipe(self->start, DRT_TARGET_LAUNCH, "");
    drt_launch_free(recipe->launch);
    recipe->launch = g_steal_pointer(&launch);
    after_trial(self, recipe, launch_anew);
}

void drt_tab_record_again(DrtTab *self)
{
    if (get_recorder(self) && !drt_tab_is_busy(self))
        after_trial(self,
                    drt_recipe_dup_next(drt_document_get_recipe(drt_tab_get_document(self)),
                                        get_recorder(self)),
                    record_again);
}

static void attach(DrtTab *self, DrtMachine *machine, pid_t pid, const char *name)
{
    DrtRecipe *recipe = drt_start_page_dup_recipe(self->start, DRT_TARGET_ATTACH, name);
    drt_machine_unref(recipe->machine);
    recipe->machine = drt_machine_ref(machine);
    recipe->pid = pid;
    record(self, recipe, FALSE);
}

void drt_tab_attach_here(DrtTab *self, pid_t pid, const char *name)
{
    attach(self, NULL, pid, name);
}

DrtMachine *drt_tab_get_machine(DrtTab *self)
{
    if (!self->session)
        return drt_start_page_get_machine(self->start);
    return get_recorder(self) ? drt_document_get_recipe(drt_tab_get_document(self))->machine : NULL;
}

void drt_tab_reload(DrtTab *self)
{
    if (self->session)
        drt_document_reload(drt_tab_get_document(self));
    else
        drt_start_page_reload(self->start);
}

static void on_attach(GtkWidget *widget, const char *action, GVariant *parameter)
{
    int pid;
    const char *name;
    g_variant_get(parameter, "(i&s)", &pid, &name);
    if (!DRT_TAB(widget)->session)
        attach(DRT_TAB(widget), drt_tab_get_machine(DRT_TAB(widget)), pid, name);
}

static void on_await(GtkWidget *widget, const char *action, GVariant *name)
{
    DrtTab *self = DRT_TAB(widget);
    if (!self->session)
        record(self,
               drt_start_page_dup_recipe(self->start, DRT_TARGET_AWAIT,
                                         g_variant_get_string(name, NULL)),
               FALSE);
}

static void on_demo(GtkWidget *widget, const char *name, GVariant *parameter)
{
    DrtTab *self = DRT_TAB(widget);
    g_autoptr(GError) error = NULL;
    g_autofree char *path = drt_part_dup_path(DRT_PART_DEMO, &error);
    if (!path) {
        drt_start_page_show_error(self->start, DRT_TARGET_LAUNCH, error->message);
    } else if (!self->session) {
        DrtRecipe *recipe = drt_start_page_dup_recipe(self->start, DRT_TARGET_LAUNCH, path);
        g_clear_pointer(&recipe->machine, drt_machine_unref);
        after_trial(self, recipe, launch_demo);
    }
}

gboolean drt_tab_handle_key(DrtTab *self, guint keyval, GdkModifierType modifiers)
{
    if (self->session)
        return drt_session_page_handle_key(self->session, keyval, modifiers);
    if (keyval != GDK_KEY_f ||
        (modifiers & gtk_accelerator_get_default_mod_mask()) != GDK_CONTROL_MASK)
        return FALSE;
    if (self->comparison)
        drt_comparison_page_search(self->comparison);
    else
        drt_start_page_show_sessions(self->start);
    return TRUE;
}

DrtTab *drt_tab_new(const char *path)
{
    DrtTab *self = g_object_new(DRT_TYPE_TAB, NULL);
    if (path)
        drt_tab_open(self, path);
    else
        drt_tab_show_start(self);
    return self;
}

static void drt_tab_dispose(GObject *object)
{
    DrtTab *self = DRT_TAB(object);
    g_clear_handle_id(&self->leave_source, g_source_remove);
    g_clear_weak_pointer(&self->question);
    close_session(self);
    G_OBJECT_CLASS(drt_tab_parent_class)->dispose(object);
}

static void drt_tab_class_init(DrtTabClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_tab_dispose;
    gtk_widget_class_install_action(widget_class, "tab.launch", "a{sv}", on_launch);
    gtk_widget_class_install_action(widget_class, "tab.attach", "(is)", on_attach);
    gtk_widget_class_install_action(widget_class, "tab.await", "s", on_await);
    gtk_widget_class_install_action(widget_class, "tab.demo", NULL, on_demo);
    g_signal_new("changed", DRT_TYPE_TAB, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void drt_tab_init(DrtTab *self)
{
    self->stack = g_object_new(GTK_TYPE_STACK, "hhomogeneous", FALSE, "vhomogeneous", FALSE, NULL);
    adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->stack));
}
