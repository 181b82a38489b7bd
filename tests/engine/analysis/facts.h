/* More of what a fixture's frames can hold. Times count from the start of the open frame. The
 * test's thread. */
#pragma once

#include "tests/engine/session/fixture.h"

/* The span and the row of making the pipeline "Glass", which was not in the cache. */
void fixture_compile(Fixture *self, uint32_t track, int64_t start_ns, int64_t duration_ns);

/* The scheduler's counts from the start of the open frame. THREAD's id is 42. */
void fixture_time_thread(Fixture *self, uint32_t id, const char *name, int64_t span_ns,
                         int64_t running_ns, int64_t waiting_ns);

/* Ends the frame with all else as given; GPU work without a start is as in a log. */
void fixture_end_frame_as(Fixture *self, int64_t duration_ns, int64_t gpu_offset_ns,
                          int64_t gpu_busy_ns, DrtMode mode, uint8_t flags);
