/* Command queues, and their tracks.
 *
 * Profiling can only be turned on when a queue is made, so even a dormant agent does that, and
 * hides it from a program that did not ask. A track is used again once its queue is gone and its
 * work is done, so a program that makes a queue for each job has few.
 *
 * Any thread. */
#pragma once

#include "backends/opencl/device.h"

#define DRT_CL_MAX_PROPERTIES 32
#define DRT_CL_MAX_DEFERRED_WAITS 8

typedef struct DrtClTrack {
    DrtQueue base;
    DrtClDevice *device;
    _Atomic uint32_t users;    /* its queue, and each command that the worker has yet to release */
    _Atomic uint32_t barriers; /* since its last command */

    /* For arrows, under the lock of dependencies.c. */
    uint64_t last_serial;
    uint64_t deferred_waits[DRT_CL_MAX_DEFERRED_WAITS];
    uint32_t deferred_count;

    uint64_t last_ticks[2]; /* the worker's: of the last command that it saw finished */
} DrtClTrack;

typedef struct {
    DrtClDevice *device;       /* NULL if it is not profiled */
    DrtClTrack *_Atomic track; /* NULL while the program has no reference */
    _Atomic int references;
    bool is_out_of_order;
    bool is_timed;
    _Atomic bool hides_profiling;
    size_t properties_bytes; /* of the list that the program gave */
    cl_queue_properties properties[DRT_CL_MAX_PROPERTIES];
} DrtClQueue;

static inline DrtClQueue *drt_cl_find_queue(cl_command_queue handle)
{
    DrtClQueue *queue = drt_cl_find(&drt_cl_objects.queues, handle);
    return queue && queue->device ? queue : NULL;
}

/* NULL for a user event. */
DrtClQueue *drt_cl_find_event_queue(cl_event event);

typedef cl_command_queue (*DrtClCreateQueue)(cl_context, cl_device_id, const cl_queue_properties *,
                                             cl_int *);

cl_command_queue drt_cl_create_queue(DrtClCreateQueue create, cl_context context,
                                     cl_device_id device, const cl_queue_properties *properties,
                                     cl_int *error);
