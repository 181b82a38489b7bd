/* The Overview of a thread trace, which has no frame times to sum up. */
#include "config.h"

#include "engine/analysis/report.h"
#include "engine/session/language.h"
#include "engine/wire/each.h"
#include "ui/card-list.h"
#include "ui/pages.h"
#include "ui/parts.h"
#include "ui/waves/instruction-scene.h"

#include <glib/gi18n.h>

#define SHOWN_NOTES 4

#define DRT_TYPE_TRACE_OVERVIEW (drt_trace_overview_get_type())
G_DECLARE_FINAL_TYPE(DrtTraceOverview, drt_trace_overview, DRT, TRACE_OVERVIEW, DrtPane)

struct _DrtTraceOverview {
    DrtPane parent_instance;
    GtkLabel *headline;
    GtkLabel *verdict;
    GtkLabel *clock;
    DrtCardList *notes;
    DrtCardList *classes;
    DrtCardList *engines;
    DrtFactList *facts;
    uint32_t stream; /* that was last asked for */
};

G_DEFINE_FINAL_TYPE(DrtTraceOverview, drt_trace_overview, DRT_TYPE_PANE)

typedef struct {
    uint32_t stream;
    DrtWaveTrace *trace;
} Job;

static void list_classes(DrtCardList *list, const DrtWaveTrace *trace)
{
    DrtWaveShare shares[DRT_WAVE_SHARES];
    const uint32_t count = drt_wave_costs_rank(&trace->costs, shares);
    g_autofree char *sample = drt_wave_trace_dup_sample(trace);
    drt_card_list_begin(list, _("Instructions"), count ? _("share of a wave’s life") : "",
                        DRT_WAVE_SHARES);
    DRT_FOR_EACH (const DrtWaveShare, share, shares, count) {
        const DrtInstructionClassType *type = &drt_instruction_classes[share->type];
        const DrtText value = drt_format_share(share->share);
        drt_card_list_add(list, &(DrtCardRow){_(type->name), value.text, _(type->description),
                                              .has_bar = TRUE, share->share,
                                              drt_instruction_class_get_hue(share->type), TRUE});
    }
    drt_card_list_end(list, trace->unit_count ? sample : "");
}

static DrtText format_figure(const DrtWaveTrace *trace, const DrtWaveEngine *engine,
                             DrtWaveFigure figure)
{
    return drt_format_counter(drt_wave_trace_get_figure(trace, engine, figure),
                              drt_wave_figures[figure].unit);
}

static void list_engines(DrtCardList *list, const DrtWaveTrace *trace)
{
    drt_card_list_begin(list, _("Shader Engines"), _("time with a wave"), DRT_MAX_ENGINES);
    for (uint32_t i = 0; trace->unit_count && i < trace->engine_count; i++) {
        const DrtWaveEngine *engine = &trace->engines[i];
        const DrtText busy =
            drt_format_cycles((double)engine->occupancy.busy_cycles, trace->clock_hz);
        g_autofree char *name = g_strdup_printf(_("Engine %u"), engine->number);
        g_autofree char *detail =
            !engine->occupancy.busy_cycles
                ? g_strdup(_("Idle"))
                : g_strdup_printf(_("Waves: %s · in flight: %s on average, %s at most"),
                                  format_figure(trace, engine, DRT_WAVES_COUNT).text,
                                  format_figure(trace, engine, DRT_WAVES_MEAN_OCCUPANCY).text,
                                  format_figure(trace, engine, DRT_WAVES_PEAK_OCCUPANCY).text);
        drt_card_list_add(list, &(DrtCardRow){name, busy.text, detail, .leads = TRUE});
    }
    drt_card_list_end(list, "");
}

static void list_notes(DrtCardList *list, const DrtSessionInfo *info, uint32_t stream)
{
    drt_card_list_begin(list, C_("on what could not be measured", "Notes"), "", SHOWN_NOTES);
    for (uint32_t i = 0; i < info->note_count; i++) {
        if (!info->notes[i].stream || info->notes[i].stream == stream)
            drt_card_list_add(
                list, &(DrtCardRow){"", .body = drt_translate_message(info->notes[i].text)});
    }
    drt_card_list_end(list, "");
}

