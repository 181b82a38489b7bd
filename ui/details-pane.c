#include "config.h"

#include "ui/details-pane.h"

#include "engine/analysis/report.h"
#include "engine/analysis/verdict.h"
#include "engine/session/language.h"
#include "ui/fact-list.h"
#include "ui/pages.h"
#include "ui/parts.h"
#include "ui/wording.h"
#include "widgets/share-bar.h"

#include <glib/gi18n.h>

#define CARD_COUNT 12

struct _DrtDetailsPane {
    DrtPane parent_instance;
    GtkBox *box;
    DrtShareBar *swatch;
    GtkLabel *title;
    GtkLabel *subtitle;
    GtkLabel *explanation;
    GtkWidget *links; /* a button for each page */
    DrtFactList *cards[CARD_COUNT];
    guint card_count; /* begun in this filling */
};

G_DEFINE_FINAL_TYPE(DrtDetailsPane, drt_details_pane, DRT_TYPE_PANE)

static void begin_card(DrtDetailsPane *self, const char *title)
{
    drt_fact_list_begin(self->cards[self->card_count++], title);
}

static void add_text(DrtDetailsPane *self, const char *name, const char *value)
{
    drt_fact_list_add(self->cards[self->card_count - 1], name, value);
}

static void add_pairs(DrtDetailsPane *self, GStrv pairs)
{
    for (GStrv pair = pairs; pair[0] && pair[1]; pair += 2)
        add_text(self, pair[0], pair[1]);
}

static void add_time(DrtDetailsPane *self, const char *name, int64_t duration_ns)
{
    add_text(self, name, drt_format_duration(duration_ns).text);
}

static void add_count(DrtDetailsPane *self, const char *name, uint64_t count)
{
    if (count > 0)
        add_text(self, name, drt_format_count(count).text);
}

static void add_commands(DrtDetailsPane *self, const DrtTotals *totals)
{
    for (size_t i = 0; i < DRT_COMMAND_KINDS; i++)
        add_count(self, drt_kind_get_plural(DRT_KIND_DRAW + i), totals->of[i]);
}

static void set_heading(DrtDetailsPane *self, const char *title, const char *subtitle,
                        const char *explanation)
{
    drt_label_update(self->title, title);
    drt_label_update(self->subtitle, subtitle);
    drt_label_show(self->explanation, explanation);
}

static void add_ancestors(DrtDetailsPane *self, const DrtTree *tree, uint32_t index)
{
    uint32_t path[DRT_MAX_DEPTH];
    size_t length = 0;
    for (uint32_t i = tree->nodes[index].parent; i != DRT_NO_NODE && length < DRT_MAX_DEPTH;
         i = tree->nodes[i].parent)
        path[length++] = i;
    while (length > 0) {
        const DrtNode *node = &tree->nodes[path[--length]];
        add_text(self, drt_kind_get_label(node->event.kind), node->name);
    }
}

/* Of a node, or of the frame for DRT_NO_NODE. */
static void add_counters(DrtDetailsPane *self, uint32_t node)
{
    const DrtTreeCounters *values = drt_document_get_selection(drt_pane_get_document(self))->values;
    begin_card(self, _("Counters"));
    for (uint32_t i = 0; values && i < values->column_count; i++) {
        const DrtCounterColumn *column = &values->columns[i];
        const DrtCounter *counter = drt_catalogue_get(values->counters->catalogue, column->counter);
        DrtText value = drt_format_counter(
            node == DRT_NO_NODE ? column->frame_value : column->values[node], counter->traits.unit);
        g_autofree char *origin =
            node == DRT_NO_NODE ? NULL : drt_tree_counters_dup_origin(values, column, node);
        g_autofree char *text =
            origin ? g_strdup_printf(_("%s, from %s"), value.text, origin) : NULL;
        add_text(self, drt_translate(counter->name), text ?: value.text);
    }
}

static void add_page_facts(DrtDetailsPane *self, const DrtTree *tree, uint32_t node)
{
    for (const DrtPage *const *page = drt_pages; *page; page++) {
        if ((*page)->add_facts) {
            begin_card(self, _((*page)->title));
            (*page)->add_facts(self->cards[self->card_count - 1], drt_pane_get_document(self), tree,
                               node);
        }
    }
}

static void show_links(DrtDetailsPane *self, const DrtSelection *selection)
{
    GtkWidget *button = gtk_widget_get_first_child(self->links);
    gboolean has_any = FALSE;
    for (const DrtPage *const *page = drt_pages; *page; page++) {
        uint64_t item = (*page)->find_item && selection->node != DRT_NO_NODE
                            ? (*page)->find_item(selection->tree, selection->node)
                            : 0;
        gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "(st)", (*page)->name, item);
        gtk_widget_set_visible(button, item != 0);
        has_any |= item != 0;
        button = gtk_widget_get_next_sibling(button);
    }
    gtk_widget_set_visible(self->links, has_any);
}

