/* How busy each queue was in a range of frames, and how its work was cut into submits.
 *
 * The session's thread, between drt_session_begin() and drt_session_end(). */
#pragma once

#include "engine/analysis/bounds.h"

#define DRT_MAX_QUEUES 16
/* About what it takes to hide the cost of scheduling the next one. */
#define DRT_TINY_SUBMIT_NS 200000
#define DRT_TINY_SUBMIT_PERCENT 1 /* of its frame's GPU time: on a slow GPU, that is more */

/* Times and counts are means for a frame. */
typedef struct {
    const DrtTrack *track;
    int64_t busy_ns; /* these two may be unmeasured */
    int64_t idle_ns;
} DrtQueueTime;

typedef struct {
    DrtFrameSample sample; /* of the frames that list their submits */
    DrtQueueTime queues[DRT_MAX_QUEUES];
    uint32_t queue_count;
    DrtFrameSample times_sample; /* that those come from */

    double submits;
    double tiny_submits;
    DrtEventRef tiny_submit; /* one of them */

    /* Between two submits of one frame, while no queue works. */
    int64_t gaps_ns;
    int64_t median_gaps_ns;
    int64_t longest_gap_ns;
    DrtEventRef after_longest_gap;
} DrtQueues;

/* The frames exist, and the statistics and the bounds are theirs. */
void drt_queues_read(DrtQueues *self, DrtSession *session, const DrtStream *stream, uint32_t first,
                     uint32_t count, const DrtFrameStatistics *statistics, const DrtBounds *bounds);

/* From 0 to 1; or NaN. */
double drt_queue_get_busy_share(const DrtQueueTime *self);
