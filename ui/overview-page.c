/* The Overview page: the report on the selected range, or on all frames. */
#include "config.h"

#include "engine/analysis/verdict.h"
#include "ui/overview-cards.h"
#include "ui/pages.h"
#include "ui/parts.h"
#include "ui/wording.h"
#include "widgets/share-bar.h"

#include <glib/gi18n.h>

/* While recording, the next report waits this long, and this many times as long as the last took.
 */
#define LIVE_PERIOD_MS 1000
#define LIVE_REST_RATIO 25

enum {
    FIGURE_AVERAGE,
    FIGURE_LOW,
    FIGURE_LOWEST,
    FIGURE_MEDIAN,
    FIGURE_P95,
    FIGURE_P99,
    FIGURE_LONGEST,
    FIGURE_LATENCY,
    FIGURES
};

typedef struct {
    uint32_t stream;
    DrtFrameRange range; /* empty for all */
    DrtSessionInfo *info;
} Subject;

typedef struct {
    Subject subject;
    DrtReport *report;
    DrtOverhead overhead;
    int64_t took_us;
} ReportJob;

#define DRT_TYPE_OVERVIEW_PAGE (drt_overview_page_get_type())
G_DECLARE_FINAL_TYPE(DrtOverviewPage, drt_overview_page, DRT, OVERVIEW_PAGE, DrtPane)

struct _DrtOverviewPage {
    DrtPane parent_instance;
    GtkStack *stack;
    GtkLabel *waiting, *headline, *verdict, *scope, *definitions, *pacing, *bounds_note;
    GtkWidget *all_button, *figure_box, *histogram_box, *bounds_box, *legend;
    DrtColumnChart *histogram, *bounds;
    DrtCardList *findings, *hitches, *passes, *pipelines, *commands, *queues, *threads, *counts;
    GtkGrid *setup;
    GtkLabel *figures[FIGURES];
    GtkLabel *shares[DRT_BOUNDS];

    Subject asked;
    DrtReport *report;
    guint rest_source;
};

G_DEFINE_FINAL_TYPE(DrtOverviewPage, drt_overview_page, DRT_TYPE_PANE)

static void show_figures(DrtOverviewPage *self, const DrtReport *report)
{
    const DrtDistribution *times = &report->statistics.frame_time;
    const DrtText texts[FIGURES] = {
        drt_format_rate(times->mean_ns),           drt_format_rate(times->worst_percent_ns),
        drt_format_rate(times->worst_permille_ns), drt_format_duration(times->median_ns),
        drt_format_duration(times->p95_ns),        drt_format_duration(times->p99_ns),
        drt_format_duration(times->max_ns),        drt_format_duration(report->latency.median_ns),
    };
    for (int i = 0; i < FIGURES; i++)
        drt_label_update(self->figures[i], *texts[i].text ? texts[i].text : "—");
    gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->figures[FIGURE_LATENCY])),
                           report->latency.samples > 0);
    g_autofree char *frames = drt_report_describe_frames(report);
    g_autofree char *definitions = g_strjoin(" ", drt_describe_lows(), frames, NULL);
    drt_label_update(self->definitions, g_strstrip(definitions));
    gtk_widget_set_visible(gtk_widget_get_parent(self->figure_box), times->samples > 0);
}

static void show_charts(DrtOverviewPage *self, const DrtReport *report)
{
    const DrtBounds *bounds = &report->bounds;
    g_autofree char *pacing = drt_report_describe_pacing(report);
    gtk_widget_set_visible(self->histogram_box, report->statistics.frame_time.samples > 0);
    if (report->statistics.frame_time.samples)
        drt_show_histogram(self->histogram, report);
    drt_label_update(self->pacing, pacing);

    gtk_widget_set_visible(self->bounds_box,
                           bounds->frames[DRT_BOUND_UNKNOWN] < bounds->sample.read);
    drt_show_bounds(self->bounds, report);
    for (DrtBound bound = 0; bound < DRT_BOUNDS; bound++) {
        g_autofree char *text = g_strdup_printf(
            "%s %s", drt_bound_get_label(bound),
            drt_format_share((double)bounds->frames[bound] / MAX(bounds->sample.read, 1)).text);
        drt_label_update(self->shares[bound], text);
        gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->shares[bound])),
                               bounds->frames[bound] > 0);
    }
    g_autofree char *sample = drt_frame_sample_describe(bounds->sample);
    drt_label_update(self->bounds_note, sample);
    gtk_widget_set_visible(GTK_WIDGET(self->bounds_note),
                           bounds->sample.read < bounds->sample.eligible);
}