static void show_event(DrtDetailsPane *self, DrtDocument *document, const DrtTree *tree,
                       uint32_t index)
{
    const DrtNode *node = &tree->nodes[index];
    const DrtEvent *event = &node->event;
    gboolean on_cpu = drt_kind_is_cpu(event->kind);
    g_autofree char *explanation = drt_event_dup_explanation(event->flags);
    g_autofree char *frame = drt_frame_dup_title(tree->frame.number, &tree->frame.time);
    g_autofree char *subtitle = g_strdup_printf("%s · %s", drt_kind_get_label(event->kind), frame);
    gboolean needs_reason = !*explanation && event->duration_ns == DRT_UNMEASURED;
    g_autofree char *title = drt_tree_dup_title(tree, index);
    set_heading(self, title, subtitle,
                needs_reason ? _("This was not timed by itself, so its times are empty. What "
                                 "holds it may have been.")
                             : explanation);
    drt_share_bar_set(self->swatch, 1,
                      drt_hues_get(drt_document_get_hues(document), node->colour, event->kind));

    begin_card(self, _("Times"));
    add_time(self, on_cpu ? _("CPU time") : _("GPU time"), event->duration_ns);
    add_time(self, _("Self time"), node->self_ns);
    add_text(self, _("In detail frames"),
             drt_format_slowdown(drt_document_get_slowdown(document, node)).text);
    add_text(self, _("Share of frame"), drt_format_share(drt_tree_get_share(tree, index)).text);
    add_text(self, _("Start in frame"),
             drt_format_offset(event->start_ns, tree->frame.time.start_ns).text);
    add_text(
        self, _("End in frame"),
        event->start_ns == DRT_UNMEASURED
            ? ""
            : drt_format_offset(event->start_ns + event->duration_ns, tree->frame.time.start_ns)
                  .text);
    g_auto(GStrv) timing = drt_tree_dup_timing(tree, index);
    add_pairs(self, timing);

    add_counters(self, index);

    g_auto(GStrv) arguments = drt_tree_dup_arguments(tree, index);
    const char *command = drt_tree_get_command(tree, index);
    begin_card(self, _("Arguments"));
    if (!g_str_equal(command, node->name) && (on_cpu || drt_kind_is_command(event->kind)))
        add_text(self, _("Command"), command);
    add_text(self, _("Pipeline"), node->pipeline);
    add_pairs(self, arguments);

    if (node->end > index + 1) {
        DrtTotals totals = drt_tree_count_commands(tree, index);
        begin_card(self, _("Contents"));
        add_commands(self, &totals);
    }

    add_page_facts(self, tree, index);

    begin_card(self, _("Path"));
    add_text(self, on_cpu ? _("Thread") : _("Queue"),
             drt_document_get_track_name(document, tree, index));
    add_ancestors(self, tree, index);
}

static void add_session(DrtDetailsPane *self, DrtDocument *document)
{
    const DrtSessionInfo *info = drt_document_get_info(document);
    const DrtStreamDescription *about = &drt_document_get_stream(document)->about;
    g_autoptr(DrtLaunch) launch = drt_launch_new(info->program, info->argv + (*info->argv != NULL));
    g_autofree char *command = drt_launch_dup_command_text(launch);
    g_autofree char *api = g_strdup_printf("%s %s", about->api, about->api_version);
    g_autofree char *file = g_filename_display_name(info->path);
    g_autofree char *when = drt_session_dup_date(info);
    g_autofree char *ending =
        drt_document_is_recording(document) ? NULL : drt_describe_ending(info);

    begin_card(self, _("Session"));
    add_text(self, _("Command"), command);
    add_text(self, _("Device"), about->device);
    add_text(self, _("Driver"), about->driver);
    add_text(self, _("API"), g_strstrip(api));
    add_text(self, _("Engine"), about->engine);
    add_text(self, _("Recorded"), when);
    add_text(self, *info->imported_from ? _("Source") : _("End"), ending);
    g_autofree char *tags = g_strjoinv(", ", (char **)info->tags);
    add_text(self, _("Tags"), tags);
    add_text(self, _("Notes"), info->comment);
    add_text(self, _("File"), file);
}

