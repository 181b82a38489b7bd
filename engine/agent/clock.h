/* Puts a queue's timestamps on the CPU's clock.
 *
 * Durations come from tick differences alone; only a submit's place in time depends on the
 * calibration. That place is checked against what is certain: work starts after it was submitted
 * and ends before it was seen to be finished. Without a calibration that passes, the clock keeps
 * its own offset within those bounds.
 *
 * A clock belongs to the worker. drt_now_ns() is for any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define DRT_MS INT64_C(1000000)

/* The same moment on both clocks; unknown while ns is 0. */
typedef struct {
    uint64_t ticks;
    int64_t ns;
    int64_t error_ns; /* by the driver's account */
} DrtCalibration;

typedef struct {
    double period_ns;
    uint64_t mask; /* of the valid bits */
    DrtCalibration own;
    int64_t last_end_ns;
} DrtClock;

typedef struct {
    uint64_t start_ticks;
    uint64_t length_ticks;
    int64_t start_ns;
    int64_t end_ns;
    int64_t error_ns; /* how far from its true place it may lie, drift aside */
} DrtGpuSpan;

typedef enum {
    DRT_PLACED_EXACTLY,
    DRT_PLACED_ROUGHLY,
    DRT_NOT_PLACED, /* the ticks are impossible, or may have wrapped more than once */
} DrtPlacement;

void drt_clock_init(DrtClock *clock, double period_ns, uint32_t valid_bits);

/* How far the clocks have drifted apart between two calibrations. */
int64_t drt_clock_get_drift_ns(const DrtClock *clock, DrtCalibration old, DrtCalibration new);

/* Submits are placed in the order of their queue, and never overlap. */
DrtPlacement drt_clock_place(DrtClock *clock, DrtCalibration calibration, uint64_t start_ticks,
                             uint64_t end_ticks, int64_t submitted_ns, int64_t seen_ns,
                             DrtGpuSpan *span);

/* The time of a timestamp inside the span. False if it lies elsewhere, as a stale one does. */
static inline bool drt_clock_convert(const DrtClock *clock, const DrtGpuSpan *span, uint64_t ticks,
                                     int64_t *ns)
{
    uint64_t offset_ticks = (ticks - span->start_ticks) & clock->mask;
    if (ticks == 0 || offset_ticks > span->length_ticks)
        return false;
    *ns = span->start_ns + (int64_t)((double)offset_ticks * clock->period_ns);
    return true;
}

static inline int64_t drt_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 * DRT_MS + now.tv_nsec;
}

static inline void drt_sleep_ns(long duration_ns)
{
    nanosleep(&(struct timespec){.tv_nsec = duration_ns}, NULL);
}
