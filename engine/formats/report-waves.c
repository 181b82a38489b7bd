/* The report's section on a thread trace. */
#include "config.h"

#include "engine/analysis/wave-summary.h"
#include "engine/formats/report-parts.h"
#include "engine/wire/each.h"

static DrtWaveTrace *load(const DrtReport *report, DrtSession *session)
{
    return report->stream->has_waves ? drt_wave_trace_load(session, report->stream->id, NULL)
                                     : NULL;
}

static void add_engines(GString *out, const DrtWaveTrace *trace)
{
    const char *cells[DRT_WAVE_FIGURES + 1] = {NULL};
    drt_text_add_heading(out, _("Shader engines (occupancy in waves, times in cycles)"));
    for (DrtWaveFigure figure = 0; figure < DRT_WAVE_FIGURES; figure++)
        cells[figure] = _(drt_wave_figures[figure].title);
    drt_text_add_row(out, cells, "");
    for (uint32_t i = 0; i < trace->engine_count; i++) {
        DrtText texts[DRT_WAVE_FIGURES];
        for (DrtWaveFigure figure = 0; figure < DRT_WAVE_FIGURES; figure++) {
            texts[figure] =
                drt_format_counter(drt_wave_trace_get_figure(trace, &trace->engines[i], figure),
                                   drt_wave_figures[figure].unit);
            cells[figure] = texts[figure].text;
        }
        g_autofree char *name = g_strdup_printf(_("Engine %u"), trace->engines[i].number);
        drt_text_add_row(out, cells, name);
    }
}

static void add_classes(GString *out, const DrtWaveTrace *trace)
{
    DrtWaveShare shares[DRT_WAVE_SHARES];
    const uint32_t count = drt_wave_costs_rank(&trace->costs, shares);
    g_autofree char *sample = drt_wave_trace_dup_sample(trace);
    drt_text_add_heading(out, _("Instructions"));
    drt_text_add_paragraph(out, 2, sample);
    if (count)
        drt_text_add_row(out, DRT_CELLS(_("Share"), _("Cycles"), _("Stalled"), _("Count")), "");
    DRT_FOR_EACH (const DrtWaveShare, share, shares, count) {
        const bool is_class = share->type != DRT_BETWEEN_INSTRUCTIONS;
        const DrtText stalled = drt_format_count(share->total.stall_cycles);
        const DrtText instructions = drt_format_count(share->total.instructions);
        drt_text_add_row(out,
                         DRT_CELLS(drt_format_share(share->share).text,
                                   drt_format_count(share->total.cycles).text,
                                   is_class ? stalled.text : "", is_class ? instructions.text : ""),
                         _(drt_instruction_classes[share->type].name));
    }
}

void drt_waves_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    g_autoptr(DrtWaveTrace) trace = load(report, session);
    if (!trace)
        return;
    g_autofree char *headline = drt_wave_trace_dup_headline(trace);
    g_autofree char *verdict = drt_wave_trace_dup_verdict(trace);
    g_autofree char *clock = drt_wave_trace_dup_clock(trace);
    g_autofree char *markers = drt_wave_trace_dup_markers(trace);
    drt_text_add_fact(out, _("Trace"), trace->format);
    drt_text_add_fact(out, _("Markers"), markers);
    drt_text_add_heading(out, headline);
    drt_text_add_paragraph(out, 2, verdict);
    if (!trace->unit_count)
        return;
    drt_text_add_paragraph(out, 2, clock);
    add_engines(out, trace);
    add_classes(out, trace);
}

static void add_figures(JsonBuilder *json, const DrtWaveTrace *trace, const DrtWaveEngine *engine)
{
    for (DrtWaveFigure figure = 0; figure < DRT_WAVE_FIGURES; figure++) {
        const double value = drt_wave_trace_get_figure(trace, engine, figure);
        if (figure == DRT_WAVES_MEAN_OCCUPANCY || figure == DRT_WAVES_MEAN_LIFETIME || isnan(value))
            drt_json_add_number(json, drt_wave_figures[figure].id, value);
        else
            drt_json_add_integer(json, drt_wave_figures[figure].id, (int64_t)value);
    }
}

static void add_shares(JsonBuilder *json, const DrtWaveCosts *costs)
{
    DrtWaveShare shares[DRT_WAVE_SHARES];
    const uint32_t count = drt_wave_costs_rank(costs, shares);
    drt_json_add_integer(json, "traced_waves", (int64_t)costs->waves);
    drt_json_begin_array(json, "instructions");
    DRT_FOR_EACH (const DrtWaveShare, share, shares, count) {
        json_builder_begin_object(json);
        drt_json_add_text(json, "class", drt_instruction_classes[share->type].id);
        drt_json_add_integer(json, "count", (int64_t)share->total.instructions);
        drt_json_add_integer(json, "cycles", (int64_t)share->total.cycles);
        drt_json_add_integer(json, "stall_cycles", (int64_t)share->total.stall_cycles);
        drt_json_add_number(json, "percent", share->share * 100);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

void drt_waves_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    g_autoptr(DrtWaveTrace) trace = load(report, session);
    if (!trace)
        return;
    drt_json_add_integer(json, "waves",
                         (int64_t)drt_wave_trace_get_figure(trace, NULL, DRT_WAVES_COUNT));
    drt_json_begin_object(json, "thread_trace");
    drt_json_add_text(json, "format", trace->format);
    drt_json_add_integer(json, "clock_hz",
                         trace->clock_hz ? (int64_t)trace->clock_hz : DRT_UNMEASURED);
    add_figures(json, trace, NULL);
    drt_json_begin_array(json, "engines");
    for (uint32_t i = 0; i < trace->engine_count; i++) {
        json_builder_begin_object(json);
        drt_json_add_integer(json, "engine", trace->engines[i].number);
        add_figures(json, trace, &trace->engines[i]);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
    add_shares(json, &trace->costs);
    drt_json_begin_object(json, "markers");
    for (DrtKind kind = 0; kind < DRT_KIND_COUNT; kind++) {
        if (trace->markers[kind])
            drt_json_add_integer(json, drt_kind_name(kind), (int64_t)trace->markers[kind]);
    }
    json_builder_end_object(json);
    json_builder_end_object(json);
}
