#include "config.h"

#include "ui/session-page.h"

#include "ui/counter-picker.h"
#include "ui/formula-editor.h"
#include "ui/frames-pane.h"
#include "ui/main-menu.h"
#include "ui/output-pane.h"
#include "ui/page-switcher.h"
#include "ui/session-status.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

struct _DrtSessionPage {
    DrtPane parent_instance;
    GtkWidget *stop_button;
    GtkWidget *quit_button;
    GtkWidget *again_button;
    GtkDropDown *mode;
    GtkWidget *counters_button;
    GtkWidget *live_button;
    GtkToggleButton *details_button;
    GtkWidget *notes_button;
    GtkBox *notes;
    GtkRevealer *banner;
    GtkLabel *warning;
    AdwToastOverlay *toasts;
    DrtPageSwitcher *switcher;
    GtkStack *views;
    GtkStack *content;
    AdwStatusPage *status;
    GtkSpinner *spinner;
    GtkWidget *output_button;
    GtkWidget *back_button;
    DrtFramesPane *frames;
    gboolean has_page; /* one was asked for */
    AdwToast *toast;   /* the latest, or NULL */
    uint32_t note_count;
};

G_DEFINE_FINAL_TYPE(DrtSessionPage, drt_session_page, DRT_TYPE_PANE)

static DrtRecorder *get_recorder(gpointer self)
{
    return drt_document_get_recorder(drt_pane_get_document(self));
}

static void show_controls(DrtSessionPage *self, DrtDocument *document, gboolean ready)
{
    DrtRecorder *recorder = get_recorder(self);
    const DrtRecorderStatus *status = recorder ? drt_recorder_get_status(recorder) : NULL;
    gboolean recording = drt_document_is_recording(document);
    gboolean can_stop = status && status->state < DRT_RECORDER_FINISHING;
    gboolean live = drt_document_is_live(document);

    gtk_widget_action_set_enabled(GTK_WIDGET(self), "session.stop", can_stop);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "session.choose-counters", can_stop);
    gtk_widget_set_visible(self->counters_button, status && recording);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "session.toggle-live", recording && ready);
    gtk_widget_set_visible(self->stop_button, status && recording);
    gtk_widget_set_visible(GTK_WIDGET(self->mode), status && recording);
    gtk_widget_set_visible(self->quit_button, status && !recording && status->running);
    gtk_widget_set_visible(self->again_button, status && !recording && !status->running);
    gtk_widget_set_visible(self->live_button, recording && ready);
    gtk_widget_set_visible(GTK_WIDGET(self->details_button), ready);

    if (gtk_widget_has_css_class(self->live_button, "suggested-action") != live)
        return;
    gtk_button_set_label(GTK_BUTTON(self->live_button), live ? _("_Hold") : _("Go _Live"));
    gtk_widget_set_tooltip_text(self->live_button, live ? _("Hold the View While Recording Goes On")
                                                        : _("Follow the Newest Frame"));
    (live ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(self->live_button,
                                                                    "suggested-action");
}

static void show_notes(DrtSessionPage *self, const DrtSessionInfo *info)
{
    for (; info && self->note_count < info->note_count; self->note_count++) {
        gtk_box_append(self->notes,
                       g_object_new(GTK_TYPE_LABEL, "label", info->notes[self->note_count].text,
                                    "xalign", 0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                                    "width-chars", 44, "max-width-chars", 44, NULL));
        gtk_widget_set_visible(self->notes_button, TRUE);
    }
}

static void show_page(DrtSessionPage *self, const DrtPage *page, uint64_t item)
{
    gboolean is_output = page == &drt_output_page;
    if (!is_output)
        drt_frames_pane_show_page(self->frames, page, item);
    gtk_stack_set_visible_child_name(self->views, is_output ? "output" : "frames");
    gtk_widget_set_sensitive(GTK_WIDGET(self->details_button),
                             page->flags & DRT_PAGE_SIDE ? TRUE : FALSE);
    drt_page_switcher_set_page(self->switcher, page);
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

    show_controls(self, document, ready);
    show_notes(self, info);
    gtk_revealer_set_reveal_child(self->banner, ready && *text);
    gtk_spinner_set_spinning(self->spinner, status.kind == DRT_STATUS_WAITING);
    if (ready) {
        drt_label_update(self->warning, text);
        if (!g_str_equal(gtk_stack_get_visible_child_name(self->content), "frames")) {
            if (!self->has_page && !recorder && !drt_document_is_recording(document))
                show_page(self, drt_pages[0], 0);
            gtk_stack_set_visible_child_name(self->content, "frames");
            if (gtk_widget_get_mapped(GTK_WIDGET(self->content)))
                gtk_widget_grab_focus(GTK_WIDGET(self->frames));
        }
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
    g_autofree char *markup = g_markup_escape_text(text, -1);
    if (self->toast)
        adw_toast_dismiss(self->toast);
    g_set_weak_pointer(&self->toast, adw_toast_new(markup));
    adw_toast_overlay_add_toast(self->toasts, self->toast);
}

static void on_mode_chosen(DrtSessionPage *self)
{
    if (!drt_pane_get_document(self) || !get_recorder(self))
        return;
    DrtMode mode = gtk_drop_down_get_selected(self->mode);
    drt_recorder_set_setting(get_recorder(self), DRT_SETTING_SAMPLING_MODE, mode);

    g_autofree char *text = g_strdup_printf(
        _("%s mode takes effect as command buffers are recorded again"), drt_mode_get_label(mode));
    show_notice(self, text);
}

static void on_details_toggled(DrtSessionPage *self)
{
    drt_frames_pane_show_details(self->frames, gtk_toggle_button_get_active(self->details_button));
}

static const struct {
    guint keyval;
    GdkModifierType modifiers;
    const char *action;
} shortcuts[] = {
    {GDK_KEY_e, GDK_CONTROL_MASK, "session.stop"},
    {GDK_KEY_l, GDK_CONTROL_MASK, "session.toggle-live"},
    {GDK_KEY_F9, 0, "session.toggle-details"},
    {GDK_KEY_k, GDK_CONTROL_MASK, "session.choose-counters"},
};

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
        if (modifiers == GDK_ALT_MASK && keyval == (guint)(*page)->key)
            return gtk_widget_activate_action(GTK_WIDGET(self), "session.show-page", "s",
                                              (*page)->name);
    }
    if (!gtk_widget_get_mapped(GTK_WIDGET(self->frames)) ||
        (focus && (GTK_IS_EDITABLE(focus) || gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER))))
        return FALSE;
    return drt_frames_pane_handle_key(self->frames, keyval, modifiers);
}

