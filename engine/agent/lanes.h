/* For a queue whose work may overlap, or run in another order than it was handed over in.
 *
 * A track's events are in time order and never overlap. So such a queue's submissions wait here
 * until they have finished, and each then goes to the first *lane* that was free when it started.
 * A lane is a track; the first is the queue's own, and more are made as they are needed. Ticks must
 * not wrap.
 *
 * For the worker. */
#pragma once

#include "engine/agent/submission.h"

#define DRT_MAX_LANES 32

typedef struct {
    bool is_used;
    uint32_t reach; /* how many unfinished submissions it looks past for finished ones */

    DrtSubmission *oldest; /* of those that have no lane yet */
    DrtSubmission *newest;
    struct DrtQueue *next;
    uint64_t end_ticks; /* these two of the last that this lane was given */
    uint32_t frame;
} DrtLanes;

typedef struct {
    uint64_t start_ticks;
    size_t position;
    DrtSubmission *submission;
} DrtSorted;

struct DrtPump;

void drt_lanes_add(DrtLanes *lanes, DrtSubmission *submission);
/* Moves what has finished to the ends of the lanes, or with `takes_all` everything. */
void drt_lanes_sort(struct DrtPump *pump, struct DrtQueue *queue, bool takes_all);
