/* What the agent measures of its own cost and of its clock's error, sent as a row about once a
 * second (DRT_TABLE_OVERHEAD).
 *
 * For the worker. */
#pragma once

#include "engine/agent/connection.h"

typedef struct {
    uint64_t row_count;
    int64_t start_ns;
    int64_t worker_start_ns;
    uint64_t submits;
    uint64_t frames;
    uint64_t timestamps;
    int64_t clock_error_ns; /* the largest; -1 if no work was placed */
} DrtOverhead;

void drt_overhead_start(DrtOverhead *overhead, int64_t now_ns, int64_t worker_ns);

static inline bool drt_overhead_is_due(const DrtOverhead *overhead, int64_t now_ns)
{
    /* The first comes early, for a live view. */
    return now_ns - overhead->start_ns >= (overhead->row_count ? 1000000000 : 250000000);
}

/* Sends what has been added up, unless nothing was submitted, and starts afresh. `worker_ns` is
 * the thread's CPU time so far. */
void drt_overhead_send(DrtOverhead *overhead, DrtConnection *connection, uint32_t stream,
                       int64_t now_ns, int64_t worker_ns, int64_t submit_ns);
