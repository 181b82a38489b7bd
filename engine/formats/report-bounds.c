/* A report's verdict on what bound the frames, and its queues and threads. */
#include "engine/analysis/verdict.h"
#include "engine/formats/report-parts.h"

#include <math.h>

#define LISTED_THREADS 5

static void add_queues(GString *out, const DrtQueues *queues)
{
    if (!queues->queue_count || queues->queues[0].busy_ns == DRT_UNMEASURED)
        return;
    drt_text_add_heading(out, _("Queues, for a frame"));
    drt_text_add_row(out, DRT_CELLS(_("Share"), C_("time of a queue", "Busy"), _("Idle")), "");
    for (const DrtQueueTime *queue = queues->queues; queue < queues->queues + queues->queue_count;
         queue++) {
        g_autofree char *title = drt_queue_dup_title(queue);
        drt_text_add_row(out,
                         DRT_CELLS(drt_format_share(drt_queue_get_busy_share(queue)).text,
                                   drt_format_duration(queue->busy_ns).text,
                                   drt_format_duration(queue->idle_ns).text),
                         title);
    }
    drt_text_add_sample(out, queues->times_sample);
}

static void add_threads(GString *out, const DrtReport *report)
{
    if (!report->thread_count)
        return;
    drt_text_add_heading(out, _("Busiest threads"));
    drt_text_add_row(out, DRT_CELLS(_("Running"), _("No core")), "");
    for (uint32_t i = 0; i < MIN(report->thread_count, LISTED_THREADS); i++) {
        const DrtThreadTime *thread = &report->threads[i];
        g_autofree char *title = g_strdup_printf("%s (%u)", thread->name, thread->id);
        drt_text_add_row(
            out,
            DRT_CELLS(drt_format_share(drt_thread_get_share(thread, thread->running_ns)).text,
                      drt_format_share(drt_thread_get_share(thread, thread->waiting_ns)).text),
            title);
    }
}

void drt_bounds_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    add_queues(out, &report->queues);
    add_threads(out, report);
}

void drt_verdict_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    const DrtBounds *bounds = &report->bounds;
    if (!report->frame_count)
        return;
    drt_text_add_heading(out, report->headline);
    drt_text_add_paragraph(out, 2, report->verdict);
    if (bounds->frames[DRT_BOUND_UNKNOWN] == bounds->sample.read)
        return;
    g_autoptr(GString) shares = g_string_new(NULL);
    for (DrtBound bound = 0; bound < DRT_BOUNDS; bound++) {
        g_autofree char *share = g_strdup_printf(
            "%s %s", drt_bound_get_label(bound),
            drt_format_share((double)bounds->frames[bound] / bounds->sample.read).text);
        if (bounds->frames[bound])
            drt_text_add_listed(shares, share);
    }
    drt_append_line(out, _("  Frames by what bound them: %s."), shares->str);
    drt_text_add_sample(out, bounds->sample);
}

static void add_bound_frames(JsonBuilder *json, const uint32_t *frames)
{
    drt_json_begin_object(json, "frames");
    for (DrtBound bound = 0; bound < DRT_BOUNDS; bound++)
        drt_json_add_integer(json, drt_bound_name(bound), frames[bound]);
    json_builder_end_object(json);
}

void drt_verdict_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    const DrtBounds *bounds = &report->bounds;
    drt_json_begin_object(json, "bound");
    drt_json_add_text(json, "by", drt_bound_name(bounds->verdict));
    drt_json_add_text(json, "detail", report->verdict);
    add_bound_frames(json, bounds->frames);
    drt_json_add_ms(json, "gpu_ms", bounds->gpu_ns);
    drt_json_add_ms(json, "cpu_ms", bounds->own_ns);
    drt_json_add_ms(json, "present_ms", bounds->held_ns);
    drt_json_add_sample(json, "sample", bounds->sample);
    drt_json_begin_array(json, "parts");
    for (uint32_t i = 0; i < bounds->part_count; i++) {
        const DrtBoundPart *part = &bounds->parts[i];
        json_builder_begin_object(json);
        drt_json_add_integer(json, "first_frame", part->first);
        drt_json_add_integer(json, "last_frame", part->first + part->count - 1);
        add_bound_frames(json, part->frames);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
    json_builder_end_object(json);
}

void drt_bounds_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    drt_json_begin_array(json, "queues");
    for (uint32_t i = 0; i < report->queues.queue_count; i++) {
        const DrtQueueTime *queue = &report->queues.queues[i];
        json_builder_begin_object(json);
        drt_json_add_integer(json, "queue", queue->track->number);
        drt_json_add_text(json, "name", queue->track->name);
        drt_json_add_ms(json, "busy_ms", queue->busy_ns);
        drt_json_add_ms(json, "idle_ms", queue->idle_ns);
        drt_json_add_number(json, "busy_share", drt_queue_get_busy_share(queue));
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
    drt_json_add_sample(json, "queues_sample", report->queues.times_sample);

    drt_json_begin_array(json, "threads");
    for (uint32_t i = 0; i < report->thread_count; i++) {
        const DrtThreadTime *thread = &report->threads[i];
        json_builder_begin_object(json);
        drt_json_add_integer(json, "id", thread->id);
        drt_json_add_text(json, "name", thread->name);
        drt_json_add_number(json, "running_share",
                            drt_thread_get_share(thread, thread->running_ns));
        drt_json_add_number(json, "waiting_share",
                            drt_thread_get_share(thread, thread->waiting_ns));
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}
