/* The latest moments of a live stream, in the few figures that fit on an overlay. Frames that auto
 * mode slowed are left out, as in all statistics.
 *
 * The session's thread. The cost does not grow with the session. */
#pragma once

#include "engine/analysis/counters.h"
#include "engine/analysis/rankings.h"
#include "engine/analysis/statistics.h"

#define DRT_GLANCE_COUNTERS 6

typedef struct {
    const DrtCounter *counter; /* in the catalogue */
    double value;              /* NaN for none */
} DrtGlanceCounter;

/* Means over the last second, or over the last few frames if those took longer. */
typedef struct {
    DrtFrameStatistics statistics;
    int64_t cpu_ns; /* a frame, less waiting, acquiring and presenting; may be unmeasured */
    DrtCost passes[DRT_MAX_RANKED];
    uint32_t pass_count;
    DrtGlanceCounter counters[DRT_GLANCE_COUNTERS]; /* the chosen ones that have values now */
    uint32_t counter_count;

    DrtCounters *all_counters; /* or NULL */
    GStringChunk *pool;
} DrtGlance;

/* Start with a zeroed one, and keep to one stream. */
bool drt_glance_update(DrtGlance *self, DrtSession *session, const DrtStream *stream,
                       GError **error);
void drt_glance_finish(DrtGlance *self);

/* The longest times among the frames that ended in one slice of time. */
typedef struct {
    int64_t frame_ns;
    int64_t gpu_ns; /* may be unmeasured */
} DrtGlanceSlice;

#define DRT_GLANCE_SLICE_NS INT64_C(50000000)

/* Fills in the latest slices that have a frame, the newest last, and returns how many. */
uint32_t drt_glance_fill_slices(const DrtFrameList *frames, DrtGlanceSlice *slices,
                                uint32_t capacity);
