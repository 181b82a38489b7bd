#include "widgets/paint/axis.h"

#include <math.h>

#define OVERHANG 8
#define MARGIN 0.05
/* Leaves room to add and subtract views without overflow, whatever a file claims. */
#define MAX_TIME_NS (INT64_MAX / 16)

static int64_t to_time(double time_ns)
{
    return llround(CLAMP(time_ns, (double)-MAX_TIME_NS, (double)MAX_TIME_NS));
}

double drt_axis_to_x(const DrtAxis *axis, int64_t time_ns)
{
    /* The origin goes first, in integers: a double cannot hold a long session's nanoseconds. */
    double offset_ns = CLAMP(time_ns, -MAX_TIME_NS, MAX_TIME_NS) - axis->range.start_ns;
    double x = offset_ns * axis->width / (double)(axis->range.end_ns - axis->range.start_ns);
    return axis->x + CLAMP(x, -OVERHANG, axis->width + OVERHANG);
}

int64_t drt_axis_to_time(const DrtAxis *axis, double x)
{
    double span_ns = axis->range.end_ns - axis->range.start_ns;
    return axis->range.start_ns + to_time((x - axis->x) * span_ns / axis->width);
}

DrtTimeRange drt_time_range_zoom(DrtTimeRange range, double factor, double anchor)
{
    int64_t old_ns = range.end_ns - range.start_ns;
    int64_t new_ns = MAX(to_time((double)old_ns * factor), DRT_AXIS_MIN_SPAN_NS);
    int64_t start_ns = range.start_ns + to_time((double)(old_ns - new_ns) * anchor);
    return (DrtTimeRange){start_ns, start_ns + new_ns};
}

DrtTimeRange drt_time_range_clamp(DrtTimeRange range, DrtTimeRange bounds)
{
    int64_t first_ns = CLAMP(bounds.start_ns, -MAX_TIME_NS, MAX_TIME_NS);
    int64_t last_ns = CLAMP(bounds.end_ns, first_ns, MAX_TIME_NS);
    int64_t longest_ns = to_time((double)(last_ns - first_ns) * (1 + 2 * MARGIN));
    int64_t span_ns = MAX(MIN(range.end_ns - range.start_ns, longest_ns), DRT_AXIS_MIN_SPAN_NS);
    int64_t margin_ns = to_time(MIN((double)span_ns / 2, (double)(last_ns - first_ns) * MARGIN));
    int64_t start_ns =
        MAX(MIN(range.start_ns, last_ns + margin_ns - span_ns), first_ns - margin_ns);
    return (DrtTimeRange){start_ns, start_ns + span_ns};
}

int64_t drt_axis_round_step(double at_least_ns)
{
    int64_t wanted_ns = to_time(ceil(at_least_ns));
    int64_t power_ns = 1;
    while (power_ns * 5 < wanted_ns)
        power_ns *= 10;
    if (power_ns >= wanted_ns)
        return power_ns;
    return power_ns * (power_ns * 2 >= wanted_ns ? 2 : 5);
}

void drt_axis_format(int64_t time_ns, int64_t step_ns, int64_t magnitude_ns, char *text,
                     size_t size_bytes)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    size_t unit = 0;
    int64_t unit_ns = 1;
    for (; unit + 1 < G_N_ELEMENTS(units) && magnitude_ns >= unit_ns * 1000; unit++)
        unit_ns *= 1000;

    int decimals = 0;
    for (int64_t digit_ns = unit_ns; step_ns % digit_ns != 0; digit_ns /= 10)
        decimals++;
    g_snprintf(text, size_bytes, "%.*f %s", decimals, (double)time_ns / (double)unit_ns,
               units[unit]);
}