static void on_stop(GtkWidget *widget, const char *name, GVariant *parameter)
{
    if (get_recorder(widget))
        drt_recorder_stop(get_recorder(widget));
}

static void on_quit_program(GtkWidget *widget, const char *name, GVariant *parameter)
{
    if (get_recorder(widget))
        drt_recorder_quit_program(get_recorder(widget));
}

static void on_choose_counters(GtkWidget *widget, const char *name, GVariant *parameter)
{
    if (get_recorder(widget))
        gtk_window_present(
            GTK_WINDOW(drt_counter_picker_new_for_recorder(widget, get_recorder(widget))));
}

static void on_edit_formulas(GtkWidget *widget, const char *name, GVariant *parameter)
{
    gtk_window_present(
        GTK_WINDOW(drt_formula_editor_new(widget, drt_pane_get_document(widget), NULL)));
}

static void on_toggle_live(GtkWidget *widget, const char *name, GVariant *parameter)
{
    DrtDocument *document = drt_pane_get_document(widget);
    drt_document_set_live(document, !drt_document_is_live(document));
}

static void on_toggle_details(GtkWidget *widget, const char *name, GVariant *parameter)
{
    GtkToggleButton *button = DRT_SESSION_PAGE(widget)->details_button;
    gtk_toggle_button_set_active(button, !gtk_toggle_button_get_active(button));
}

static void on_show_page(GtkWidget *widget, const char *action, GVariant *parameter)
{
    const char *name;
    guint64 item = 0;
    if (g_variant_is_container(parameter))
        g_variant_get(parameter, "(&st)", &name, &item);
    else
        name = g_variant_get_string(parameter, NULL);
    DRT_SESSION_PAGE(widget)->has_page = TRUE;
    if (drt_page_find(name))
        show_page(DRT_SESSION_PAGE(widget), drt_page_find(name), item);
}

DrtSessionPage *drt_session_page_new(DrtDocument *document)
{
    DrtSessionPage *self = g_object_new(DRT_TYPE_SESSION_PAGE, NULL);
    DrtRecorder *recorder = drt_document_get_recorder(document);
    if (recorder)
        gtk_drop_down_set_selected(self->mode,
                                   drt_launch_get_mode(drt_recorder_get_launch(recorder)));
    drt_pane_set_document(self, document);
    g_signal_connect_object(document, "notice", G_CALLBACK(show_notice), self, G_CONNECT_SWAPPED);
    show_page(self, &drt_timeline_page, 0);
    return self;
}

static void drt_session_page_dispose(GObject *object)
{
    g_clear_weak_pointer(&DRT_SESSION_PAGE(object)->toast);
    if (drt_pane_get_document(object))
        drt_document_close(drt_pane_get_document(object));
    G_OBJECT_CLASS(drt_session_page_parent_class)->dispose(object);
}

static void drt_session_page_class_init(DrtSessionPageClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_session_page_dispose;
    DRT_PANE_CLASS(klass)->changed = drt_session_page_changed;

    g_type_ensure(DRT_TYPE_FRAMES_PANE);
    g_type_ensure(DRT_TYPE_OUTPUT_PANE);
    g_type_ensure(DRT_TYPE_MAIN_MENU);
    g_type_ensure(DRT_TYPE_PAGE_SWITCHER);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/session-page.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, stop_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, quit_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, again_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, mode);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, live_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, details_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, notes_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, notes);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, banner);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, warning);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, toasts);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, switcher);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, views);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, counters_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, content);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, status);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, spinner);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, output_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, back_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionPage, frames);
    gtk_widget_class_bind_template_callback(widget_class, on_mode_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_details_toggled);

    gtk_widget_class_install_action(widget_class, "session.stop", NULL, on_stop);
    gtk_widget_class_install_action(widget_class, "session.quit-program", NULL, on_quit_program);
    gtk_widget_class_install_action(widget_class, "session.choose-counters", NULL,
                                    on_choose_counters);
    gtk_widget_class_install_action(widget_class, "session.edit-formulas", NULL, on_edit_formulas);
    gtk_widget_class_install_action(widget_class, "session.toggle-live", NULL, on_toggle_live);
    gtk_widget_class_install_action(widget_class, "session.toggle-details", NULL,
                                    on_toggle_details);
    gtk_widget_class_install_action(widget_class, "session.show-page", "s", on_show_page);
    gtk_widget_class_install_action(widget_class, "session.show-item", "(st)", on_show_page);
}

static void drt_session_page_init(DrtSessionPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_autoptr(GListModel) modes = drt_mode_list_new();
    gtk_drop_down_set_model(self->mode, modes);
}
