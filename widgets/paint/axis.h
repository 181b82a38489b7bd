/* A range of time laid along a row of pixels: conversions, zooming, and round numbers for ticks.
 *
 * Plain data and pure functions: any thread. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* No view is shorter than this. */
#define DRT_AXIS_MIN_SPAN_NS 100

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
} DrtTimeRange;

typedef struct {
    DrtTimeRange range; /* not empty */
    int x;
    int width; /* at least 1 */
} DrtAxis;

/* Times far off either side give a position just beyond that side, which Cairo can hold. */
double drt_axis_to_x(const DrtAxis *axis, int64_t time_ns);
int64_t drt_axis_to_time(const DrtAxis *axis, double x);

static inline int64_t drt_time_range_get_length_ns(DrtTimeRange range)
{
    return range.end_ns - range.start_ns;
}

/* Multiplies the length by factor, keeping still the time at anchor (0 to 1 along the range). */
DrtTimeRange drt_time_range_zoom(DrtTimeRange range, double factor, double anchor);
/* Moves and shortens a view so that it stays on bounds, with a margin around them. */
DrtTimeRange drt_time_range_clamp(DrtTimeRange range, DrtTimeRange bounds);

/* The smallest of 1, 2, 5, 10, 20... that is at least at_least_ns. */
int64_t drt_axis_round_step(double at_least_ns);
/* Writes a multiple of step_ns exactly, in the unit that suits magnitude_ns: "1.25 ms". */
void drt_axis_format(int64_t time_ns, int64_t step_ns, int64_t magnitude_ns, char *text,
                     size_t size_bytes);
