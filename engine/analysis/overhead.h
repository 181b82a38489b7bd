/* What profiling cost the program, as far as that was measured, and how far the times can be
 * trusted.
 *
 * It reads between drt_session_begin() and drt_session_end(), on the session's thread. */
#pragma once

#include "engine/session/session.h"

/* What was not measured is NaN or DRT_UNMEASURED: all of it, in a session that was imported. */
typedef struct {
    /* Of the program's time: what auto mode's detail frames added, and the agent's own work inside
     * its submits. `share` is their sum, and is known only in auto mode, after a few detail
     * frames: in any other there are no plain frames to show what the timestamps cost. */
    double share;
    double detail_share;
    double submit_share;
    double worker_share; /* of one core, for the agent's own thread */
    double timestamps;   /* in a frame */
    uint32_t detail_frames;
    int64_t clock_error_ns;  /* the most that GPU work may lie off the CPU's clock */
    uint64_t dropped_events; /* in those frames */
} DrtOverhead;

/* Over `count` frames from `first`, as far as they exist. The agent's own figures come by the
 * second, so for a short range they are those of the second around it. */
DrtOverhead drt_overhead_read(DrtSession *session, const DrtStream *stream, uint32_t first,
                              uint32_t count);

/* Translated sentences on all but the drops and the clock; NULL if nothing was measured. Any
 * thread. */
char *drt_overhead_describe(const DrtOverhead *overhead);
