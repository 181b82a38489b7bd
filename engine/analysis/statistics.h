/* Frame statistics. Frames without a frame time (the first, start-up, unfinished) are left out.
 *
 * Pure functions: any thread. A million frames take some tens of milliseconds. */
#pragma once

#include "engine/session/frame-list.h"

/* With no samples, every time is DRT_UNMEASURED. */
typedef struct {
    uint32_t samples;
    int64_t mean_ns;
    int64_t median_ns;
    int64_t p99_ns; /* by nearest rank */
    int64_t min_ns;
    int64_t max_ns;
} DrtDistribution;

typedef struct {
    uint32_t frames; /* the counted ones, so the first too */
    DrtDistribution frame_time;
    DrtDistribution gpu_busy;
    uint32_t modes; /* a bit for each DrtMode that was in force */
} DrtFrameStatistics;

/* Over `count` frames from `first`, as far as they exist: 0 and UINT32_MAX give all. */
DrtFrameStatistics drt_frame_statistics(const DrtFrameList *frames, uint32_t first, uint32_t count);

/* Reorders the values. */
DrtDistribution drt_distribution_of(int64_t *values_ns, uint32_t count);
