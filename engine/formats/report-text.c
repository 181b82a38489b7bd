#include "engine/formats/report-parts.h"
#include "engine/formats/report.h"
#include "engine/session/events.h"

#include <glib/gi18n.h>

static void add_session(GString *out, const DrtSessionInfo *info)
{
    g_autofree char *command = g_strjoinv(" ", (char **)info->argv);
    g_autofree char *ending = drt_describe_ending(info);
    drt_text_add_fact(out, _("Program"), *command ? command : info->program);
    drt_text_add_fact(out, _("Recorded"), info->date);
    drt_text_add_fact(out, _("Ending"), ending);
}

static void add_stream(GString *out, const DrtReport *report)
{
    static const char *const kinds[DRT_COMMAND_KINDS] = {
        N_("Draws"),     N_("Dispatches"), N_("Ray traces"), N_("Builds"),
        N_("Transfers"), N_("Barriers"),   N_("Others"),
    };
    const DrtStream *stream = report->stream;
    g_autofree char *api = g_strjoin(" ", stream->about.api, stream->about.api_version, NULL);
    drt_text_add_fact(out, _("Device"), stream->about.device);
    drt_text_add_fact(out, _("Driver"), stream->about.driver);
    drt_text_add_fact(out, _("API"), g_strstrip(api));

    g_autoptr(GString) modes = g_string_new(NULL);
    for (DrtMode mode = 0; mode < DRT_MODE_COUNT; mode++) {
        if (report->statistics.modes & 1u << mode)
            drt_text_add_listed(modes, drt_mode_name(mode));
    }
    drt_text_add_fact(out, _("Mode"), modes->str);
    drt_text_add_fact(out, _("Length"),
                      drt_format_duration(stream->end_ns - stream->about.start_ns).text);
    drt_text_add_fact(out, _("Frames"), drt_format_count(report->statistics.frames).text);
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++) {
        if (stream->counts.of[i] || i == 0)
            drt_text_add_fact(out, _(kinds[i]), drt_format_count(stream->counts.of[i]).text);
    }
    if (stream->dropped_events) {
        g_autofree char *dropped = g_strdup_printf(
            _("%s events, which pass and pipeline times lack. A coarser mode makes fewer."),
            drt_format_count(stream->dropped_events).text);
        drt_text_add_fact(out, _("Dropped"), dropped);
    }
}

static void add_distribution(GString *out, const char *label, const DrtDistribution *times)
{
    if (times->samples)
        drt_text_add_row(out,
                         DRT_CELLS(drt_format_duration(times->mean_ns).text,
                                   drt_format_duration(times->median_ns).text,
                                   drt_format_duration(times->p99_ns).text,
                                   drt_format_duration(times->max_ns).text),
                         label);
}

static void add_frames(GString *out, const DrtFrameStatistics *statistics)
{
    drt_text_add_heading(out, _("Frame times"));
    if (!statistics->frame_time.samples) {
        drt_append_line(out, "  %s",
                        _("None: that takes two frames, since the first has no start."));
        return;
    }
    drt_text_add_row(out, DRT_CELLS(_("Mean"), _("Median"), _("p99"), _("Longest")), "");
    add_distribution(out, _("Frame"), &statistics->frame_time);
    add_distribution(out, _("GPU busy"), &statistics->gpu_busy);
}

static void add_costs(GString *out, const char *heading, const DrtCost *costs, uint32_t count)
{
    if (!count)
        return;
    drt_text_add_heading(out, heading);
    drt_text_add_row(
        out, DRT_CELLS(_("Share"), _("Per frame"), _("Runs/frame"), _("Longest run"), _("Frames")),
        "");
    for (const DrtCost *cost = costs; cost < costs + MIN(count, DRT_REPORT_LISTED); cost++)
        drt_text_add_row(
            out,
            DRT_CELLS(
                drt_format_share(cost->share).text, drt_format_duration(cost->mean_ns).text,
                drt_format_counter((double)cost->executions / (double)cost->frames, DRT_UNIT_COUNT)
                    .text,
                drt_format_duration(cost->max_ns).text, drt_format_count(cost->frames).text),
            cost->name);
}

static void add_hitches(GString *out, const DrtReport *report)
{
    if (!report->statistics.frame_time.samples)
        return;
    drt_text_add_heading(out, _("Hitches"));
    if (!report->hitch_count) {
        drt_append_line(out, "  %s", _("None."));
        return;
    }
    drt_text_add_row(out, DRT_CELLS(_("Frame"), _("Time"), _("Usual")), "");
    for (uint32_t i = 0; i < MIN(report->hitch_count, DRT_REPORT_LISTED); i++) {
        const DrtHitch *hitch = &report->hitches[i];
        g_autofree char *number = g_strdup_printf("%u", hitch->frame);
        g_autofree char *why = g_strconcat(drt_cause_name(hitch->cause), ": ", hitch->detail, NULL);
        drt_text_add_row(out,
                         DRT_CELLS(number, drt_format_duration(hitch->duration_ns).text,
                                   drt_format_duration(hitch->usual_ns).text),
                         why);
    }
    if (report->hitches_found > DRT_REPORT_LISTED)
        drt_append_line(out, _("  These are the worst of %s."),
                        drt_format_count(report->hitches_found).text);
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
        g_autofree char *text = g_strdup_printf(
            stream == report->stream ? _("%s (%u), %s on %s: shown above") : _("%s (%u), %s on %s"),
            stream->about.process, stream->about.pid, stream->about.api, stream->about.device);
        int64_t busy_ns = stream->gpu_busy_ns ? stream->gpu_busy_ns : DRT_UNMEASURED;
        drt_text_add_row(
            out,
            DRT_CELLS(id, drt_format_count(drt_frame_list_get_counted(stream->frames)).text,
                      drt_format_duration(busy_ns).text),
            text);
    }
}

static void add_notes(GString *out, const DrtReport *report)
{
    uint32_t shown = 0;
    for (uint32_t i = 0; i < report->info->note_count; i++) {
        if (!drt_report_has_note(report, &report->info->notes[i]))
            continue;
        if (!shown++)
            drt_text_add_heading(out, _("Notes"));
        drt_append_line(out, "  %s", report->info->notes[i].text);
    }
}

char *drt_report_to_text(const DrtReport *report, DrtSession *session, GError **error)
{
    GString *out = g_string_new(NULL);
    drt_session_begin(session);
    add_session(out, report->info);
    if (report->stream) {
        add_stream(out, report);
        add_frames(out, &report->statistics);
        add_costs(out, _("Costliest passes"), report->passes, report->pass_count);
        add_costs(out, _("Costliest pipelines"), report->pipelines, report->pipeline_count);
        add_hitches(out, report);
        for (const DrtReportSection *section = drt_report_sections; section->add_text; section++)
            section->add_text(out, report, session);
        add_streams(out, report);
    } else {
        drt_text_add_heading(out, _("The session holds no GPU work."));
    }
    add_notes(out, report);
    return g_string_free(out, !drt_session_end(session, error));
}
