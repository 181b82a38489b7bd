/* Names a hitch's cause, with the evidence.
 *
 * Private to engine/analysis. The session's thread. */
#pragma once

#include "engine/analysis/activity.h"
#include "engine/analysis/hitches.h"

typedef struct {
    uint32_t frame;
    /* The neighbours with the median time and the median GPU time; if none has events, `frame`. */
    uint32_t usual_frame;
    uint32_t usual_gpu_frame;
    int64_t duration_ns;
    int64_t usual_ns;
    int64_t usual_busy_ns; /* the neighbours' median GPU time; may be unmeasured */
} DrtSlowFrame;

/* By how much something must have grown to be the cause. */
static inline int64_t drt_slow_frame_get_enough_ns(const DrtSlowFrame *self)
{
    return (self->duration_ns - self->usual_ns) / 2;
}

DrtHitch drt_explain_slow_frame(DrtInquiry *inquiry, const DrtSlowFrame *slow);

/* Gives DRT_CAUSE_UNKNOWN, and says nothing, if the GPU is not to blame. */
DrtCause drt_blame_gpu(DrtInquiry *inquiry, const DrtSlowFrame *slow, DrtEventRef *culprit);
