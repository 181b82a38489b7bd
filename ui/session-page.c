#include "config.h"

#include "ui/session-page.h"

#include "ui/compare/comparison-page.h"
#include "ui/counter-picker.h"
#include "ui/export-dialog.h"
#include "ui/formula-editor.h"
#include "ui/frames-pane.h"
#include "ui/library/about-session.h"
#include "ui/library/copy-dialog.h"
#include "ui/library/files.h"
#include "ui/output-pane.h"
#include "ui/parts.h"
#include "ui/preferences.h"
#include "ui/session-header.h"
#include "ui/session-status.h"
#include "ui/window.h"

#include <glib/gi18n.h>

struct _DrtSessionPage {
    DrtPane parent_instance;
    GtkRevealer *banner;
    GtkLabel *warning;
    GtkStack *views;
    GtkStack *content;
    AdwStatusPage *status;
    GtkSpinner *spinner;
    GtkWidget *opening;
    GtkProgressBar *progress;
    GtkWidget *start_button;
    GtkWidget *output_button;
    GtkWidget *back_button;
    DrtFramesPane *frames;

    DrtSessionHeader *header;
    GActionMap *actions;
    gboolean has_page; /* one was asked for */
    AdwToast *toast;   /* the latest, or NULL */
};

G_DEFINE_FINAL_TYPE(DrtSessionPage, drt_session_page, DRT_TYPE_PANE)

static DrtRecorder *get_recorder(gpointer self)
{
    return drt_document_get_recorder(drt_pane_get_document(self));
}

static void enable(DrtSessionPage *self, const char *action, gboolean enabled)
{
    g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(self->actions, action)),
                                enabled);
}

static void enable_actions(DrtSessionPage *self, DrtDocument *document)
{
    DrtRecorder *recorder = get_recorder(self);
    const DrtRecorderStatus *status = recorder ? drt_recorder_get_status(recorder) : NULL;
    gboolean can_stop = status && status->state < DRT_RECORDER_FINISHING;
    gboolean has_begun = status && status->state == DRT_RECORDER_RECORDING;
    gboolean is_auto = status && drt_launch_get_setting(drt_document_get_recipe(document)->launch,
                                                        DRT_SETTING_SAMPLING_MODE) == DRT_MODE_AUTO;
    gboolean is_delayed = can_stop && status->pid != 0 && status->delay_left_ns > 0;
    gboolean is_saved = drt_document_has_work(document) && !drt_document_is_recording(document) &&
                        !drt_document_get_info(document)->is_log;
    enable(self, "edit", is_saved);
    enable(self, "compare",
           drt_document_has_work(document) && !drt_document_is_recording(document));
    enable(self, "trash", is_saved);
    enable(self, "save-copy", drt_document_has_work(document));
    enable(self, "export", drt_document_has_work(document));
    enable(self, "stop", can_stop);
    enable(self, "start", is_delayed);
    enable(self, "quit-program", status != NULL);
    enable(self, "choose-counters", can_stop);
    enable(self, "mark-now", has_begun);
    enable(self, "take-detail", has_begun && is_auto && !status->counters_only);
    enable(self, "take-trace", has_begun && status->can_trace);
    enable(self, "toggle-live",
           drt_document_is_recording(document) && drt_document_has_work(document));
    gtk_widget_set_visible(self->start_button, is_delayed);
}

static void show_page(DrtSessionPage *self, const DrtPage *page, uint64_t item)
{
    DrtDocument *document = drt_pane_get_document(self);
    if (!drt_page_applies(page, document))
        page = drt_page_applies(&drt_trace_overview_page, document) ? &drt_trace_overview_page
                                                                    : &drt_counters_page;
    gboolean is_output = page == &drt_output_page;
    if (!is_output)
        drt_frames_pane_show_page(self->frames, page, item);
    gtk_stack_set_visible_child_name(self->views, is_output ? "output" : "frames");
    enable(self, "side-panel", (page->flags & DRT_PAGE_SIDE) != 0);
    drt_session_header_set_page(self->header, page);
}

