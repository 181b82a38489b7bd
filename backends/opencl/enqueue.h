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

DrtClCall drt_cl_begin(cl_command_queue queue, cl_uint wait_count, const cl_event *waits,
                       cl_event *event);
/* Returns the result. */
cl_int drt_cl_end(const DrtClCall *call, cl_int result, const DrtClWork *work);

/* Of a transfer. */
uint64_t drt_cl_measure(const DrtClWork *work);

/* Whether a call needs nothing of the agent: nobody is profiling, and the frame has had its kind.
 */
__attribute__((always_inline)) static inline bool drt_cl_passes_through(cl_command_queue handle,
                                                                        uint8_t command)
{
    const DrtClQueue *queue =
        (void *)(uintptr_t)drt_map_peek(&drt_cl_objects.queues, (uintptr_t)handle);
    const DrtClDevice *device = queue ? queue->device : NULL;
    return device && !drt_stream_is_timing(&device->stream) &&
           device->enqueued_kinds & 1u << drt_cl_enqueues[command].kind;
}

/* A hook's parameters are `queue`, its own, and these. */
#define DRT_CL_EVENTS cl_uint wait_count, const cl_event *waits, cl_event *event

#define DRT_CL_UNWRAP(...) __VA_ARGS__

/* A hook's whole body: the function, its own arguments in brackets, and fields of DrtClWork. */
#define DRT_CL_ENQUEUE(function, arguments, ...)                                                   \
    DrtClCall call = drt_cl_begin(queue, wait_count, waits, event);                                \
    cl_int result =                                                                                \
        drt_cl_next.function(queue, DRT_CL_UNWRAP arguments, wait_count, waits, call.event);       \
    return drt_cl_end(&call, result, &(DrtClWork){DRT_CL_##function, __VA_ARGS__})

/* Defines a hook with that body and those parameters, in brackets. The body is a function apart, so
 * that a dormant call is a look-up and a jump. */
#define DRT_CL_HOOK(hook, function, parameters, arguments, ...)                                    \
    __attribute__((noinline)) static cl_int hook##_slowly(cl_command_queue queue,                  \
                                                          DRT_CL_UNWRAP parameters, DRT_CL_EVENTS) \
    {                                                                                              \
        DRT_CL_ENQUEUE(function, arguments, __VA_ARGS__);                                          \
    }                                                                                              \
    static cl_int hook(cl_command_queue queue, DRT_CL_UNWRAP parameters, DRT_CL_EVENTS)            \
    {                                                                                              \
        bool is_quick = !(DrtClWork){0, __VA_ARGS__}.blocks &&                                     \
                        drt_cl_passes_through(queue, DRT_CL_##function);                           \
        return (is_quick ? drt_cl_next.function : hook##_slowly)(queue, DRT_CL_UNWRAP arguments,   \
                                                                 wait_count, waits, event);        \
    }