static void list_facts(DrtFactList *facts, const DrtSessionInfo *info, const DrtWaveTrace *trace)
{
    const DrtStream *stream = drt_session_info_get_stream(info, trace->stream);
    const double longest = drt_wave_trace_get_figure(trace, NULL, DRT_WAVES_LONGEST_LIFETIME);
    g_autofree char *markers = drt_wave_trace_dup_markers(trace);
    drt_fact_list_begin(facts, _("Trace"));
    drt_fact_list_add(facts, _("Device"), stream ? stream->about.device : NULL);
    drt_fact_list_add(facts, _("Generation"), trace->format);
    drt_fact_list_add(facts, _("Longest wave"), drt_format_cycles(longest, trace->clock_hz).text);
    drt_fact_list_add(facts, _("Markers"), *markers ? markers : _("None"));
    drt_fact_list_end(facts);
}

static gboolean run(gpointer data, DrtSession *session, GError **error)
{
    Job *job = data;
    job->trace = drt_wave_trace_load(session, job->stream, error);
    return job->trace != NULL;
}

static void on_loaded(gpointer owner, gpointer data)
{
    DrtTraceOverview *self = owner;
    const DrtWaveTrace *trace = ((Job *)data)->trace;
    const DrtSessionInfo *info = drt_document_get_info(drt_pane_get_document(self));
    g_autofree char *headline = drt_wave_trace_dup_headline(trace);
    g_autofree char *verdict = drt_wave_trace_dup_verdict(trace);
    g_autofree char *clock = drt_wave_trace_dup_clock(trace);
    drt_label_update(self->headline, headline);
    drt_label_update(self->verdict, verdict);
    drt_label_update(self->clock, clock);
    gtk_widget_set_visible(GTK_WIDGET(self->clock), trace->unit_count > 0);
    list_notes(self->notes, info, trace->stream);
    list_classes(self->classes, trace);
    list_engines(self->engines, trace);
    list_facts(self->facts, info, trace);
}

static void job_free(gpointer data)
{
    g_clear_pointer(&((Job *)data)->trace, drt_wave_trace_unref);
    g_free(data);
}

static void changed(DrtPane *pane)
{
    static const DrtJobType type = {run, on_loaded, job_free};
    DrtTraceOverview *self = DRT_TRACE_OVERVIEW(pane);
    const DrtStream *stream = drt_document_get_stream(drt_pane_get_document(pane));
    if (!stream || stream->id == self->stream)
        return;
    self->stream = stream->id;
    drt_pane_submit(self, &type, g_memdup2(&(Job){stream->id}, sizeof(Job)));
}

static void show_waves(DrtTraceOverview *self)
{
    drt_pane_go_to_page(self, drt_waves_page.name, 0);
}

static void drt_trace_overview_class_init(DrtTraceOverviewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    DRT_PANE_CLASS(klass)->changed = changed;
    g_type_ensure(DRT_TYPE_CARD_LIST);
    g_type_ensure(DRT_TYPE_FACT_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/trace-overview.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtTraceOverview, headline);
    gtk_widget_class_bind_template_child(widget_class, DrtTraceOverview, verdict);
    gtk_widget_class_bind_template_child(widget_class, DrtTraceOverview, clock);
    gtk_widget_class_bind_template_child(widget_class, DrtTraceOverview, notes);
    gtk_widget_class_bind_template_child(widget_class, DrtTraceOverview, classes);
    gtk_widget_class_bind_template_child(widget_class, DrtTraceOverview, engines);
    gtk_widget_class_bind_template_child(widget_class, DrtTraceOverview, facts);
    gtk_widget_class_bind_template_callback(widget_class, show_waves);
}

static void drt_trace_overview_init(DrtTraceOverview *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

const DrtPage drt_trace_overview_page = {
    "trace", N_("Overview"), "drawtime-overview-symbolic", '1', 0, drt_trace_overview_get_type,
};
