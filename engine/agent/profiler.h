/* The process's dealings with profilers: the connection, the door at which one attaches, and what
 * the connected one has decided for all streams. Those decisions end with the connection.
 *
 * For whoever holds the worker's lock. */
#pragma once

#include "engine/agent/door.h"
#include "engine/agent/pump.h"

typedef struct {
    DrtConnection connection;
    DrtDoor door;
    bool has_visitors;     /* set by whoever saw the door need attention */
    uint32_t stream_count; /* that this connection has heard of */

    uint32_t values[DRT_SETTING_COUNT];
    uint32_t pinned;
    char *choice; /* of counters */
    uint32_t choice_serial;
} DrtProfiler;

#define DRT_PROFILER_INIT                                                                          \
    {                                                                                              \
        .connection.fd = -1, .door.fd = -1                                                         \
    }

/* For the first of any streams: looks for a profiler, unless one is connected, and opens the door.
 */
void drt_profiler_open(DrtProfiler *profiler);

/* Takes what was said, serves visitors, and brings the streams in line. */
void drt_profiler_follow(DrtProfiler *profiler, DrtPump *pumps);
