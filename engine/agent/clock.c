#include "engine/agent/clock.h"

#include "engine/agent/array.h"

/* How far a sound calibration may miss the bounds, by its own error and by drift. */
#define TOLERANCE_NS 500000.0

void drt_clock_init(DrtClock *clock, double period_ns, uint32_t valid_bits)
{
    *clock = (DrtClock){
        .period_ns = period_ns,
        .mask = valid_bits >= 64 ? UINT64_MAX : (UINT64_C(1) << valid_bits) - 1,
    };
}

/* How long after its submission the work began. The wrap is taken to lie from an eighth of the
 * counter's range before the submission to seven eighths after. */
static double delay_ns(const DrtClock *clock, DrtCalibration calibration, uint64_t start_ticks,
                       int64_t submitted_ns)
{
    uint64_t submitted_ticks =
        calibration.ticks + (int64_t)((double)(submitted_ns - calibration.ns) / clock->period_ns);
    uint64_t early_ticks = clock->mask / 8;
    uint64_t ticks = ((start_ticks - submitted_ticks + early_ticks) & clock->mask) - early_ticks;
    return (double)(int64_t)ticks * clock->period_ns;
}

int64_t drt_clock_get_drift_ns(const DrtClock *clock, DrtCalibration old, DrtCalibration new)
{
    return llabs((int64_t)delay_ns(clock, old, new.ticks, new.ns));
}

DrtPlacement drt_clock_place(DrtClock *clock, DrtCalibration calibration, uint64_t start_ticks,
                             uint64_t end_ticks, int64_t submitted_ns, int64_t seen_ns,
                             DrtGpuSpan *span)
{
    uint64_t length_ticks = (end_ticks - start_ticks) & clock->mask;
    double length_ns = (double)length_ticks * clock->period_ns;
    double window_ns = (double)(seen_ns - submitted_ns);
    double wrap_ns = (double)clock->mask * clock->period_ns;
    if (!start_ticks || !end_ticks || length_ns > window_ns * 1.01 + TOLERANCE_NS ||
        window_ns > wrap_ns * 7 / 8)
        return DRT_NOT_PLACED;

    double latest_ns = DRT_MAX(window_ns - length_ns, 0);
    double after_ns = delay_ns(clock, calibration, start_ticks, submitted_ns);
    bool is_exact =
        calibration.ns && after_ns >= -TOLERANCE_NS && after_ns <= latest_ns + TOLERANCE_NS;
    if (!is_exact)
        after_ns = clock->own.ns ? delay_ns(clock, clock->own, start_ticks, submitted_ns) : 0;
    after_ns = DRT_MIN(DRT_MAX(after_ns, 0), latest_ns);

    int64_t start_ns = DRT_MAX(submitted_ns + (int64_t)after_ns, clock->last_end_ns);
    *span = (DrtGpuSpan){start_ticks, length_ticks, start_ns, start_ns + (int64_t)length_ns,
                         is_exact ? calibration.error_ns : (int64_t)latest_ns};
    clock->own = (DrtCalibration){start_ticks, start_ns};
    clock->last_end_ns = span->end_ns;
    return is_exact ? DRT_PLACED_EXACTLY : DRT_PLACED_ROUGHLY;
}
