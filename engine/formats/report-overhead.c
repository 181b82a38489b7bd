/* The report's section on what profiling cost. */
#include "engine/analysis/overhead.h"
#include "engine/formats/report-parts.h"

#include <glib/gi18n.h>

static void add_figure(GString *out, const char *label, DrtText figure)
{
    if (*figure.text)
        drt_text_add_row(out, DRT_CELLS(figure.text), label);
}

void drt_overhead_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    const DrtOverhead overhead =
        drt_overhead_read(session, report->stream, report->first_frame, report->frame_count);
    g_autofree char *sentences = drt_overhead_describe(&overhead);
    if (!sentences)
        return;
    drt_text_add_heading(out, _("Cost of profiling"));
    add_figure(out, _("Overhead"), drt_format_share(overhead.share));
    if (overhead.detail_frames)
        add_figure(out, _("Detail frames"), drt_format_count(overhead.detail_frames));
    add_figure(out, _("Dropped events"), drt_format_count(overhead.dropped_events));
    add_figure(out, _("Clock error"), drt_format_duration(overhead.clock_error_ns));
    drt_text_add_paragraph(out, 2, sentences);
}

void drt_overhead_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    const DrtOverhead overhead =
        drt_overhead_read(session, report->stream, report->first_frame, report->frame_count);
    drt_json_begin_object(json, "overhead");
    drt_json_add_number(json, "share", overhead.share);
    drt_json_add_number(json, "detail_share", overhead.detail_share);
    drt_json_add_number(json, "submit_share", overhead.submit_share);
    drt_json_add_number(json, "worker_share", overhead.worker_share);
    drt_json_add_number(json, "timestamps_per_frame", overhead.timestamps);
    drt_json_add_integer(json, "detail_frames", overhead.detail_frames);
    drt_json_add_ms(json, "clock_error_ms", overhead.clock_error_ns);
    json_builder_end_object(json);
}
