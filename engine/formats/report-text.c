#include "engine/analysis/verdict.h"
#include "engine/formats/report-parts.h"
#include "engine/formats/report.h"
#include "engine/session/events.h"
#include "engine/session/language.h"

#include <glib/gi18n.h>

static void add_setup(GString *out, const DrtReport *report)
{
    g_auto(GStrv) facts = drt_report_list_setup(report);
    for (GStrv fact = facts; *fact; fact += 2)
        drt_text_add_fact(out, fact[0], fact[1]);
}

static void add_counts(GString *out, const DrtReport *report)
{
    const DrtStream *stream = report->stream;
    int64_t length_ns = report->end_ns == INT64_MAX ? stream->end_ns - stream->about.start_ns
                                                    : report->end_ns - report->start_ns;
    if (!report->is_whole && report->frame_count) {
        g_autofree char *range = g_strdup_printf(_("Frames %u to %u"), report->first_frame,
                                                 report->first_frame + report->frame_count - 1);
        drt_text_add_fact(out, _("Range"), range);
    }
    drt_text_add_fact(out, _("Length"), drt_format_duration(length_ns).text);
    /* Without an agent, nothing counted them. */
    if (stream->track_count || report->statistics.frames)
        drt_text_add_fact(out, _("Frames"), drt_format_count(report->statistics.frames).text);
    for (DrtKind kind = DRT_KIND_DRAW;
         stream->track_count && !stream->lacks_counts && drt_kind_is_command(kind); kind++) {
        uint64_t count = drt_totals_get(&report->counts, kind);
        if (count || kind == DRT_KIND_DRAW)
            drt_text_add_fact(out, drt_kind_get_plural(kind), drt_format_count(count).text);
    }
    if (report->dropped_events) {
        g_autofree char *dropped = g_strdup_printf(
            ngettext("%s event, which pass and pipeline times lack. A coarser mode makes fewer.",
                     "%s events, which pass and pipeline times lack. A coarser mode makes fewer.",
                     report->dropped_events),
            drt_format_count(report->dropped_events).text);
        drt_text_add_fact(out, _("Dropped"), dropped);
    }
}

static void add_streams(GString *out, const DrtReport *report)
{
    if (report->info->stream_count < 2)
        return;
    drt_text_add_heading(out, _("Streams"));
    drt_text_add_row(out, DRT_CELLS(_("Stream"), _("Frames"), _("GPU time")), "");
    for (uint32_t i = 0; i < report->info->stream_count; i++) {
        const DrtStream *stream = &report->info->streams[i];
        g_autofree char *id = g_strdup_printf("%u", stream->id);
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "%s (%u)", stream->about.process, stream->about.pid);
        if (*stream->about.api)
            g_string_append_printf(text, ", %s", stream->about.api);
        if (*stream->about.device)
            /* Translators: follows an API, as in "Vulkan on Radeon RX 6800". */
            g_string_append_printf(text, _(" on %s"), stream->about.device);
        if (stream->about.flags & DRT_STREAM_INNER)
            /* Translators: as Vulkan is beneath OpenGL under zink. */
            g_string_append(text, _(", beneath another stream"));
        if (stream == report->stream)
            g_string_append(text, _(": shown above"));
        int64_t busy_ns = stream->gpu_busy_ns ? stream->gpu_busy_ns : DRT_UNMEASURED;
        drt_text_add_row(
            out,
            DRT_CELLS(id, drt_format_count(drt_frame_list_get_counted(stream->frames)).text,
                      drt_format_duration(busy_ns).text),
            text->str);
    }
}

static void add_notes(GString *out, const DrtReport *report)
{
    uint32_t shown = 0;
    for (uint32_t i = 0; i < report->info->note_count; i++) {
        if (!drt_report_has_note(report, &report->info->notes[i]))
            continue;
        if (!shown++)
            drt_text_add_heading(out, C_("on what could not be measured", "Notes"));
        drt_append_line(out, "  %s", drt_translate_message(report->info->notes[i].text));
    }
}

char *drt_report_to_text(const DrtReport *report, DrtSession *session, GError **error)
{
    GString *out = g_string_new(NULL);
    drt_session_begin(session);
    add_setup(out, report);
    if (report->stream) {
        const bool is_trace =
            (report->stream->has_waves || report->stream->about.flags & DRT_STREAM_TRACED_FRAME) &&
            !report->statistics.frame_time.samples;
        if (!is_trace)
            add_counts(out, report);
        for (const DrtReportSection *section = drt_report_sections; section->add_text; section++) {
            if (!is_trace || section->suits_traces)
                section->add_text(out, report, session);
        }
        add_streams(out, report);
    } else {
        drt_text_add_heading(out, _("The session holds no GPU work."));
    }
    add_notes(out, report);
    return g_string_free(out, !drt_session_end(session, error));
}
