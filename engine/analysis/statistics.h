/* Frame statistics. Frames without a frame time (the first, start-up, unfinished) are left out, and
 * so are those that auto mode slowed, unless the range has no others.
 *
 * Pure functions: any thread. A million frames take some tens of milliseconds. */
#pragma once

#include "engine/session/frame-list.h"

/* With no samples, every time is DRT_UNMEASURED. */
typedef struct {
    uint32_t samples;
    int64_t mean_ns;
    int64_t median_ns;
    int64_t p95_ns; /* both by nearest rank */
    int64_t p99_ns;
    int64_t min_ns;
    int64_t max_ns;
    /* The mean of the longest 1 % and 0.1 %, rounded down to whole samples; unmeasured below 100
     * and 1,000 samples. As rates they are the "lows". */
    int64_t worst_percent_ns;
    int64_t worst_permille_ns;
} DrtDistribution;

/* Which frames of a range stand for the program: those that have none of these flags. */
typedef uint8_t DrtFrameFilter;

#define DRT_PLAIN_FRAMES DRT_FRAME_SLOWED

typedef struct {
    uint32_t frames;         /* the counted ones, so the first too */
    uint32_t detail_frames;  /* among them */
    uint32_t slowed_frames;  /* that have a frame time, but were left out for auto mode */
    uint32_t traced_frames;  /* left out in the same way, for thread traces */
    uint32_t longest_slowed; /* among those */
    DrtFrameFilter filter;
    DrtDistribution frame_time;
    DrtDistribution gpu_busy;
    uint32_t modes; /* a bit for each DrtMode that was in force */
} DrtFrameStatistics;

/* Both are over `count` frames from `first`, as far as they exist: 0 and UINT32_MAX give all. */
DrtFrameStatistics drt_frame_statistics(const DrtFrameList *frames, uint32_t first, uint32_t count);
DrtFrameFilter drt_frame_filter(const DrtFrameList *frames, uint32_t first, uint32_t count);

/* "auto, drawcall" */
char *drt_frame_statistics_dup_modes(const DrtFrameStatistics *self);

/* The frame's time, or its GPU time, as statistics take it: unmeasured if it is left out. */
static inline int64_t drt_filter_get_time_ns(DrtFrameFilter filter, const DrtFrameTime *frame)
{
    return frame->flags & filter ? DRT_UNMEASURED : drt_frame_get_time_ns(frame);
}

static inline int64_t drt_filter_get_gpu_ns(DrtFrameFilter filter, const DrtFrameTime *frame)
{
    return drt_filter_get_time_ns(filter, frame) == DRT_UNMEASURED ? DRT_UNMEASURED
                                                                   : frame->gpu_busy_ns;
}

/* Of the frame times, or the GPU times, of the frames that touch a span of time. */
DrtDistribution drt_frames_distribute(const DrtFrameList *frames, DrtFrameFilter filter,
                                      bool of_gpu, int64_t start_ns, int64_t end_ns);

/* Reorders the values. */
DrtDistribution drt_distribution_of(int64_t *values_ns, uint32_t count);

/* Frames a second, for a mean frame time; NaN without one. */
double drt_rate_of(int64_t mean_ns);

/* Puts the value of that rank in its place, with none larger before it and none smaller after. */
int64_t drt_select_rank(int64_t *values, uint32_t count, uint32_t rank);
