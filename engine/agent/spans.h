/* The tracks of a stream's CPU threads: gives each span a lane, and sends them in batches.
 *
 * For the worker. */
#pragma once

#include "engine/agent/stream.h"

typedef struct {
    uint32_t id;
    uint32_t track;
    int64_t lane_ends_ns[8];
    DRT_ARRAY(DrtEvent) spans;
    uint32_t dropped;
} DrtThread;

typedef struct {
    DrtConnection *connection;
    uint32_t stream;
    uint32_t track_count; /* of the stream, its queues too */
    DRT_ARRAY(DrtThread) threads;
} DrtSpans;

void drt_spans_finish(DrtSpans *spans);

/* A span that overlaps one in every lane is left out. */
void drt_spans_add(DrtSpans *spans, const DrtSpanItem *span, bool must_drop);
/* Counts spans whose thread is not known. */
void drt_spans_add_dropped(DrtSpans *spans, uint32_t count);
void drt_spans_send(DrtSpans *spans, uint32_t frame);