static void show_report(DrtOverviewPage *self, const DrtOverhead *overhead)
{
    const DrtReport *report = self->report;
    DrtHues *hues = drt_document_get_hues(drt_pane_get_document(self));
    g_autofree char *range = drt_frames_dup_title(report->first_frame, report->frame_count);
    drt_label_update(self->headline, report->headline);
    drt_label_update(self->verdict, report->verdict);
    drt_label_update(self->scope,
                     report->is_whole ? _("All frames. Drag in the strip for a range.") : range);
    gtk_widget_set_visible(self->all_button, !report->is_whole);
    show_figures(self, report);
    show_charts(self, report);
    drt_show_findings(self->findings, report);
    drt_show_hitches(self->hitches, report);
    drt_show_passes(self->passes, report, hues);
    drt_show_pipelines(self->pipelines, report, hues);
    drt_show_commands(self->commands, report, hues);
    drt_show_queues(self->queues, report);
    drt_show_threads(self->threads, report);
    drt_show_counts(self->counts, report);
    drt_show_setup(self->setup, report, overhead);
    gtk_stack_set_visible_child_name(self->stack, "report");
}

static gboolean run_report(gpointer data, DrtSession *session, GError **error)
{
    ReportJob *job = data;
    DrtFrameRange range = job->subject.range;
    int64_t start_us = g_get_monotonic_time();
    job->report = drt_report_new(session, job->subject.stream, range.first,
                                 range.count ? range.count : UINT32_MAX, NULL, error);
    const DrtReport *report = job->report;
    if (!report)
        return FALSE;
    drt_session_begin(session);
    job->overhead =
        drt_overhead_read(session, report->stream, report->first_frame, report->frame_count);
    job->took_us = g_get_monotonic_time() - start_us;
    return drt_session_end(session, error);
}

static void update(DrtPane *pane);

static void on_rested(gpointer data)
{
    DRT_OVERVIEW_PAGE(data)->rest_source = 0;
    if (gtk_widget_get_mapped(data))
        update(data);
}

static void on_report(gpointer owner, gpointer data)
{
    DrtOverviewPage *self = owner;
    ReportJob *job = data;
    if (job->subject.stream != self->asked.stream)
        return;
    g_clear_pointer(&self->report, drt_report_unref);
    self->report = g_steal_pointer(&job->report);
    show_report(self, &job->overhead);
    g_clear_handle_id(&self->rest_source, g_source_remove);
    if (self->report->info->state == DRT_SESSION_RECORDING)
        self->rest_source = g_timeout_add_once(
            MAX(LIVE_PERIOD_MS, job->took_us * LIVE_REST_RATIO / 1000), on_rested, self);
}

static void report_job_free(gpointer data)
{
    g_clear_pointer(&((ReportJob *)data)->report, drt_report_unref);
    g_free(data);
}

static const DrtJobType report_job = {run_report, on_report, report_job_free};

