/* The Overview page's two charts. */
#include "config.h"

#include "ui/overview-cards.h"
#include "ui/wording.h"
#include "widgets/paint/axis.h"

#include <glib/gi18n.h>
#include <math.h>

#define WIDE_RATIO 6 /* of a scale that gets ticks at 1, 2 and 5 rather than even ones */
#define TICKS 5

G_STATIC_ASSERT(DRT_BOUNDS == DRT_CHART_LAYERS);

static const uint32_t bound_hues[DRT_BOUNDS] = {
    [DRT_BOUND_GPU] = 1,
    [DRT_BOUND_CPU] = 2,
    [DRT_BOUND_PRESENT] = 3,
    [DRT_BOUND_UNKNOWN] = DRT_HUE_NONE,
};

uint32_t drt_bound_get_hue(DrtBound bound)
{
    return bound_hues[bound];
}

static void add_mark(GArray *marks, double place, gboolean is_line, const char *text)
{
    DrtChartMark mark = {place, is_line};
    g_strlcpy(mark.text, text, sizeof mark.text);
    g_array_append_val(marks, mark);
}

static void set_tooltip(DrtChartColumn *column, const char *text)
{
    if (strlen(text) < sizeof column->tooltip)
        g_strlcpy(column->tooltip, text, sizeof column->tooltip);
    else
        g_utf8_strncpy(column->tooltip, text, sizeof column->tooltip / 4 - 1);
}

static double get_place(const DrtHistogram *histogram, int64_t time_ns)
{
    const int64_t *edges_ns = histogram->edges_ns;
    int bin = 0;
    while (bin < DRT_HISTOGRAM_BINS - 1 && edges_ns[bin + 1] <= time_ns)
        bin++;
    return (bin +
            (double)(time_ns - edges_ns[bin]) / (double)MAX(edges_ns[bin + 1] - edges_ns[bin], 1)) /
           DRT_HISTOGRAM_BINS;
}

static void add_time_ticks(GArray *marks, const DrtHistogram *histogram)
{
    int64_t low_ns = MAX(histogram->edges_ns[0], histogram->edges_ns[1] / 2);
    int64_t high_ns = histogram->edges_ns[DRT_HISTOGRAM_BINS];
    gboolean is_wide = high_ns / WIDE_RATIO > low_ns;
    int64_t step_ns =
        drt_axis_round_step(is_wide ? (double)low_ns : (double)(high_ns - low_ns) / TICKS);
    for (int64_t tick_ns = (low_ns + step_ns - 1) / step_ns * step_ns; tick_ns <= high_ns;) {
        char text[48];
        drt_axis_format(tick_ns, is_wide ? tick_ns : step_ns, is_wide ? tick_ns : high_ns, text,
                        sizeof text);
        add_mark(marks, get_place(histogram, tick_ns), FALSE, text);
        tick_ns = is_wide ? drt_axis_round_step((double)tick_ns * 1.5) : tick_ns + step_ns;
    }
}

void drt_show_histogram(DrtColumnChart *chart, const DrtReport *report)
{
    const DrtHistogram *histogram = &report->pacing.histogram;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(DrtChartColumn));
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(DrtChartMark));
    uint32_t most = 1;
    for (int bin = 0; bin < DRT_HISTOGRAM_BINS; bin++)
        most = MAX(most, histogram->counts[bin]);
    for (int bin = 0; bin < DRT_HISTOGRAM_BINS; bin++) {
        uint32_t count = histogram->counts[bin];
        DrtChartColumn column = {{(double)count / most}};
        g_autofree char *tooltip = g_strdup_printf(
            ngettext("%s frame from %s to %s", "%s frames from %s to %s", count),
            drt_format_count(count).text, drt_format_duration(histogram->edges_ns[bin]).text,
            drt_format_duration(histogram->edges_ns[bin + 1]).text);
        set_tooltip(&column, count ? tooltip : "");
        g_array_append_val(columns, column);
    }
    const DrtDistribution *times = &report->statistics.frame_time;
    add_time_ticks(marks, histogram);
    add_mark(marks, get_place(histogram, times->median_ns), TRUE, _("median"));
    add_mark(marks, get_place(histogram, times->p95_ns), TRUE, _("p95"));
    add_mark(marks, get_place(histogram, times->p99_ns), TRUE, _("p99"));
    drt_column_chart_set(chart, bound_hues, columns, marks);
}

static DrtChartColumn make_bound_column(const DrtBoundPart *part)
{
    DrtChartColumn column = {0};
    uint32_t read = 0;
    for (DrtBound bound = 0; bound < DRT_BOUNDS; bound++)
        read += part->frames[bound];
    g_autofree char *title = part->count > 1 ? drt_frames_dup_title(part->first, part->count)
                                             : g_strdup_printf(_("Frame %u"), part->first);
    g_autoptr(GString) tooltip = g_string_new(title);
    for (DrtBound bound = 0; bound < DRT_BOUNDS; bound++) {
        if (!part->frames[bound])
            continue;
        column.heights[bound] = (double)part->frames[bound] / read;
        g_string_append_printf(tooltip, "\n%s %s", drt_bound_get_label(bound),
                               read > 1 ? drt_format_share(column.heights[bound]).text : "");
    }
    set_tooltip(&column, read ? tooltip->str : "");
    return column;
}

void drt_show_bounds(DrtColumnChart *chart, const DrtReport *report)
{
    const DrtBounds *bounds = &report->bounds;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(DrtChartColumn));
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(DrtChartMark));
    for (uint32_t i = 0; i < bounds->part_count; i++) {
        DrtChartColumn column = make_bound_column(&bounds->parts[i]);
        g_array_append_val(columns, column);
    }
    int64_t first = report->first_frame;
    int64_t step = drt_axis_round_step((double)report->frame_count / TICKS);
    for (int64_t frame = (first + step - 1) / step * step; frame < first + report->frame_count;
         frame += step) {
        g_autofree char *text = g_strdup_printf("%u", (uint32_t)frame);
        add_mark(marks, ((double)(frame - first) + 0.5) / report->frame_count, FALSE, text);
    }
    drt_column_chart_set(chart, bound_hues, columns, marks);
}