static void show_work(DrtSessionPage *self, DrtDocument *document)
{
    if (!drt_stream_has_frames(drt_document_get_stream(document)))
        show_page(self, &drt_counters_page, 0);
    else if (!self->has_page && !get_recorder(self) && !drt_document_is_recording(document))
        show_page(self, drt_pages[0], 0);
    gtk_stack_set_visible_child_name(self->content, "frames");
    if (gtk_widget_get_mapped(GTK_WIDGET(self->content)))
        gtk_widget_grab_focus(GTK_WIDGET(self->frames));
}

static void drt_session_page_changed(DrtPane *pane)
{
    DrtSessionPage *self = DRT_SESSION_PAGE(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    DrtRecorder *recorder = get_recorder(self);
    const DrtSessionInfo *info = drt_document_get_info(document);
    DrtSessionStatus status = drt_session_status_of(document);
    g_autofree char *text = status.text;
    gboolean ready = status.kind == DRT_STATUS_READY;
    gboolean failed = status.kind == DRT_STATUS_FAILED;

    enable_actions(self, document);
    gtk_revealer_set_reveal_child(self->banner, ready && *text);
    gtk_spinner_set_spinning(self->spinner, status.kind == DRT_STATUS_WAITING);
    if (ready) {
        drt_label_update(self->warning, text);
        if (!g_str_equal(gtk_stack_get_visible_child_name(self->content), "frames"))
            show_work(self, document);
        return;
    }
    drt_status_page_update(self->status, status.title, text);
    adw_status_page_set_icon_name(self->status, failed ? "dialog-warning-symbolic" : NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->spinner), !failed);
    gtk_widget_set_visible(self->back_button, failed);
    gtk_widget_set_visible(self->output_button, recorder
                                                    ? *drt_recorder_get_output(recorder) != '\0'
                                                    : info && info->output_bytes > 0);
    gtk_stack_set_visible_child_name(self->content, "status");
}

static void show_notice(DrtSessionPage *self, const char *text)
{
    if (self->toast)
        adw_toast_dismiss(self->toast);
    g_set_weak_pointer(&self->toast, drt_toast_new(text));
    drt_window_add_toast(self, self->toast);
}

static const struct {
    guint keyval;
    GdkModifierType modifiers;
    const char *action;
} shortcuts[] = {
    {GDK_KEY_e, GDK_CONTROL_MASK, "session.stop"},
    {GDK_KEY_l, GDK_CONTROL_MASK, "session.toggle-live"},
    {GDK_KEY_k, GDK_CONTROL_MASK, "session.choose-counters"},
    {GDK_KEY_m, GDK_CONTROL_MASK, "session.mark-now"},
    {GDK_KEY_d, GDK_CONTROL_MASK, "session.take-detail"},
    {GDK_KEY_t, GDK_CONTROL_MASK | GDK_SHIFT_MASK, "session.take-trace"},
    {GDK_KEY_s, GDK_CONTROL_MASK, "session.save-copy"},
    {GDK_KEY_e, GDK_CONTROL_MASK | GDK_SHIFT_MASK, "session.export"},
    {GDK_KEY_F2, 0, "session.edit"},
    {GDK_KEY_F9, 0, "session.side-panel"},
};

/* So that a screen reader tells of the new page, even one without the strip. */
static void take_focus(DrtSessionPage *self)
{
    GtkWidget *frames = GTK_WIDGET(self->frames);
    if (!(gtk_widget_get_mapped(frames) && gtk_widget_grab_focus(frames)) &&
        !drt_has_focus(self->views))
        gtk_widget_child_focus(GTK_WIDGET(self->views), GTK_DIR_TAB_FORWARD);
}

