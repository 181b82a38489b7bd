#include "widgets/paint/graph.h"

#include <math.h>

static double get_position(const DrtGraph *graph, int64_t time_ns)
{
    return ((double)time_ns - (double)graph->range.start_ns) * graph->column_count /
           (double)MAX(graph->range.end_ns - graph->range.start_ns, 1);
}

static double keep_finite(double value)
{
    return isfinite(value) ? value : NAN;
}

DrtGraphColumn drt_graph_merge(const DrtGraph *graph, DrtTimeRange time)
{
    double from = floor(get_position(graph, time.start_ns));
    double to = MAX(ceil(get_position(graph, time.end_ns)), from + 1);
    guint end = (guint)CLAMP(to, 0, graph->column_count);
    DrtGraphColumn all = {NAN, 0, NAN};
    guint means = 0;
    for (guint i = (guint)CLAMP(from, 0, end); i < end; i++) {
        const DrtGraphColumn *column = &graph->columns[i];
        all.min = fmin(all.min, keep_finite(column->min));
        all.max = fmax(all.max, keep_finite(column->max));
        if (isfinite(column->mean)) {
            all.mean += column->mean;
            means++;
        }
    }
    all.mean = means > 0 ? keep_finite(all.mean / means) : NAN;
    return all;
}

static double round_up(double value)
{
    static const double steps[] = {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10};
    if (!(value > 0))
        return 0;
    double power = pow(10, floor(log10(value)));
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (steps[i] * power >= value)
            return MIN(steps[i] * power, G_MAXDOUBLE);
    }
    return value;
}

DrtGraphScale drt_graph_get_scale(const DrtGraph *graph, DrtTimeRange view)
{
    guint end = (guint)CLAMP(ceil(get_position(graph, view.end_ns)), 0, graph->column_count);
    double low = NAN;
    double high = NAN;
    for (guint i = (guint)CLAMP(get_position(graph, view.start_ns), 0, end); i < end; i++) {
        const DrtGraphColumn *column = &graph->columns[i];
        low = fmin(low, fmin(keep_finite(column->min), keep_finite(column->mean)));
        high = fmax(high, fmax(keep_finite(column->max), keep_finite(column->mean)));
    }
    if (isnan(low) || isnan(high))
        return (DrtGraphScale){NAN, NAN};
    DrtGraphScale scale = {low < 0 ? -round_up(-low) : 0, round_up(high)};
    return scale.top > scale.bottom ? scale : (DrtGraphScale){0, 1};
}

char *drt_graph_dup_reading(const DrtGraph *graph, int64_t time_ns)
{
    DrtGraphColumn column = drt_graph_merge(graph, (DrtTimeRange){time_ns, time_ns});
    char min[48];
    char mean[48];
    char max[48];
    graph->format(column.min, graph->unit, min, sizeof min);
    graph->format(column.mean, graph->unit, mean, sizeof mean);
    graph->format(column.max, graph->unit, max, sizeof max);
    if (g_str_equal(min, max))
        return *mean || *min ? g_strdup(*mean ? mean : min) : NULL;
    return *mean ? g_strdup_printf("%s (%s – %s)", mean, min, max)
                 : g_strdup_printf("%s – %s", min, max);
}
