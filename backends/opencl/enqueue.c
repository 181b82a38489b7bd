#include "backends/opencl/enqueue.h"

#include "backends/opencl/dependencies.h"
#include "backends/opencl/kernels.h"

static void begin_execution(DrtClCall *call, cl_uint wait_count, const cl_event *waits)
{
    DrtClTrack *track = call->queue->track;
    DrtClExecution *execution = track ? malloc(sizeof *execution) : NULL;
    if (!execution)
        return;
    *execution = (DrtClExecution){
        {.queue = &track->base, .timestamp_count = DRT_COUNT(execution->ticks)},
        track,
        .is_shared = call->event,
        .is_timed = call->queue->is_timed,
    };
    drt_stream_begin_submission(&track->device->stream, &execution->base);
    drt_cl_add_waits(track, &execution->base, wait_count, waits);
    call->execution = execution;
    call->event = call->event ? call->event : &execution->event;
    execution->base.submitted_ns = drt_now_ns();
}

DrtClCall drt_cl_begin(cl_command_queue queue, cl_uint wait_count, const cl_event *waits,
                       cl_event *event)
{
    DrtClCall call = {drt_cl_find_queue(queue), NULL, event};
    if (call.queue && drt_stream_is_timing(&call.queue->device->stream))
        begin_execution(&call, wait_count, waits);
    return call;
}

uint64_t drt_cl_measure(const DrtClWork *work)
{
    if (!work->extents[0])
        return work->amount;
    size_t element_bytes = 1;
    if (work->image &&
        !DRT_CL_GET(clGetImageInfo, &element_bytes, work->image, CL_IMAGE_ELEMENT_SIZE))
        return DRT_CL_UNKNOWN_SIZE;
    const size_t *region = work->extents[0];
    return (uint64_t)element_bytes * region[0] * region[1] * region[2];
}

static DrtClExtent make_extent(const size_t *sizes, cl_uint dimensions)
{
    DrtClExtent extent = {.dimensions = sizes ? DRT_MIN(dimensions, DRT_COUNT(extent.of)) : 0};
    for (uint64_t i = 0; i < extent.dimensions; i++)
        extent.of[i] = sizes[i];
    return extent;
}

static void describe(DrtClExecution *execution, DrtClDevice *device, const DrtClWork *work)
{
    const DrtClEnqueue *enqueue = &drt_cl_enqueues[work->command];
    const DrtClPipeline *pipeline = drt_cl_find_pipeline(device, work->kernel);
    execution->base.counts.of[enqueue->kind - DRT_KIND_DRAW] = 1;
    execution->name = pipeline ? pipeline->name : enqueue->pass_name;
    execution->pipeline = pipeline ? pipeline->id : 0;
    execution->command = work->command;
    cl_uint dimensions = work->dimensions;
    if (enqueue->kind == DRT_KIND_TRANSFER) {
        dimensions = work->extents[0] && work->extents[0][2] > 1 ? 3 : 2;
        execution->amount =
            work->amount == DRT_CL_UNKNOWN_SIZE ? work->amount : drt_cl_measure(work);
        if (execution->amount == DRT_CL_UNKNOWN_SIZE)
            execution->command = drt_cl_get_bare_command(work->command);
        execution->may_move_nothing = execution->amount == DRT_CL_UNKNOWN_SIZE ||
                                      work->command == DRT_CL_clEnqueueMigrateMemObjects ||
                                      work->command == DRT_CL_clEnqueueSVMMigrateMem;
    }
    for (size_t i = 0; i < DRT_COUNT(work->extents); i++)
        execution->extents[i] = make_extent(work->extents[i], dimensions);
}

static void end_execution(const DrtClCall *call, cl_int result, const DrtClWork *work)
{
    DrtClExecution *execution = call->execution;
    DrtClTrack *track = execution->track;
    DrtClDevice *device = track->device;
    execution->returned_ns = drt_now_ns();
    drt_stream_end_span(&device->stream, execution->base.submitted_ns,
                        work->blocks ? DRT_KIND_CPU_WAIT : DRT_KIND_CPU_SUBMIT,
                        drt_cl_get_bare_command(work->command), 0);
    if (result != CL_SUCCESS ||
        (execution->is_shared && drt_cl_next.clRetainEvent(*call->event) != CL_SUCCESS)) {
        drt_submission_finish(&execution->base);
        free(execution);
        return;
    }

    cl_event shared = execution->is_shared ? *call->event : NULL;
    if (shared) {
        execution->event = shared;
        drt_map_set(&drt_cl_objects.held_events, (uintptr_t)shared, true);
    }
    atomic_store_explicit(&device->last_event, shared, memory_order_relaxed);
    describe(execution, device, work);
    if (track->barriers)
        execution->base.counts.of[DRT_KIND_BARRIER - DRT_KIND_DRAW] =
            atomic_exchange(&track->barriers, 0);
    drt_cl_add_signal(track, &execution->base, shared);
    track->users++;
    drt_stream_add_submission(&device->stream, &execution->base,
                              drt_now_ns() - execution->returned_ns);
    drt_cl_note_submission(device);
}

cl_int drt_cl_end(const DrtClCall *call, cl_int result, const DrtClWork *work)
{
    DrtClDevice *device = call->queue && result == CL_SUCCESS ? call->queue->device : NULL;
    if (device)
        drt_cl_note_enqueue(device, drt_cl_enqueues[work->command].kind);
    if (call->execution)
        end_execution(call, result, work);
    if (device && work->blocks)
        drt_cl_note_wait(device);
    return result;
}
