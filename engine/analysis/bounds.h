/* What bound the frames of a range: the GPU, the CPU or presentation.
 *
 * The session's thread, between drt_session_begin() and drt_session_end(). The time is bounded: of
 * a long range, a stretch is read from each part. */
#pragma once

#include "engine/analysis/activity.h"
#include "engine/analysis/frame-sample.h"
#include "engine/analysis/statistics.h"

#define DRT_BOUND_PARTS 96
#define DRT_MAX_RENDER_THREADS 8

typedef struct {
    uint32_t first;
    uint32_t count;
    uint32_t frames[DRT_BOUNDS]; /* of those that were read */
} DrtBoundPart;

typedef struct {
    DrtBound verdict; /* of the most time */
    DrtFrameSample sample;
    uint32_t frames[DRT_BOUNDS];
    int64_t time_ns[DRT_BOUNDS]; /* of those frames */
    DrtBoundPart parts[DRT_BOUND_PARTS];
    uint32_t part_count;

    /* Means for a frame, as in DrtActivity; any may be unmeasured. */
    int64_t frame_ns;
    int64_t gpu_ns;
    int64_t own_ns; /* of the ending thread, outside waiting, acquiring and presenting */
    int64_t wait_ns;
    int64_t held_ns;
    int64_t recording_ns;
    int64_t submitting_ns;

    const DrtTrack *render_threads[DRT_MAX_RENDER_THREADS]; /* that record, submit or present */
    uint32_t render_thread_count;
} DrtBounds;

/* The frames exist, and the statistics are theirs. */
void drt_bounds_read(DrtBounds *self, DrtSession *session, const DrtStream *stream, uint32_t first,
                     uint32_t count, const DrtFrameStatistics *statistics);
