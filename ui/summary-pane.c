#include "config.h"

#include "ui/summary-pane.h"

#include "ui/growth.h"
#include "ui/overhead-pane.h"
#include "ui/parts.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

struct _DrtSummaryPane {
    DrtPane parent_instance;
    GtkLabel *program;
    GtkLabel *device;
    GtkMenuButton *streams;
    GtkLabel *rate;
    GtkLabel *scope;
    GtkLabel *frame_time;
    GtkLabel *gpu_time;
    GtkLabel *commands;
    GtkLabel *commands_caption;
    GtkLabel *overhead;
    GtkWidget *overhead_button;
    GtkWidget *dot;
    GtkLabel *state;
    GtkLabel *size;
    GSimpleAction *stream_action;
    uint32_t stream_count; /* in the menu */
    DrtGrowth growth;
};

G_DEFINE_FINAL_TYPE(DrtSummaryPane, drt_summary_pane, DRT_TYPE_PANE)

static void show_figure(GtkLabel *label, const char *text)
{
    drt_label_update(label, *text ? text : "—");
}

static void show_streams(DrtSummaryPane *self, const DrtSessionInfo *info, uint32_t current)
{
    g_simple_action_set_state(self->stream_action, g_variant_new_uint32(current));
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->stream_count; i++)
        count += drt_stream_has_frames(&info->streams[i]);
    if (count == self->stream_count)
        return;
    self->stream_count = count;

    g_autoptr(GMenu) menu = g_menu_new();
    for (uint32_t i = 0; i < info->stream_count; i++) {
        const DrtStream *stream = &info->streams[i];
        if (!drt_stream_has_frames(stream))
            continue;
        g_autoptr(GString) label = g_string_new(NULL);
        g_string_printf(label, "%u · %.40s (%u)", stream->id, stream->about.process,
                        stream->about.pid);
        if (*stream->about.api)
            g_string_append_printf(label, " · %s", stream->about.api);
        if (stream->about.flags & DRT_STREAM_INNER)
            g_string_append(label, _(", beneath another stream"));
        if (*stream->about.device)
            g_string_append_printf(label, " · %.60s", stream->about.device);
        /* In a menu an underscore marks a mnemonic. */
        g_string_replace(label, "_", "__", 0);
        g_autofree char *valid = g_utf8_make_valid(label->str, -1);
        g_autoptr(GMenuItem) item = g_menu_item_new(valid, NULL);
        g_menu_item_set_action_and_target(item, "summary.stream", "u", stream->id);
        g_menu_append_item(menu, item);
    }
    gtk_menu_button_set_menu_model(self->streams, G_MENU_MODEL(menu));
    gtk_widget_set_visible(GTK_WIDGET(self->streams), count > 1);
}

static void show_statistics(DrtSummaryPane *self, DrtDocument *document)
{
    const DrtSummary *summary = drt_document_get_summary(document);
    if (!summary)
        return;
    int64_t mean_ns = summary->statistics.frame_time.mean_ns;
    show_figure(self->overhead, drt_format_share(summary->overhead.share).text);
    show_figure(self->rate, drt_format_rate(mean_ns).text);
    show_figure(self->frame_time, drt_format_duration(mean_ns).text);
    show_figure(self->gpu_time, drt_format_duration(summary->statistics.gpu_busy.mean_ns).text);

    g_autofree char *recent = g_strdup_printf(_("Last %d s"), DRT_RECENT_S);
    drt_label_update(self->scope, summary->is_selection                 ? _("Selection")
                                  : drt_document_is_recording(document) ? recent
                                                                        : _("All frames"));
}

