/* What every call that enqueues a command does around the driver's. While nobody is profiling that
 * is a look-up; otherwise the command gets an event, which goes to the worker.
 *
 * Any thread. */
#pragma once

#include "backends/opencl/execution.h"

#define DRT_CL_UNKNOWN_SIZE UINT64_MAX

typedef struct {
    DrtClQueue *queue;
    DrtClExecution *execution; /* NULL unless it is recorded */
    cl_event *event;           /* for the driver */
} DrtClCall;

/* What a call did. Its pointers are followed only once the driver has accepted them. */
typedef struct {
    uint8_t command;
    bool blocks;
    uint64_t amount; /* of bytes, or of objects; DRT_CL_UNKNOWN_SIZE leaves the arguments out */
    cl_mem image;    /* whose elements the first extent counts; else it counts bytes */
    cl_kernel kernel;
    cl_uint dimensions;
    const size_t *extents[3];
} DrtClWork;

void drt_cl_begin_execution(DrtClCall *call, cl_uint wait_count, const cl_event *waits);
void drt_cl_end_execution(const DrtClCall *call, cl_int result, const DrtClWork *work);

/* Of a transfer. */
uint64_t drt_cl_measure(const DrtClWork *work);

static inline DrtClCall drt_cl_begin(cl_command_queue queue, cl_uint wait_count,
                                     const cl_event *waits, cl_event *event)
{
    DrtClCall call = {drt_cl_find_queue(queue), NULL, event};
    if (call.queue && drt_stream_is_timing(&call.queue->device->stream))
        drt_cl_begin_execution(&call, wait_count, waits);
    return call;
}

static inline cl_int drt_cl_end(const DrtClCall *call, cl_int result, DrtClWork work)
{
    if (call->queue && result == CL_SUCCESS)
        drt_cl_note_enqueue(call->queue->device, drt_cl_enqueues[work.command].kind);
    if (call->execution) {
        /* A copy, so that a dormant call need not put it in memory. */
        DrtClWork recorded = work;
        drt_cl_end_execution(call, result, &recorded);
    }
    if (call->queue && work.blocks && result == CL_SUCCESS)
        drt_cl_note_wait(call->queue->device);
    return result;
}

/* A hook's parameters are `queue`, its own, and these. */
#define DRT_CL_EVENTS cl_uint wait_count, const cl_event *waits, cl_event *event

#define DRT_CL_UNWRAP(...) __VA_ARGS__

/* A hook's whole body: the function, its own arguments in brackets, and fields of DrtClWork. */
#define DRT_CL_ENQUEUE(function, arguments, ...)                                                   \
    DrtClCall call = drt_cl_begin(queue, wait_count, waits, event);                                \
    cl_int result =                                                                                \
        drt_cl_next.function(queue, DRT_CL_UNWRAP arguments, wait_count, waits, call.event);       \
    return drt_cl_end(&call, result, (DrtClWork){DRT_CL_##function, __VA_ARGS__})
