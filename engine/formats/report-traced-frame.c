/* The report's section on the queues and pipelines of a driver's trace of one frame. */
#include "config.h"

#include "engine/analysis/pipelines.h"
#include "engine/formats/report-parts.h"

#include <glib/gi18n-lib.h>

void drt_traced_frame_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    const DrtStream *stream = report->stream;
    DrtFrame frame;
    if (!(stream->about.flags & DRT_STREAM_TRACED_FRAME) ||
        !drt_session_read_frames(session, stream->id, 0, 1, &frame, NULL))
        return;
    g_autoptr(DrtPipelines) pipelines = drt_pipelines_load(session, stream->id, 0, 1, NULL);
    const uint32_t count = pipelines ? pipelines->count : 0;
    if (frame.submits || count)
        drt_text_add_heading(out, _("The traced frame"));
    if (frame.time.gpu_busy_ns != DRT_UNMEASURED) {
        g_autofree char *text = g_strdup_printf(
            ngettext("Its queues were busy for %s, with %s submit.",
                     "Its queues were busy for %s, with %s submits.", frame.submits),
            drt_format_duration(frame.time.gpu_busy_ns).text, drt_format_count(frame.submits).text);
        drt_text_add_paragraph(out, 2, text);
    } else if (frame.submits) {
        drt_text_add_paragraph(out, 2, _("Not all of its submits have times."));
    }
    g_autofree char *text = g_strdup_printf(
        ngettext("The program had %s pipeline, whose registers “drawtime pipelines” gives.",
                 "The program had %s pipelines, whose registers “drawtime pipelines” gives.",
                 count),
        drt_format_count(count).text);
    if (count)
        drt_text_add_paragraph(out, 2, text);
}
