/* A frame's events with their text, kept for the in-program API.
 *
 * A snapshot is used by one thread at a time. */
#pragma once

#include "engine/agent/array.h"
#include "engine/agent/counting.h"
#include "engine/agent/include/drawtime.h"
#include "engine/wire/event.h"

typedef struct {
    int64_t start_ns;
    int64_t duration_ns;
    uint32_t name; /* 1 more than an offset in `text`, or 0 */
    uint32_t pipeline;
    uint32_t queue;
    uint32_t pixels; /* of a render pass */
    uint8_t kind;
    uint8_t depth;
} DrtSnapshotNode;

typedef struct {
    DrawtimeFrame frame;
    DRT_ARRAY(DrtSnapshotNode) nodes;
    DrtBytes text;
    const DrtPlan *plan;      /* or NULL */
    DRT_ARRAY(double) values; /* a row of the planned counters for the frame, then for each node */
    bool is_cut;              /* it outgrew its limit, and has no tree */
} DrtSnapshot;

void drt_snapshot_finish(DrtSnapshot *snapshot);
void drt_snapshot_add(DrtSnapshot *snapshot, const DrtEvent *event, uint32_t queue,
                      const char *name, const char *pipeline);
/* One block for free(), or NULL. */
DrawtimeFrame *drt_snapshot_copy(const DrtSnapshot *snapshot);
