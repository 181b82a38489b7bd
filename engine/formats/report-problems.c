/* A report's findings and hitches, and the moments that the user marked. */
#include "engine/analysis/verdict.h"
#include "engine/formats/report-parts.h"
#include "engine/wire/each.h"

#include <math.h>

static double get_stake_share(const DrtReport *report, const DrtFinding *finding)
{
    int64_t frame_ns = report->statistics.frame_time.mean_ns;
    return finding->stake_ns == DRT_UNMEASURED || frame_ns <= 0
               ? NAN
               : MIN((double)finding->stake_ns / (double)frame_ns, 1);
}

void drt_findings_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    const DrtFindings *findings = &report->findings;
    if (!report->frame_count)
        return;
    drt_text_add_heading(out, _("Findings"));
    if (!findings->count && findings->unchecked_count < DRT_FINDING_KINDS)
        drt_append_line(out, "  %s", _("None."));
    for (uint32_t i = 0; i < findings->count; i++) {
        const DrtFinding *finding = &findings->found[i];
        const DrtFindingText *text = drt_finding_get_text(finding->kind);
        if (finding->stake_ns == DRT_UNMEASURED)
            drt_append_line(out, "  %u. %s", i + 1, _(text->title));
        else
            drt_append_line(out, _("  %u. %s: %s a frame at stake"), i + 1, _(text->title),
                            drt_format_duration(finding->stake_ns).text);
        g_autofree char *advice = g_strdup_printf(_("Try: %s"), _(text->advice));
        drt_text_add_paragraph(out, 5, finding->evidence);
        drt_text_add_paragraph(out, 5, advice);
    }
    g_auto(GStrv) unchecked = drt_report_list_unchecked(report);
    for (GStrv line = unchecked; *line; line++)
        drt_text_add_paragraph(out, 2, *line);
}

void drt_findings_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    const DrtFindings *findings = &report->findings;
    drt_json_begin_array(json, "findings");
    DRT_FOR_EACH (const DrtFinding, finding, findings->found, findings->count) {
        const DrtFindingText *text = drt_finding_get_text(finding->kind);
        json_builder_begin_object(json);
        drt_json_add_text(json, "id", text->id);
        drt_json_add_text(json, "title", text->title);
        drt_json_add_ms(json, "stake_ms", finding->stake_ns);
        drt_json_add_number(json, "stake_share", get_stake_share(report, finding));
        drt_json_add_text(json, "evidence", finding->evidence);
        drt_json_add_text(json, "advice", text->advice);
        drt_json_add_integer(json, "frame",
                             finding->frame == DRT_NO_FRAME ? DRT_UNMEASURED : finding->frame);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);

    drt_json_begin_array(json, "findings_unchecked");
    for (uint32_t i = 0; i < findings->unchecked_count; i++) {
        json_builder_begin_object(json);
        drt_json_add_text(json, "id", drt_finding_get_text(findings->unchecked[i].kind)->id);
        drt_json_add_text(json, "reason", findings->unchecked[i].reason);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

void drt_hitches_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    if (!report->statistics.frame_time.samples)
        return;
    drt_text_add_heading(out, _("Hitches"));
    if (!report->hitch_count) {
        drt_append_line(out, "  %s", _("None."));
        return;
    }
    for (uint32_t i = 0; i < MIN(report->hitch_count, DRT_REPORT_LISTED); i++) {
        const DrtHitch *hitch = &report->hitches[i];
        g_autofree char *why = g_strconcat(drt_cause_name(hitch->cause), ": ", hitch->detail, NULL);
        drt_append_line(out, _("  Frame %u took %s, against a usual %s"), hitch->frame,
                        drt_format_duration(hitch->duration_ns).text,
                        drt_format_duration(hitch->usual_ns).text);
        if (*hitch->detail)
            drt_text_add_paragraph(out, 5, why);
    }
    g_autofree char *summary = drt_report_describe_hitches(report);
    drt_text_add_paragraph(out, 2, summary);
    if (report->hitches_found > DRT_REPORT_LISTED)
        drt_text_add_paragraph(out, 2, _("These are the worst."));
}

void drt_hitches_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    drt_json_add_integer(json, "hitches_found", report->hitches_found);
    drt_json_add_ms(json, "hitches_lost_ms", report->hitches_lost_ns);
    drt_json_begin_array(json, "hitches");
    for (uint32_t i = 0; i < report->hitch_count; i++) {
        const DrtHitch *hitch = &report->hitches[i];
        json_builder_begin_object(json);
        drt_json_add_integer(json, "frame", hitch->frame);
        drt_json_add_ms(json, "ms", hitch->duration_ns);
        drt_json_add_ms(json, "usual_ms", hitch->usual_ns);
        drt_json_add_text(json, "cause", drt_cause_name(hitch->cause));
        drt_json_add_text(json, "detail", hitch->evidence);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static bool has_mark(const DrtReport *report, const DrtMark *mark)
{
    return mark->time_ns >= report->start_ns && mark->time_ns < report->end_ns;
}

void drt_marks_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    const DrtSessionInfo *info = report->info;
    uint32_t shown = 0;
    DRT_FOR_EACH (const DrtMark, mark, info->marks, info->mark_count) {
        if (!has_mark(report, mark))
            continue;
        if (!shown++) {
            drt_text_add_heading(out, _("Marks"));
            drt_text_add_row(out, DRT_CELLS(_("Time"), _("Frame")), "");
        }
        uint32_t frame = drt_frame_list_find(report->stream->frames, mark->time_ns);
        g_autofree char *number = g_strdup_printf("%u", frame);
        drt_text_add_row(out,
                         DRT_CELLS(drt_format_time(mark->time_ns, 1000000).text,
                                   frame == DRT_NO_FRAME ? "" : number),
                         mark->text);
    }
}

void drt_marks_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    const DrtSessionInfo *info = report->info;
    drt_json_begin_array(json, "marks");
    DRT_FOR_EACH (const DrtMark, mark, info->marks, info->mark_count) {
        if (!has_mark(report, mark))
            continue;
        uint32_t frame = drt_frame_list_find(report->stream->frames, mark->time_ns);
        json_builder_begin_object(json);
        drt_json_add_ms(json, "time_ms", mark->time_ns);
        drt_json_add_integer(json, "frame", frame == DRT_NO_FRAME ? DRT_UNMEASURED : frame);
        drt_json_add_text(json, "text", mark->text);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}
