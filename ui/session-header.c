#include "config.h"

#include "ui/session-header.h"

#include "engine/session/language.h"
#include "ui/live-options.h"
#include "ui/main-menu.h"
#include "ui/page-switcher.h"
#include "ui/traces-button.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

struct _DrtSessionHeader {
    DrtPane parent_instance;
    GtkWidget *stop_button;
    GtkDropDown *mode;
    GtkWidget *counters_button;
    GtkWidget *options_button;
    GtkWidget *again_button;
    AdwButtonContent *again;
    GtkWidget *quit_button;
    GtkWidget *new_tab_button;
    DrtPageSwitcher *switcher;
    GtkWidget *live_button;
    GtkWidget *notes_button;
    GtkBox *notes;
    GtkWidget *details_button;
    uint32_t note_count;
};

G_DEFINE_FINAL_TYPE(DrtSessionHeader, drt_session_header, DRT_TYPE_PANE)

static const struct {
    const char *label;
    const char *tooltip;
} again_words[] = {
    [DRT_TARGET_LAUNCH] = {N_("_Record Again"), N_("Launch the Program Again, into a New Session")},
    [DRT_TARGET_ATTACH] = {N_("_Attach Again"), N_("Attach to the Program, into a New Session")},
    [DRT_TARGET_AWAIT] = {N_("_Record Next Run"), N_("Record the Program as Soon as It Appears")},
};

void drt_session_header_set_page(DrtSessionHeader *self, const DrtPage *page)
{
    drt_page_switcher_set_page(self->switcher, page);
}

static void show_live_button(DrtSessionHeader *self, gboolean live)
{
    if (gtk_widget_has_css_class(self->live_button, "suggested-action") != live)
        return;
    gtk_button_set_label(GTK_BUTTON(self->live_button), live ? _("_Hold") : _("Go _Live"));
    gtk_widget_set_tooltip_text(self->live_button, live ? _("Hold the View While Recording Goes On")
                                                        : _("Follow the Newest Frame"));
    (live ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(self->live_button,
                                                                    "suggested-action");
}

static void show_notes(DrtSessionHeader *self, const DrtSessionInfo *info)
{
    for (; info && self->note_count < info->note_count; self->note_count++) {
        gtk_box_append(self->notes,
                       g_object_new(GTK_TYPE_LABEL, "label",
                                    drt_translate_message(info->notes[self->note_count].text),
                                    "xalign", 0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                                    "width-chars", 44, "max-width-chars", 44, NULL));
        gtk_widget_set_visible(self->notes_button, TRUE);
    }
}

static void drt_session_header_changed(DrtPane *pane)
{
    DrtSessionHeader *self = DRT_SESSION_HEADER(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    DrtRecorder *recorder = drt_document_get_recorder(document);
    const DrtRecipe *recipe = drt_document_get_recipe(document);
    const DrtRecorderStatus *status = recorder ? drt_recorder_get_status(recorder) : NULL;
    gboolean recording = drt_document_is_recording(document);
    gboolean ready = drt_document_has_work(document);

    gtk_widget_set_visible(self->stop_button, status && recording);
    gtk_widget_set_visible(GTK_WIDGET(self->mode), status && recording && !status->counters_only);
    gtk_widget_set_visible(self->counters_button, status && recording);
    gtk_widget_set_visible(self->options_button, status && recording && !status->counters_only);
    gtk_widget_set_visible(self->again_button, status && !recording);
    gtk_widget_set_visible(self->quit_button, status && !recording && status->running);
    gtk_widget_set_visible(self->new_tab_button, !status || (!recording && !status->running));
    gtk_widget_set_visible(self->live_button, recording && ready);
    gtk_widget_set_visible(self->details_button, ready);
    drt_page_switcher_suit(self->switcher, document);
    show_live_button(self, drt_document_is_live(document));
    show_notes(self, drt_document_get_info(document));
    if (status && recording) {
        gtk_drop_down_set_selected(
            self->mode, drt_launch_get_setting(recipe->launch, DRT_SETTING_SAMPLING_MODE));
    } else if (status) {
        DrtTargetKind kind = drt_recipe_get_next_kind(recipe, recorder);
        adw_button_content_set_label(self->again, _(again_words[kind].label));
        gtk_widget_set_tooltip_text(self->again_button, _(again_words[kind].tooltip));
    }
}

static void on_mode_chosen(DrtSessionHeader *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    DrtMode mode = gtk_drop_down_get_selected(self->mode);
    if (!document || !drt_document_get_recorder(document) || mode >= DRT_MODE_COUNT ||
        mode == drt_launch_get_setting(drt_document_get_recipe(document)->launch,
                                       DRT_SETTING_SAMPLING_MODE))
        return;
    drt_document_set_setting(document, DRT_SETTING_SAMPLING_MODE, mode);
    g_autofree char *text = g_strdup_printf(
        _("%s mode takes effect as command buffers are recorded again"), drt_mode_get_label(mode));
    g_signal_emit_by_name(document, "notice", text);
}

static void drt_session_header_class_init(DrtSessionHeaderClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    DRT_PANE_CLASS(klass)->changed = drt_session_header_changed;

    g_type_ensure(DRT_TYPE_LIVE_OPTIONS);
    g_type_ensure(DRT_TYPE_MAIN_MENU);
    g_type_ensure(DRT_TYPE_PAGE_SWITCHER);
    g_type_ensure(DRT_TYPE_TRACES_BUTTON);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/session-header.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, stop_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, mode);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, counters_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, options_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, again_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, again);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, quit_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, new_tab_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, switcher);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, live_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, notes_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, notes);
    gtk_widget_class_bind_template_child(widget_class, DrtSessionHeader, details_button);
    gtk_widget_class_bind_template_callback(widget_class, on_mode_chosen);
}

static void drt_session_header_init(DrtSessionHeader *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_autoptr(GListModel) modes = drt_choice_list_new(DRT_SETTING_SAMPLING_MODE);
    gtk_drop_down_set_model(self->mode, modes);
}
