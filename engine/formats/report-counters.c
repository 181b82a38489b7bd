/* The counters in a report. */
#include "engine/counters/naming.h"
#include "engine/formats/report-parts.h"
#include "engine/session/language.h"

#include <glib/gi18n.h>
#include <math.h>

#define PASSES_WITH_COUNTERS 5

static const DrtCounter *get_counter(const DrtReport *report, const DrtCounterTotals *total)
{
    return drt_catalogue_get(report->counters->catalogue, total->counter);
}

static bool is_zero(const DrtCounterSummary *summary)
{
    return summary->min == 0 && summary->max == 0;
}

static void add_counters(GString *out, const DrtReport *report, DrtSampling sampling,
                         const char *heading)
{
    uint32_t shown = 0;
    g_autoptr(GString) zeros = g_string_new(NULL);
    for (uint32_t i = 0; i < report->total_count; i++) {
        const DrtCounterSummary *summary = &report->totals[i].summary;
        const DrtCounter *counter = get_counter(report, &report->totals[i]);
        if (counter->traits.sampling != sampling || (isnan(summary->mean) && isnan(summary->min)))
            continue;
        if (!shown++) {
            drt_text_add_heading(out, heading);
            drt_text_add_row(out, DRT_CELLS(_("Min"), _("Mean"), _("Max")), "");
        }
        if (is_zero(summary)) {
            drt_text_add_listed(zeros, drt_translate(counter->name));
            continue;
        }
        g_autofree char *name =
            g_strdup_printf("%s (%s)", drt_translate(counter->name), counter->id);
        drt_text_add_row(out,
                         DRT_CELLS(drt_format_counter(summary->min, counter->traits.unit).text,
                                   drt_format_counter(summary->mean, counter->traits.unit).text,
                                   drt_format_counter(summary->max, counter->traits.unit).text),
                         name);
    }
    if (zeros->len)
        drt_append_line(out, _("  Always 0: %s."), zeros->str);
}

/* A ratio that the driver gives ready-made has no mean, only a range. */
static DrtText format_typical(const DrtCounterSummary *summary, DrtUnit unit)
{
    DrtText text = drt_format_counter(summary->mean, unit);
    if (!*text.text && !isnan(summary->min))
        g_snprintf(text.text, sizeof text.text, "%.3g–%.3g%s", summary->min, summary->max,
                   unit == DRT_UNIT_PERCENT ? " %" : "");
    return text;
}

static void add_pass_legend(GString *out, const DrtReport *report, uint32_t count)
{
    const char *numbers[PASSES_WITH_COUNTERS + 1] = {"1", "2", "3", "4", "5"};
    drt_text_add_heading(out, _("Counters of the costliest passes, for a mean run"));
    for (uint32_t pass = 0; pass < count; pass++)
        drt_append_line(out, "  %u  %s", pass + 1, report->passes[pass].name);
    numbers[count] = NULL;
    drt_text_add_row(out, numbers, "");
}

static void add_pass_counters(GString *out, const DrtReport *report)
{
    uint32_t count = MIN(report->pass_count, PASSES_WITH_COUNTERS);
    uint32_t shown = 0;
    for (uint32_t i = 0; i < report->total_count; i++) {
        const DrtCounterTotals *total = &report->totals[i];
        const DrtCounter *counter = get_counter(report, total);
        DrtText texts[PASSES_WITH_COUNTERS];
        const char *cells[PASSES_WITH_COUNTERS + 1] = {NULL};
        bool has_value = false;
        for (uint32_t pass = 0; total->passes && pass < count; pass++) {
            texts[pass] = format_typical(&total->passes[pass], counter->traits.unit);
            cells[pass] = texts[pass].text;
            has_value |= *cells[pass] && total->passes[pass].mean != 0;
        }
        if (has_value && !shown++)
            add_pass_legend(out, report, count);
        if (has_value)
            drt_text_add_row(out, cells, drt_translate(counter->name));
    }
    if (shown && report->counters->pass_count > 1)
        drt_append_line(
            out,
            ngettext("  These took %u pass, in turns: not all come from the same frames.",
                     "  These took %u passes, in turns: not all come from the same frames.",
                     report->counters->pass_count),
            report->counters->pass_count);
}