gboolean drt_session_page_handle_key(DrtSessionPage *self, guint keyval, GdkModifierType modifiers)
{
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));
    keyval = gdk_keyval_to_lower(keyval);
    modifiers &= gtk_accelerator_get_default_mod_mask();
    for (size_t i = 0; i < G_N_ELEMENTS(shortcuts); i++) {
        if (shortcuts[i].keyval == keyval && shortcuts[i].modifiers == modifiers)
            return gtk_widget_activate_action(GTK_WIDGET(self), shortcuts[i].action, NULL);
    }
    for (const DrtPage *const *page = drt_pages; *page; page++) {
        if (modifiers == GDK_ALT_MASK && keyval == (guint)(*page)->key &&
            drt_page_applies(*page, drt_pane_get_document(self))) {
            gtk_widget_activate_action(GTK_WIDGET(self), "session.show-page", "s", (*page)->name);
            take_focus(self);
            return TRUE;
        }
    }
    if (!gtk_widget_get_mapped(GTK_WIDGET(self->frames)) ||
        (focus && (GTK_IS_EDITABLE(focus) || GTK_IS_PANED(focus) ||
                   gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER))))
        return FALSE;
    return drt_frames_pane_handle_key(self->frames, keyval, modifiers);
}

static void on_stop(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    drt_recorder_stop(get_recorder(self));
}

static void on_start(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    drt_recorder_trigger(get_recorder(self), DRT_TRIGGER_START, NULL);
}

static void on_mark_now(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    drt_recorder_trigger(get_recorder(self), DRT_TRIGGER_MARK, NULL);
}

static void on_take_detail(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    drt_document_take_detail(drt_pane_get_document(self));
}

static void on_take_trace(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    drt_recorder_trigger(get_recorder(self), DRT_TRIGGER_TRACE, NULL);
}

static void on_quit_program(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    drt_recorder_quit_program(get_recorder(self));
}

static void on_choose_counters(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    DrtMachine *machine = drt_document_get_recipe(drt_pane_get_document(self))->machine;
    gtk_window_present(
        GTK_WINDOW(drt_counter_picker_new_for_recorder(self, machine, get_recorder(self))));
}

static void on_edit_formulas(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    gtk_window_present(GTK_WINDOW(drt_formula_editor_new(self, drt_pane_get_document(self), NULL)));
}

static const char *get_path(gpointer self)
{
    return drt_document_get_path(drt_pane_get_document(self));
}

static void on_edit(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    drt_about_session_present(self, get_path(self));
}

static void on_save_copy(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    DrtDocument *document = drt_pane_get_document(self);
    drt_copy_dialog_present(self, get_path(self), drt_document_get_stream(document)->id,
                            drt_document_get_selection(document)->range);
}

static void on_export(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    drt_export_dialog_present(self, drt_pane_get_document(self),
                              drt_frames_pane_get_view(DRT_SESSION_PAGE(self)->frames));
}

static void on_compare(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    DrtDocument *document = drt_pane_get_document(self);
    DrtFrameRange range = drt_document_get_selection(document)->range;
    DrtRunChoice choice = {.path = get_path(self),
                           DRT_CANDIDATE,
                           drt_document_get_stream(document)->id,
                           range.count ? range.first : 0,
                           range.count ?: UINT32_MAX};
    drt_comparison_page_present(self, &choice, 1);
}

static void on_show_folder(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    drt_show_in_folder(self, get_path(self));
}

static void on_trash(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    drt_trash_sessions(self, (const char *[]){get_path(self), NULL});
}

static void on_toggle_live(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    DrtDocument *document = drt_pane_get_document(self);
    drt_document_set_live(document, !drt_document_is_live(document));
}

static void on_side_panel(GSimpleAction *action, GVariant *shown, gpointer self)
{
    g_simple_action_set_state(action, shown);
    g_settings_set_value(drt_preferences_get(), DRT_SIDE_PANEL_KEY, shown);
    drt_frames_pane_show_details(DRT_SESSION_PAGE(self)->frames, g_variant_get_boolean(shown));
}

static void on_show_page(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    const char *name;
    guint64 item = 0;
    if (g_variant_is_container(parameter))
        g_variant_get(parameter, "(&st)", &name, &item);
    else
        name = g_variant_get_string(parameter, NULL);
    DRT_SESSION_PAGE(self)->has_page = TRUE;
    if (drt_page_find(name))
        show_page(self, drt_page_find(name), item);
}

