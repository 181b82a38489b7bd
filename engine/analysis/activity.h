/* What the GPU and the program's threads did between a frame's boundaries, and so what bound it.
 *
 * The session's thread, between drt_session_begin() and drt_session_end(). */
#pragma once

#include "engine/session/session.h"

#define DRT_FRAMES_IN_FLIGHT 3 /* whose work may hold up a later frame */
#define DRT_CPU_KINDS (DRT_KIND_COUNT - DRT_KIND_CPU_RECORD)

typedef enum {
    DRT_BOUND_GPU,
    DRT_BOUND_CPU,
    DRT_BOUND_PRESENT,
    DRT_BOUND_UNKNOWN,
    DRT_BOUNDS
} DrtBound;

/* The word in files and scripts, "present"; and the translated one, "Presentation". */
const char *drt_bound_name(DrtBound bound);
const char *drt_bound_get_label(DrtBound bound);

/* One thread's calls of one kind, as far as they lie in the frame. */
typedef struct {
    int64_t total_ns;
    int64_t longest_ns;
    DrtEventRef longest;
    uint32_t count;
} DrtCalls;

typedef struct {
    DrtBound bound;
    int64_t gpu_ns; /* for which the GPU worked, on any frame; may be unmeasured */

    /* The track of the thread that ended the frame, or 0 if the frame has no spans; all below is
     * then 0. Other threads may wait without holding the frame up. */
    uint32_t thread;
    DrtCalls calls[DRT_CPU_KINDS];
    int64_t held_ns; /* of its waiting, acquiring and presenting, what the GPU does not explain */

    /* The most on one thread that records, submits or presents; and on any other. */
    DrtCalls compiling;
    DrtCalls allocating;
    int64_t background_compile_ns;
    /* Summed over all threads. */
    int64_t recording_ns;
    int64_t submitting_ns;
} DrtActivity;

/* For `count` frames from `first`, which exist. In `roles`, which may be NULL, it sets the element
 * of each track that records, submits or presents, by id. */
void drt_activity_read(DrtSession *session, const DrtStream *stream, uint32_t first, uint32_t count,
                       DrtActivity *activities, bool *roles);

static inline const DrtCalls *drt_activity_get_calls(const DrtActivity *self, DrtKind kind)
{
    return &self->calls[kind - DRT_KIND_CPU_RECORD];
}

/* The ending thread's time in waiting, acquiring and presenting. */
static inline int64_t drt_activity_get_blocked_ns(const DrtActivity *self)
{
    return drt_activity_get_calls(self, DRT_KIND_CPU_WAIT)->total_ns +
           drt_activity_get_calls(self, DRT_KIND_CPU_ACQUIRE)->total_ns +
           drt_activity_get_calls(self, DRT_KIND_CPU_PRESENT)->total_ns;
}

/* The rest of a frame that took so long. */
static inline int64_t drt_activity_get_own_ns(const DrtActivity *self, int64_t frame_ns)
{
    return MAX(frame_ns - drt_activity_get_blocked_ns(self), 0);
}

/* Negative if they are apart. */
static inline int64_t drt_frame_get_overlap_ns(const DrtFrameTime *frame, int64_t start_ns,
                                               int64_t end_ns)
{
    return MIN(end_ns, frame->end_ns) - MAX(start_ns, frame->start_ns);
}