static void update(DrtPane *pane)
{
    DrtOverviewPage *self = DRT_OVERVIEW_PAGE(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    const DrtStream *stream = drt_document_get_stream(document);
    if (!stream)
        return;
    drt_label_update(self->waiting, drt_document_get_error(document)
                                        ? _("There is no overview, for the reason above. The "
                                            "timeline may still show some frames.")
                                        : _("Reading the session…"));
    DrtFrameRange range = drt_document_get_selection(document)->range;
    Subject subject = {stream->id, range.count ? range : (DrtFrameRange){0},
                       drt_document_get_info(document)};
    gboolean is_same = subject.stream == self->asked.stream &&
                       subject.range.first == self->asked.range.first &&
                       subject.range.count == self->asked.range.count;
    gboolean rests = self->rest_source && subject.info->state == DRT_SESSION_RECORDING;
    if (is_same && (subject.info == self->asked.info || rests))
        return;
    if (subject.stream != self->asked.stream)
        gtk_stack_set_visible_child_name(self->stack, "waiting");
    g_clear_pointer(&self->asked.info, drt_session_info_unref);
    self->asked = subject;
    drt_session_info_ref(subject.info);
    /* It rests while the job runs, too. */
    if (!self->rest_source && subject.info->state == DRT_SESSION_RECORDING)
        self->rest_source = g_timeout_add_once(LIVE_PERIOD_MS, on_rested, self);
    drt_pane_submit(pane, &report_job, g_memdup2(&(ReportJob){subject}, sizeof(ReportJob)));
}

static void drt_overview_page_selected(DrtPane *pane, DrtReveal reveal)
{
    update(pane);
}

static void go_to(DrtOverviewPage *self, DrtEventRef event, uint32_t frame)
{
    if (event.track)
        drt_pane_go_to_event(self, event);
    else
        drt_pane_go_to_frames(self, (DrtFrameRange){frame, 1});
}

static void on_finding(DrtOverviewPage *self, guint row)
{
    const DrtFinding *finding = &self->report->findings.found[row];
    if (finding->kind == DRT_FINDING_MEMORY_BUDGET)
        drt_pane_go_to_page(self, "memory", 0);
    else
        go_to(self, finding->event, finding->frame);
}

static void on_hitch(DrtOverviewPage *self, guint row)
{
    go_to(self, self->report->hitches[row].culprit, self->report->hitches[row].frame);
}

static void on_cost(DrtOverviewPage *self, guint row, DrtCardList *list)
{
    gboolean is_pass = list == self->passes;
    const DrtCost *cost = &(is_pass ? self->report->passes : self->report->pipelines)[row];
    drt_pane_go_to_costliest(self, is_pass ? DRT_KIND_PASS : DRT_KIND_PIPELINE, cost->id,
                             cost->max_frame);
}

static void on_command(DrtOverviewPage *self, guint row)
{
    drt_pane_go_to_event(self, self->report->commands.costliest[row].longest);
}

static void on_bin(DrtOverviewPage *self, guint bin)
{
    drt_pane_go_to_frames(self, (DrtFrameRange){self->report->pacing.histogram.longest[bin], 1});
}

static void on_part(DrtOverviewPage *self, guint index)
{
    const DrtBoundPart *part = &self->report->bounds.parts[index];
    drt_pane_go_to_frames(self, (DrtFrameRange){part->first, part->count});
}

static void on_all_frames(DrtOverviewPage *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    if (drt_document_get_node(document))
        drt_document_widen_selection(document);
    drt_document_widen_selection(document);
}

/* What bound the frame, for the details beside the timeline. */
static void add_facts(DrtFactList *card, DrtDocument *document, const DrtTree *tree, uint32_t node)
{
    const DrtActivity *activity = &tree->activity;
    if (node != DRT_NO_NODE || activity->bound == DRT_BOUND_UNKNOWN)
        return;
    drt_fact_list_begin(card, _("Where Its Time Went"));
    drt_fact_list_add(card, _("Bound by"), drt_bound_get_label(activity->bound));
    drt_fact_list_add_explained(
        card, _("GPU working"), drt_format_duration(activity->gpu_ns).text,
        _("While this frame lasted on the CPU, so also on the work of earlier frames"));
    if (!activity->thread)
        return;
    int64_t blocked_ns = drt_activity_get_blocked_ns(activity);
    drt_fact_list_add(card, _("CPU working"),
                      drt_format_duration(drt_activity_get_own_ns(
                                              activity, drt_frame_get_time_ns(&tree->frame.time)))
                          .text);
    drt_fact_list_add(card, _("Waiting for GPU"),
                      drt_format_duration(blocked_ns - activity->held_ns).text);
    drt_fact_list_add(card, _("Other waiting"), drt_format_duration(activity->held_ns).text);
}

const DrtPage drt_overview_page = {
    "overview",
    N_("Overview"),
    "drawtime-overview-symbolic",
    '1',
    DRT_PAGE_STRIP,
    drt_overview_page_get_type,
    .add_facts = add_facts,
};

static void drt_overview_page_map(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(drt_overview_page_parent_class)->map(widget);
    update(DRT_PANE(widget));
}

static void drt_overview_page_dispose(GObject *object)
{
    DrtOverviewPage *self = DRT_OVERVIEW_PAGE(object);
    g_clear_handle_id(&self->rest_source, g_source_remove);
    g_clear_pointer(&self->asked.info, drt_session_info_unref);
    g_clear_pointer(&self->report, drt_report_unref);
    G_OBJECT_CLASS(drt_overview_page_parent_class)->dispose(object);
}

#define BIND(child) gtk_widget_class_bind_template_child(widget_class, DrtOverviewPage, child)

static void drt_overview_page_class_init(DrtOverviewPageClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_overview_page_dispose;
    widget_class->map = drt_overview_page_map;
    DRT_PANE_CLASS(klass)->changed = update;
    DRT_PANE_CLASS(klass)->selected = drt_overview_page_selected;

    g_type_ensure(DRT_TYPE_CARD_LIST);
    g_type_ensure(DRT_TYPE_COLUMN_CHART);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/overview-page.ui");
    BIND(stack);
    BIND(waiting);
    BIND(headline);
    BIND(verdict);
    BIND(scope);
    BIND(definitions);
    BIND(pacing);
    BIND(bounds_note);
    BIND(all_button);
    BIND(figure_box);
    BIND(histogram_box);
    BIND(bounds_box);
    BIND(legend);
    BIND(histogram);
    BIND(bounds);
    BIND(findings);
    BIND(hitches);
    BIND(passes);
    BIND(pipelines);
    BIND(commands);
    BIND(queues);
    BIND(threads);
    BIND(counts);
    BIND(setup);
    gtk_widget_class_bind_template_callback(widget_class, on_finding);
    gtk_widget_class_bind_template_callback(widget_class, on_hitch);
    gtk_widget_class_bind_template_callback(widget_class, on_cost);
    gtk_widget_class_bind_template_callback(widget_class, on_command);
    gtk_widget_class_bind_template_callback(widget_class, on_bin);
    gtk_widget_class_bind_template_callback(widget_class, on_part);
    gtk_widget_class_bind_template_callback(widget_class, on_all_frames);
}

static GtkLabel *append_label(GtkWidget *box, const char *text, const char **styles)
{
    GtkLabel *label = g_object_new(GTK_TYPE_LABEL, "label", text, "css-classes", styles, NULL);
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(label));
    return label;
}

