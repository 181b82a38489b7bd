/* Finds the frames that took far longer than their neighbours, and what the session says of why.
 *
 * Private to engine/analysis. Call these on the session's thread, between
 * drt_session_begin() and drt_session_end(). */
#pragma once

#include "engine/analysis/report.h"
#include "engine/session/names.h"

typedef struct {
    uint32_t frame;
    uint32_t usual_frame;     /* the neighbour with the median time */
    uint32_t usual_gpu_frame; /* and that with the median GPU time */
    int64_t duration_ns;
    int64_t usual_ns;
    int64_t usual_busy_ns; /* the neighbours' median GPU time; may be unmeasured */
} DrtSlowFrame;

/* Fills in at most DRT_MAX_HITCHES, worst first, and returns how many there are in all. */
uint32_t drt_find_slow_frames(DrtSession *session, const DrtStream *stream, DrtSlowFrame *worst);

/* The details are put in `pool`. The counters may be NULL. The work is bounded, whatever the size
 * of the session. */
void drt_explain_slow_frames(DrtSession *session, const DrtStream *stream, DrtNames *names,
                             const DrtCounters *counters, const DrtSlowFrame *slow, uint32_t count,
                             DrtHitch *hitches, GStringChunk *pool);
