/* One enqueued command, from its call until the worker has read its event.
 *
 * A driver may start a command as soon as it is enqueued and then idle until the next, so each is a
 * submit of its own, which holds a pass, which holds the command.
 *
 * The driver notes when a command was queued during the call that enqueues it. That ties its clock
 * to the CPU's, on drivers without clGetDeviceAndHostTimer too.
 *
 * For the worker, once it has been handed over. */
#pragma once

#include "backends/opencl/queue.h"

/* Up to three sizes, with 0 for those that it lacks. */
typedef struct {
    uint64_t of[3];
    uint64_t dimensions;
} DrtClExtent;

typedef struct {
    DrtSubmission base;
    DrtClTrack *track; /* its base's queue becomes a lane of this */
    cl_event event;
    bool is_shared; /* the program has the event too */
    bool is_timed;
    bool may_move_nothing;
    bool is_over;
    uint8_t command;
    int64_t returned_ns; /* from the call */

    const char *name; /* of its pass; it lasts */
    uint32_t pipeline;
    uint64_t amount;        /* of bytes, or of objects */
    DrtClExtent extents[3]; /* as its signature lists them */

    uint64_t ticks[DRT_TICK_FIRST_PART];
    uint64_t queued_ticks;
    uint64_t submitted_ticks;
} DrtClExecution;

bool drt_cl_execution_poll(DrtSubmission *submission);
void drt_cl_execution_release(DrtSubmission *submission);
bool drt_cl_execution_build_tree(DrtTree *tree, const DrtSubmission *submission,
                                 const DrtGpuSpan *span);

/* Whether this thread is inside a release, from which the driver may call the program back. */
bool drt_cl_is_releasing(void);
