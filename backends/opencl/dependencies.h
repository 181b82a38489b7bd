/* Turns wait lists into the arrows between tracks. Each command gets a serial, which it signals,
 * and the latest events are remembered with theirs. Markers and barriers are no submits: their
 * waits go to the queue's next command, and their events stand for its last.
 *
 * Any thread. */
#pragma once

#include "backends/opencl/queue.h"

/* There is more than one track. Until then the rest does nothing. */
void drt_cl_follow_dependencies(void);

/* Before the call, which may write its event over its wait list. For a marker or a barrier,
 * `submission` is NULL in both. */
void drt_cl_add_waits(DrtClTrack *track, DrtSubmission *submission, cl_uint count,
                      const cl_event *events);
/* After it. `event` is the program's, or NULL. */
void drt_cl_add_signal(DrtClTrack *track, DrtSubmission *submission, cl_event event);

/* The address now belongs to an event that is no command. */
void drt_cl_forget_event(cl_event event);