static void drt_overview_page_init(DrtOverviewPage *self)
{
    static const char *const captions[FIGURES][2] = {
        {NC_("of frames", "Average"), N_("Frames divided by their time")},
        /* xgettext:no-c-format */
        {NC_("of frames", "1 % low"), N_("The rate of the longest hundredth of the frames")},
        /* xgettext:no-c-format */
        {NC_("of frames", "0.1 % low"), N_("The rate of the longest thousandth of the frames")},
        {NC_("of frames", "Median"), N_("Half of the frames take no longer")},
        {NC_("of frames", "p95"), N_("95 of 100 frames take no longer")},
        {NC_("of frames", "p99"), N_("99 of 100 frames take no longer")},
        {NC_("of frames", "Longest"), N_("The longest frame")},
        {NC_("of frames", "Latency"),
         N_("The median time from a frame’s last submit until it is shown")},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    for (int i = 0; i < FIGURES; i++) {
        GtkWidget *box = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                      "tooltip-text", _(captions[i][1]), NULL);
        self->figures[i] = append_label(box, "", (const char *[]){"figure", "numeric", NULL});
        append_label(box, g_dpgettext2(NULL, "of frames", captions[i][0]),
                     (const char *[]){"caption", "secondary", NULL});
        gtk_box_append(GTK_BOX(self->figure_box), box);
    }
    for (DrtBound bound = 0; bound < DRT_BOUNDS; bound++) {
        GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 5);
        GtkWidget *swatch = drt_share_bar_new();
        gtk_widget_add_css_class(swatch, "swatch");
        drt_share_bar_set(DRT_SHARE_BAR(swatch), 1, drt_bound_get_hue(bound));
        gtk_box_append(GTK_BOX(box), swatch);
        self->shares[bound] = append_label(box, "", (const char *[]){"caption", "numeric", NULL});
        gtk_label_set_ellipsize(self->shares[bound], PANGO_ELLIPSIZE_START);
        gtk_box_append(GTK_BOX(self->legend), box);
    }
}
