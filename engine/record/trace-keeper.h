/* Moves the driver's files into the session, a part at a time, so that the agents are served
 * meanwhile. A file is removed only once the session has all of it; if that fails, a note says
 * where it is. One thread at a time. */
#pragma once

#include "engine/record/sink.h"
#include "engine/record/trace-finder.h"

typedef struct {
    DrtSink *sink; /* both borrowed */
    const char *folder;
    GQueue waiting;
    uint32_t numbered;
    uint32_t kept;
} DrtTraceKeeper;

/* Takes the file, which at once gets another name: the driver would write over it with a second
 * trace of the same second. */
void drt_trace_keeper_add(DrtTraceKeeper *self, DrtFoundTrace *found, int64_t time_ns);

/* FALSE if there was nothing to do. */
gboolean drt_trace_keeper_step(DrtTraceKeeper *self);