static void show_state(DrtSummaryPane *self, DrtDocument *document)
{
    const DrtSessionInfo *info = drt_document_get_info(document);
    DrtRecorder *recorder = drt_document_get_recorder(document);
    gboolean recording = drt_document_is_recording(document);
    uint32_t frames = drt_frame_list_get_counted(drt_document_get_stream(document)->frames);
    g_autofree char *count =
        g_strdup_printf(ngettext("%s frame", "%s frames", frames), drt_format_count(frames).text);
    g_autofree char *size = NULL;

    if (recording && recorder) {
        const DrtRecorderStatus *status = drt_recorder_get_status(recorder);
        int64_t keep_ns = drt_document_get_recipe(document)->keep_ns;
        const DrtText saved = drt_format_size(status->size_bytes);
        const uint64_t bytes_per_s =
            drt_growth_measure(&self->growth, g_get_monotonic_time(), status->size_bytes);
        if (keep_ns > 0)
            size = g_strdup_printf(_("%s · last %d s"), saved.text, (int)(keep_ns / 1000000000));
        else if (bytes_per_s)
            size = g_strdup_printf(_("%s · %s/s"), saved.text, drt_format_size(bytes_per_s).text);
        else
            size = g_strdup(saved.text);
    } else if (*info->imported_from) {
        size = g_strdup_printf(_("From %s"), info->imported_from);
    } else {
        size = g_strdup_printf(recording ? "%s" : _("Saved · %s"),
                               drt_format_size(info->size_bytes).text);
    }
    gtk_widget_set_visible(self->dot, recording);
    drt_label_update(self->state, recording ? C_("going on now", "Recording")
                                  : drt_stream_has_only_counters(drt_document_get_stream(document))
                                      ? _("Counters only")
                                      : count);
    drt_label_update(self->size, size);
}

static void drt_summary_pane_changed(DrtPane *pane)
{
    DrtSummaryPane *self = DRT_SUMMARY_PANE(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    const DrtStream *stream = drt_document_get_stream(document);
    if (!stream)
        return;
    const DrtSessionInfo *info = drt_document_get_info(document);
    const char *process = *stream->about.process ? stream->about.process : info->program;
    const gboolean is_named = *info->title && !g_str_equal(info->title, info->program);
    drt_label_update(self->program, is_named ? info->title : process);
    const DrtRecipe *recipe = drt_document_get_recipe(document);
    g_autofree char *device =
        DRT_JOIN_FACTS(is_named ? process : NULL, stream->about.device,
                       recipe && recipe->machine ? drt_machine_get_host(recipe->machine) : NULL);
    drt_label_update(self->device, device);
    gtk_widget_set_visible(self->overhead_button,
                           drt_stream_has_frames(stream) && !*info->imported_from);
    show_streams(self, info, stream->id);
    show_statistics(self, document);
    show_state(self, document);
}

static void drt_summary_pane_selected(DrtPane *pane, DrtReveal reveal)
{
    DrtSummaryPane *self = DRT_SUMMARY_PANE(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    const DrtFrame *frame = drt_selection_get_frame(drt_document_get_selection(document));
    if (!frame) {
        GtkLabel *figures[] = {self->rate, self->frame_time, self->gpu_time, self->commands,
                               self->overhead};
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
            show_figure(figures[i], "");
        return;
    }
    const DrtTotals *all = &drt_document_get_stream(document)->counts;
    gboolean computes =
        drt_totals_get(all, DRT_KIND_DRAW) == 0 && drt_totals_get(all, DRT_KIND_DISPATCH) > 0;
    uint64_t count = drt_totals_get(&frame->counts, computes ? DRT_KIND_DISPATCH : DRT_KIND_DRAW);
    show_figure(self->commands, drt_document_get_stream(document)->lacks_counts
                                    ? ""
                                    : drt_format_count(count).text);
    drt_label_update(self->commands_caption,
                     computes ? _("Dispatches in frame") : _("Draws in frame"));
}

static void on_stream_chosen(DrtSummaryPane *self, GVariant *id)
{
    drt_document_set_stream(drt_pane_get_document(self), g_variant_get_uint32(id));
}

static void drt_summary_pane_class_init(DrtSummaryPaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    DRT_PANE_CLASS(klass)->changed = drt_summary_pane_changed;
    DRT_PANE_CLASS(klass)->selected = drt_summary_pane_selected;

    g_type_ensure(DRT_TYPE_OVERHEAD_PANE);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/summary-pane.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, program);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, device);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, streams);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, rate);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, scope);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, frame_time);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, gpu_time);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, commands);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, commands_caption);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, dot);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, overhead);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, overhead_button);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, state);
    gtk_widget_class_bind_template_child(widget_class, DrtSummaryPane, size);
}

static void drt_summary_pane_init(DrtSummaryPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
    g_autoptr(GSimpleAction) action =
        g_simple_action_new_stateful("stream", G_VARIANT_TYPE_UINT32, g_variant_new_uint32(0));
    g_signal_connect_swapped(action, "change-state", G_CALLBACK(on_stream_chosen), self);
    g_action_map_add_action(G_ACTION_MAP(group), G_ACTION(action));
    gtk_widget_insert_action_group(GTK_WIDGET(self), "summary", G_ACTION_GROUP(group));
    self->stream_action = action;
}
