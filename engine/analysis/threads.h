/* How long the program's threads ran, and waited for a core.
 *
 * The session's thread, between drt_session_begin() and drt_session_end(). Names go in the pool. */
#pragma once

#include "engine/session/session.h"

#define DRT_MAX_THREADS 16

typedef struct {
    uint32_t id;
    const char *name;
    int64_t span_ns; /* that the two below were measured over */
    int64_t running_ns;
    int64_t waiting_ns;
} DrtThreadTime;

/* By running time, and how many. The kernel's counts are read about once a second, and each is
 * taken to be even over that time. */
uint32_t drt_threads_read(DrtSession *session, const DrtStream *stream, int64_t start_ns,
                          int64_t end_ns, GStringChunk *pool,
                          DrtThreadTime threads[DRT_MAX_THREADS]);

/* The same, as it was measured, for the threads that were read near both ends of a long frame;
 * by their time running and waiting. */
uint32_t drt_threads_read_frame(DrtSession *session, const DrtStream *stream,
                                const DrtFrameTime *frame, GStringChunk *pool,
                                DrtThreadTime threads[DRT_MAX_THREADS]);

static inline double drt_thread_get_share(const DrtThreadTime *self, int64_t part_ns)
{
    return MIN((double)part_ns / (double)MAX(self->span_ns, 1), 1);
}
