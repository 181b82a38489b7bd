/* How many waves a shader engine holds over time: exact for any range, from an index over every 64
 * starts and ends.
 *
 * It is immutable: any thread. */
#pragma once

#include "engine/session/series.h"
#include "engine/session/wave-model.h"

typedef struct {
    int64_t first; /* the cycles from the first wave to the last; both 0 without any */
    int64_t last;
    uint64_t busy_cycles; /* with at least one wave */
    uint64_t wave_cycles;
    uint32_t peak;
} DrtOccupancyTotals;

typedef struct DrtOccupancy DrtOccupancy;

/* The changes are as in wave-coding.h, and may be a stranger's. The trace ends at `end`. */
DrtOccupancy *drt_occupancy_new(GBytes *changes, uint32_t early_waves, int64_t end);
void drt_occupancy_free(DrtOccupancy *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtOccupancy, drt_occupancy_free)

DrtOccupancyTotals drt_occupancy_get_totals(const DrtOccupancy *self);

/* Of the cycles from `start` up to `end`, which stand in for its nanoseconds. It has no samples
 * outside the trace. */
DrtSampleTotal drt_occupancy_sum(const DrtOccupancy *self, int64_t start, int64_t end);
