/* A report's frame times, and what bound the frames. */
#include "engine/analysis/verdict.h"
#include "engine/formats/report-parts.h"

#include <math.h>

#define HISTOGRAM_ROWS 12
#define HISTOGRAM_COLUMNS 40
#define LISTED_THREADS 5

static void add_distribution(GString *out, const char *label, const DrtDistribution *times)
{
    if (times->samples)
        drt_text_add_row(out,
                         DRT_CELLS(drt_format_duration(times->mean_ns).text,
                                   drt_format_duration(times->median_ns).text,
                                   drt_format_duration(times->p95_ns).text,
                                   drt_format_duration(times->p99_ns).text,
                                   drt_format_duration(times->max_ns).text),
                         label);
}

static void add_histogram(GString *out, const DrtHistogram *histogram)
{
    const int merged = DRT_HISTOGRAM_BINS / HISTOGRAM_ROWS;
    uint32_t counts[HISTOGRAM_ROWS] = {0};
    uint32_t most = 1;
    for (int bin = 0; bin < DRT_HISTOGRAM_BINS; bin++) {
        counts[bin / merged] += histogram->counts[bin];
        most = MAX(most, counts[bin / merged]);
    }
    drt_text_add_row(out, DRT_CELLS(_("From"), _("To"), _("Frames")), "");
    for (int row = 0; row < HISTOGRAM_ROWS; row++) {
        if (!counts[row])
            continue;
        const int64_t *edges_ns = &histogram->edges_ns[(size_t)row * merged];
        g_autofree char *bar =
            g_strnfill(((uint64_t)counts[row] * HISTOGRAM_COLUMNS + most - 1) / most, '#');
        drt_text_add_row(out,
                         DRT_CELLS(drt_format_duration(edges_ns[0]).text,
                                   drt_format_duration(edges_ns[merged]).text,
                                   drt_format_count(counts[row]).text),
                         bar);
    }
}

static void add_rates(GString *out, const DrtDistribution *times)
{
    drt_text_add_heading(out, _("Frame rate"));
    /* xgettext:no-c-format */
    drt_text_add_row(out, DRT_CELLS(_("Average"), _("1 % low"), _("0.1 % low")), "");
    drt_text_add_row(
        out,
        DRT_CELLS(drt_format_rate(times->mean_ns).text,
                  times->samples < 100 ? "-" : drt_format_rate(times->worst_percent_ns).text,
                  times->samples < 1000 ? "-" : drt_format_rate(times->worst_permille_ns).text),
        "");
    drt_text_add_paragraph(out, 2, drt_describe_lows());
}

void drt_frames_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    const DrtFrameStatistics *statistics = &report->statistics;
    if (!statistics->frame_time.samples)
        return;
    add_rates(out, &statistics->frame_time);
    drt_text_add_heading(out, _("Frame times"));
    drt_text_add_row(
        out, DRT_CELLS(_("Mean"), _("Median"), _("p95"), _("p99"), C_("of frames", "Longest")), "");
    add_distribution(out, _("Frame"), &statistics->frame_time);
    add_distribution(out, _("GPU busy"), &statistics->gpu_busy);
    add_distribution(out, _("Submit to display"), &report->latency);
    g_autofree char *frames = drt_report_describe_frames(report);
    drt_text_add_paragraph(out, 2, frames);

    g_autofree char *pacing = drt_report_describe_pacing(report);
    if (!*pacing)
        return;
    drt_text_add_heading(out, _("Pacing"));
    add_histogram(out, &report->pacing.histogram);
    drt_text_add_paragraph(out, 2, pacing);
}

void drt_frames_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    const DrtDistribution *times = &report->statistics.frame_time;
    drt_json_add_integer(json, "detail_frames", report->statistics.detail_frames);
    drt_json_add_integer(json, "slowed_frames", report->statistics.slowed_frames);
    drt_json_add_integer(json, "traced_frames", report->statistics.traced_frames);
    drt_json_begin_object(json, "fps");
    drt_json_add_number(json, "average", drt_rate_of(times->mean_ns));
    drt_json_add_number(json, "low_1_percent", drt_rate_of(times->worst_percent_ns));
    drt_json_add_number(json, "low_0_1_percent", drt_rate_of(times->worst_permille_ns));
    json_builder_end_object(json);
    drt_json_add_distribution(json, "latency_ms", &report->latency);

    drt_json_begin_object(json, "pacing");
    drt_json_add_ms(json, "change_ms", report->pacing.change_ns);
    drt_json_add_number(json, "steady_share", report->pacing.steady_share);
    json_builder_end_object(json);

    const DrtHistogram *histogram = &report->pacing.histogram;
    drt_json_begin_array(json, "histogram");
    for (int bin = 0; bin < DRT_HISTOGRAM_BINS; bin++) {
        if (!histogram->counts[bin])
            continue;
        json_builder_begin_object(json);
        drt_json_add_ms(json, "from_ms", histogram->edges_ns[bin]);
        drt_json_add_ms(json, "to_ms", histogram->edges_ns[bin + 1]);
        drt_json_add_integer(json, "frames", histogram->counts[bin]);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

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
    drt_text_add_paragraph(out, 2, report->verdict.text);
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
    drt_json_add_text(json, "detail", report->verdict.plain);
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
