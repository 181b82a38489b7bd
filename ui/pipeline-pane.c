#include "config.h"

#include "ui/pipeline-pane.h"

#include "engine/analysis/pipeline-summary.h"
#include "ui/card-flow.h"
#include "ui/code-pane.h"
#include "ui/parts.h"

#include <glib/gi18n.h>

typedef struct {
    uint32_t stream;
    uint32_t pipeline;
    DrtPipelineDetails *details;
} DetailsJob;

struct _DrtPipelinePane {
    DrtPane parent_instance;
    GtkStack *content;
    GtkLabel *title;
    GtkLabel *subtitle;
    GtkWidget *run_button;
    GtkStack *tabs;
    DrtCardFlow *summary;
    DrtCardFlow *state;
    AdwStatusPage *no_state;
    DrtCodePane *code;
    DrtCardFlow *statistics;
    AdwStatusPage *no_statistics;

    DrtPipelines *pipelines;
    const DrtPipeline *pipeline;
    DrtPipelineCounters *counters;
    DrtPipelineDetails *details;
    uint32_t details_stream;
};

G_DEFINE_FINAL_TYPE(DrtPipelinePane, drt_pipeline_pane, DRT_TYPE_PANE)

static gboolean is_wanted(DrtPipelinePane *self, uint32_t stream, const DrtPipelineDetails *details)
{
    return details && self->pipeline && details->pipeline == self->pipeline->id &&
           stream == self->pipelines->stream;
}

static void show_summary(DrtPipelinePane *self)
{
    const DrtPipeline *pipeline = self->pipeline;
    g_autofree char *subtitle =
        g_strdup_printf("%s%s%s", drt_pipeline_get_label(pipeline), pipeline->hash ? " · " : "",
                        pipeline->hash ? drt_format_hash(pipeline->hash).text : "");
    drt_label_update(self->title, pipeline->name);
    drt_label_update(self->subtitle, subtitle);
    gtk_widget_set_sensitive(self->run_button, pipeline->tally.frames > 0);

    g_autoptr(GStringChunk) pool = g_string_chunk_new(1024);
    g_autoptr(GArray) groups =
        drt_pipeline_summarise(pipeline, self->details, self->counters, pool);
    /* Of a thread trace's pipeline, only the registers are known. */
    if (groups->len)
        drt_card_flow_fill(self->summary, (const DrtFactGroup *)groups->data, groups->len);
    else
        drt_card_flow_fill(self->summary, self->details->executables,
                           self->details->executable_count);
    gtk_stack_set_visible_child_name(self->content, "pipeline");
}

/* The cards and the page that stands in for them share a box. */
static void show_groups(DrtCardFlow *cards, AdwStatusPage *empty, const DrtFactGroup *groups,
                        uint32_t count, const char *title, const char *explanation)
{
    drt_card_flow_fill(cards, groups, count);
    drt_status_page_update(empty, title, explanation);
    gtk_widget_set_visible(GTK_WIDGET(empty), count == 0);
    gtk_widget_set_visible(gtk_widget_get_prev_sibling(GTK_WIDGET(empty)), count > 0);
}

static gboolean load_details(gpointer data, DrtSession *session, GError **error)
{
    DetailsJob *job = data;
    job->details = drt_pipeline_details_load(session, job->stream, job->pipeline, error);
    return job->details != NULL;
}

static void on_details(gpointer pane, gpointer data)
{
    DrtPipelinePane *self = pane;
    DetailsJob *job = data;
    const DrtPipelineDetails *details = job->details;
    if (!is_wanted(self, job->stream, details))
        return;
    /* While recording, the rest of a pipeline may come a moment after its name. */
    gboolean is_news = !is_wanted(self, self->details_stream, self->details) ||
                       self->details->code_count != details->code_count ||
                       self->details->executable_count != details->executable_count ||
                       self->details->is_described != details->is_described;
    if (!is_news)
        return;
    g_clear_pointer(&self->details, drt_pipeline_details_unref);
    self->details = g_steal_pointer(&job->details);
    self->details_stream = job->stream;
    show_summary(self);
    show_groups(self->state, self->no_state, details->states, details->state_count, _("No State"),
                drt_pipeline_explain_no_state(details));
    show_groups(self->statistics, self->no_statistics, details->executables,
                details->executable_count, _("No Statistics"),
                drt_pipeline_explain_no_statistics(details));
    drt_code_pane_set_details(self->code, self->details);
}

static void details_job_free(gpointer data)
{
    DetailsJob *job = data;
    g_clear_pointer(&job->details, drt_pipeline_details_unref);
    g_free(job);
}

static const DrtJobType details_job = {load_details, on_details, details_job_free};

static void forget(DrtPipelinePane *self)
{
    self->pipeline = NULL;
    g_clear_pointer(&self->pipelines, drt_pipelines_unref);
    g_clear_pointer(&self->counters, drt_pipeline_counters_unref);
}

void drt_pipeline_pane_show(DrtPipelinePane *self, DrtPipelines *pipelines,
                            const DrtPipeline *pipeline, DrtPipelineCounters *counters)
{
    forget(self);
    if (!pipeline) {
        g_clear_pointer(&self->details, drt_pipeline_details_unref);
        gtk_stack_set_visible_child_name(self->content, "none");
        return;
    }
    self->pipelines = drt_pipelines_ref(pipelines);
    self->pipeline = pipeline;
    self->counters = counters ? drt_pipeline_counters_ref(counters) : NULL;
    if (is_wanted(self, self->details_stream, self->details))
        show_summary(self);
    DetailsJob job = {pipelines->stream, pipeline->id};
    drt_pane_submit(self, &details_job, g_memdup2(&job, sizeof job));
}

void drt_pipeline_pane_go_to_run(DrtPipelinePane *self)
{
    if (self->pipeline && self->pipeline->tally.frames)
        drt_pane_go_to_costliest(self, DRT_KIND_PIPELINE, self->pipeline->id,
                                 self->pipeline->tally.max_frame);
}

void drt_pipeline_pane_find(DrtPipelinePane *self, const char *text)
{
    gtk_stack_set_visible_child(self->tabs, GTK_WIDGET(self->code));
    drt_code_pane_search(self->code, text);
}

gboolean drt_pipeline_pane_search(DrtPipelinePane *self)
{
    return gtk_widget_get_mapped(GTK_WIDGET(self->code)) && self->details->code_count &&
           gtk_widget_activate_action(GTK_WIDGET(self->code), "code.find", NULL);
}

static void drt_pipeline_pane_finalize(GObject *object)
{
    DrtPipelinePane *self = DRT_PIPELINE_PANE(object);
    forget(self);
    g_clear_pointer(&self->details, drt_pipeline_details_unref);
    G_OBJECT_CLASS(drt_pipeline_pane_parent_class)->finalize(object);
}

static void drt_pipeline_pane_class_init(DrtPipelinePaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_pipeline_pane_finalize;
    g_type_ensure(DRT_TYPE_CARD_FLOW);
    g_type_ensure(DRT_TYPE_CODE_PANE);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/pipeline-pane.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinePane, content);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinePane, title);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinePane, subtitle);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinePane, run_button);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinePane, tabs);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinePane, summary);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinePane, state);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinePane, no_state);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinePane, code);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinePane, statistics);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinePane, no_statistics);
    gtk_widget_class_bind_template_callback(widget_class, drt_pipeline_pane_go_to_run);
}

static void drt_pipeline_pane_init(DrtPipelinePane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