static const GActionEntry actions[] = {
    {"stop", on_stop},
    {"start", on_start},
    {"mark-now", on_mark_now},
    {"take-detail", on_take_detail},
    {"take-trace", on_take_trace},
    {"quit-program", on_quit_program},
    {"choose-counters", on_choose_counters},
    {"edit-formulas", on_edit_formulas},
    {"edit", on_edit},
    {"save-copy", on_save_copy},
    {"export", on_export},
    {"compare", on_compare},
    {"show-folder", on_show_folder},
    {"trash", on_trash},
    {"toggle-live", on_toggle_live},
    {"side-panel", .state = "true", .change_state = on_side_panel},
    {"show-page", on_show_page, "s"},
    {"show-item", on_show_page, "(st)"},
};

GtkWidget *drt_session_page_get_header(DrtSessionPage *self)
{
    return GTK_WIDGET(self->header);
}

static void on_mapping_changed(GtkWidget *widget)
{
    drt_document_set_watched(drt_pane_get_document(widget), gtk_widget_get_mapped(widget));
}

/* Only a log takes long enough to tell how far it is. Going back cancels it. */
static gboolean show_opening(GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
    DrtSessionPage *self = DRT_SESSION_PAGE(widget);
    DrtDocument *document = drt_pane_get_document(self);
    DrtWorker *worker = drt_document_get_worker(document);
    gboolean is_opening = worker && !get_recorder(self) && !drt_document_get_info(document) &&
                          drt_worker_is_busy(worker);
    double fraction = is_opening ? drt_worker_get_opened_share(worker) : 0;
    gtk_progress_bar_set_fraction(self->progress, fraction);
    gtk_widget_set_visible(self->opening, fraction > 0);
    return is_opening;
}

DrtSessionPage *drt_session_page_new(DrtDocument *document)
{
    DrtSessionPage *self = g_object_new(DRT_TYPE_SESSION_PAGE, NULL);
    drt_pane_set_document(self, document);
    drt_pane_set_document(self->header, document);
    g_signal_connect_object(document, "notice", G_CALLBACK(show_notice), self, G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(on_mapping_changed), NULL);
    g_signal_connect_after(self, "unmap", G_CALLBACK(on_mapping_changed), NULL);
    show_page(self, &drt_timeline_page, 0);
    enable_actions(self, document);
    if (!g_settings_get_boolean(drt_preferences_get(), DRT_SIDE_PANEL_KEY))
        g_action_group_activate_action(G_ACTION_GROUP(self->actions), "side-panel", NULL);
    gtk_widget_add_tick_callback(GTK_WIDGET(self), show_opening, NULL, NULL);
    return self;
}

static void drt_session_page_dispose(GObject *object)
{
    DrtSessionPage *self = DRT_SESSION_PAGE(object);
    g_clear_weak_pointer(&self->toast);
    if (drt_pane_get_document(self))
        drt_document_close(drt_pane_get_document(self));
    if (self->header)
        gtk_widget_insert_action_group(GTK_WIDGET(self->header), "session", NULL);
    g_clear_object(&self->header);
    G_OBJECT_CLASS(drt_session_page_parent_class)->dispose(object);
}

static void drt_session_page_class_init(DrtSessionPageClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_session_page_dispose;
    DRT_PANE_CLASS(klass)->changed = drt_session_page_changed;

    g_type_ensure(DRT_TYPE_FRAMES_PANE);
    g_type_ensure(DRT_TYPE_OUTPUT_PANE);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/session-page.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, banner);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, warning);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, views);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, content);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, status);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, spinner);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, opening);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, progress);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, start_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, output_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, back_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, frames);
}

static void drt_session_page_init(DrtSessionPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->header = g_object_ref_sink(g_object_new(DRT_TYPE_SESSION_HEADER, NULL));
    g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
    self->actions = G_ACTION_MAP(group);
    g_action_map_add_action_entries(self->actions, actions, G_N_ELEMENTS(actions), self);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "session", G_ACTION_GROUP(group));
    gtk_widget_insert_action_group(GTK_WIDGET(self->header), "session", G_ACTION_GROUP(group));
}
