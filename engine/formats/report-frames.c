/* A report's frame rates, frame times and pacing. */
#include "engine/analysis/verdict.h"
#include "engine/formats/report-parts.h"

#include <math.h>

#define HISTOGRAM_ROWS 12
#define HISTOGRAM_COLUMNS 40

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
    drt_text_add_row(out,
                     DRT_CELLS(C_("of frames", "Average"),
                               /* xgettext:no-c-format */
                               C_("of frames", "1 % low"),
                               /* xgettext:no-c-format */
                               C_("of frames", "0.1 % low")),
                     "");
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