static void add_gaps(GString *out, const DrtCounters *counters)
{
    if (counters->gap_count)
        drt_text_add_heading(out, _("Counter sources without values"));
    for (uint32_t i = 0; i < MIN(counters->gap_count, 3 * DRT_REPORT_LISTED); i++) {
        const DrtCounterGap *gap = &counters->gaps[i];
        DrtText start = drt_format_duration(gap->start_ns);
        if (gap->start_ns == DRT_UNMEASURED)
            drt_append_line(out, "  %s: %s", drt_translate(gap->source),
                            drt_translate_message(gap->reason));
        else if (gap->end_ns == DRT_UNMEASURED)
            drt_append_line(out, _("  %s, from %s on: %s"), drt_translate(gap->source), start.text,
                            drt_translate_message(gap->reason));
        else
            drt_append_line(out, _("  %s, from %s to %s: %s"), drt_translate(gap->source),
                            start.text, drt_format_duration(gap->end_ns).text,
                            drt_translate_message(gap->reason));
    }
    if (counters->gap_count > 3 * DRT_REPORT_LISTED)
        drt_append_line(out, _("  These are the first of %s."),
                        drt_format_count(counters->gap_count).text);
}

void drt_counters_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    add_counters(out, report, DRT_SAMPLING_DISCRETE, _("Counters for a frame"));
    add_pass_counters(out, report);
    add_counters(out, report, DRT_SAMPLING_STREAMING, _("Counters over time"));
    add_gaps(out, report->counters);
}

static void add_value(JsonBuilder *json, const char *name, double value)
{
    if (fabs(value) < 0x1p53 && value == floor(value))
        drt_json_add_integer(json, name, (int64_t)value);
    else
        drt_json_add_number(json, name, value);
}

static void add_summary(JsonBuilder *json, const DrtCounterSummary *summary)
{
    add_value(json, "min", summary->min);
    add_value(json, "mean", summary->mean);
    add_value(json, "max", summary->max);
}

void drt_counters_add_json(JsonBuilder *json, const DrtReport *report)
{
    const DrtCounters *counters = report->counters ? report->counters : &(DrtCounters){0};
    drt_json_begin_array(json, "counters");
    for (uint32_t i = 0; i < report->total_count; i++) {
        const DrtCounter *counter =
            drt_catalogue_get(counters->catalogue, report->totals[i].counter);
        json_builder_begin_object(json);
        drt_json_add_text(json, "id", counter->id);
        drt_json_add_text(json, "name", counter->name);
        drt_json_add_text(json, "unit", drt_unit_name(counter->traits.unit));
        drt_json_add_text(json, "sampling", drt_sampling_name(counter->traits.sampling));
        drt_json_add_text(json, "source", counter->source);
        drt_json_add_ms(json, "period_ms",
                        counter->period_ns ? counter->period_ns : DRT_UNMEASURED);
        add_summary(json, &report->totals[i].summary);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
    drt_json_add_integer(json, "counter_passes", counters->pass_count);

    drt_json_begin_array(json, "counter_gaps");
    for (uint32_t i = 0; i < counters->gap_count; i++) {
        json_builder_begin_object(json);
        drt_json_add_text(json, "source", counters->gaps[i].source);
        drt_json_add_ms(json, "start_ms", counters->gaps[i].start_ns);
        drt_json_add_ms(json, "end_ms", counters->gaps[i].end_ns);
        drt_json_add_text(json, "reason", counters->gaps[i].reason);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

void drt_pass_counters_add_json(JsonBuilder *json, const DrtReport *report, uint32_t pass)
{
    drt_json_begin_object(json, "counters");
    for (uint32_t i = 0; i < report->total_count; i++) {
        const DrtCounterTotals *total = &report->totals[i];
        if (!total->passes)
            continue;
        drt_json_begin_object(json,
                              drt_catalogue_get(report->counters->catalogue, total->counter)->id);
        add_summary(json, &total->passes[pass]);
        json_builder_end_object(json);
    }
    json_builder_end_object(json);
}