static void show_frame(DrtDetailsPane *self, DrtDocument *document, const DrtFrame *frame)
{
    g_autofree char *title = drt_frame_dup_title(frame->number, &frame->time);
    g_autofree char *explanation = drt_frame_dup_explanation(&frame->time);
    g_autofree char *subtitle = g_strdup_printf(_("%s mode"), drt_mode_get_label(frame->time.mode));
    gboolean has_mode = !(frame->time.flags & DRT_FRAME_UNFINISHED) &&
                        drt_document_get_stream(document)->track_count > 0;
    set_heading(self, title, has_mode ? subtitle : "", explanation);

    begin_card(self, _("Times"));
    add_time(self, _("Frame time"), drt_frame_get_time_ns(&frame->time));
    add_time(self, _("GPU time"), frame->time.gpu_busy_ns);
    add_text(self, _("Start"), drt_format_time(frame->time.start_ns, 1000000).text);

    begin_card(self, _("Work"));
    add_count(self, _("Submits"), frame->submits);
    add_commands(self, &frame->counts);
    add_count(self, _("Dropped events"), frame->dropped_events);
    add_counters(self, DRT_NO_NODE);
    add_page_facts(self, drt_document_get_selection(document)->tree, DRT_NO_NODE);
    add_session(self, document);
}

static void add_distribution(DrtDetailsPane *self, const char *title, const DrtDistribution *times)
{
    begin_card(self, title);
    add_time(self, _("Mean"), times->mean_ns);
    add_time(self, _("Median"), times->median_ns);
    add_time(self, _("99th percentile"), times->p99_ns);
    add_time(self, _("Shortest"), times->min_ns);
    add_time(self, C_("of frames", "Longest"), times->max_ns);
}

static void show_range(DrtDetailsPane *self, const DrtSummary *summary)
{
    uint32_t frames = summary->statistics.frames;
    g_autofree char *title = drt_frames_dup_title(summary->frames.first, summary->frames.count);
    g_autofree char *subtitle =
        g_strdup_printf(ngettext("%s frame", "%s frames", frames), drt_format_count(frames).text);
    set_heading(self, title, subtitle,
                summary->statistics.traced_frames > 0
                    ? _("Frames that a thread trace or per-draw timing held up stay out of these "
                        "statistics.")
                : summary->statistics.slowed_frames > 0
                    ? _("Detail frames and those that they held up stay out of these statistics.")
                : frames < summary->frames.count
                    ? _("Start-up and unfinished work stay out of these statistics.")
                    : "");
    add_distribution(self, _("Frame Time"), &summary->statistics.frame_time);
    add_distribution(self, _("GPU Time"), &summary->statistics.gpu_busy);
}

static void update(DrtPane *pane)
{
    DrtDetailsPane *self = DRT_DETAILS_PANE(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    const DrtSelection *selection = drt_document_get_selection(document);
    const DrtSummary *summary = drt_document_get_summary(document);
    if (!selection->tree)
        return;

    self->card_count = 0;
    gtk_widget_set_visible(GTK_WIDGET(self->swatch), selection->node != DRT_NO_NODE);
    if (selection->node != DRT_NO_NODE)
        show_event(self, document, selection->tree, selection->node);
    else if (selection->range.count > 0 && summary && summary->is_selection)
        show_range(self, summary);
    else
        show_frame(self, document, &selection->tree->frame);

    show_links(self, selection);
    while (self->card_count < CARD_COUNT)
        begin_card(self, "");
    for (size_t i = 0; i < CARD_COUNT; i++)
        drt_fact_list_end(self->cards[i]);
}

static void drt_details_pane_selected(DrtPane *pane, DrtReveal reveal)
{
    update(pane);
}

static void drt_details_pane_class_init(DrtDetailsPaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    DRT_PANE_CLASS(klass)->changed = update;
    DRT_PANE_CLASS(klass)->counters_changed = update;
    DRT_PANE_CLASS(klass)->selected = drt_details_pane_selected;

    g_type_ensure(DRT_TYPE_SHARE_BAR);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/details-pane.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtDetailsPane, box);
    gtk_widget_class_bind_template_child(widget_class, DrtDetailsPane, swatch);
    gtk_widget_class_bind_template_child(widget_class, DrtDetailsPane, title);
    gtk_widget_class_bind_template_child(widget_class, DrtDetailsPane, subtitle);
    gtk_widget_class_bind_template_child(widget_class, DrtDetailsPane, explanation);
}

static void drt_details_pane_init(DrtDetailsPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->links = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6,
                               "visible", FALSE, NULL);
    for (const DrtPage *const *page = drt_pages; *page; page++) {
        g_autofree char *label = g_strdup_printf(_("Show in %s"), _((*page)->title));
        GtkWidget *button = gtk_button_new_with_label(label);
        gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "(st)", (*page)->name, (guint64)0);
        gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "session.show-item");
        gtk_box_append(GTK_BOX(self->links), button);
    }
    gtk_box_append(self->box, self->links);
    for (size_t i = 0; i < CARD_COUNT; i++) {
        self->cards[i] = g_object_new(DRT_TYPE_FACT_LIST, NULL);
        gtk_box_append(self->box, GTK_WIDGET(self->cards[i]));
    }
}
