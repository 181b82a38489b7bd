/* A session written by hand, for tests that need exact values.
 *
 * Stream 1 has queues 0 and 1, two threads, and the pipelines 1 ("Opaque"), 2 (no name) and 3
 * ("Glass"). The test's thread. */
#pragma once

#include "engine/session/session.h"
#include "engine/session/timeline.h"
#include "engine/session/writer.h"
#include "tests/support/support.h"

#define MS INT64_C(1000000)

enum {
    STREAM = 1,
    QUEUE = 1,
    OTHER_QUEUE,
    THREAD,
    OTHER_THREAD,
};

typedef struct {
    char *path;
    DrtWriter *writer;
    DrtSession *session;
    uint32_t strings;
    uint32_t frames;
    uint32_t opening_frame; /* after start-up: like frame 0, it has no frame time */
    int64_t boundary_ns;
} Fixture;

Fixture *fixture_new(void);
void fixture_free(Fixture *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, fixture_free)

uint32_t fixture_add_string(Fixture *self, const char *text);

/* Adds events to the frame that is open, from a printf format with one line for each:
 *
 *     DEPTH KIND START DURATION [pPIPELINE] [wWIDTH] [continued] [=NAME]
 *
 * Times are nanoseconds from the frame's start; "- -" is unmeasured. Each kind has a command of its
 * own: a draw is a vkCmdDraw, a transfer a vkCmdCopyBuffer, and a pass a "Render pass". */
G_GNUC_PRINTF(3, 4) void fixture_add(Fixture *self, uint32_t track, const char *format, ...);

/* Its GPU work starts gpu_offset_ns into it. gpu_busy_ns may be unmeasured. */
void fixture_end_frame(Fixture *self, int64_t duration_ns, int64_t gpu_offset_ns,
                       int64_t gpu_busy_ns);

void fixture_commit(Fixture *self);

/* Both give the fixture's reader, refreshed. */
DrtSession *fixture_read(Fixture *self);
DrtSession *fixture_finish(Fixture *self);

const DrtStream *fixture_get_stream(Fixture *self);

/* The slice of that depth nearest to the time, if it is within slack_ns; or NULL. */
const DrtSlice *find_slice(const DrtTimelineTrack *track, uint32_t depth, int64_t time_ns,
                           int64_t slack_ns);
