/* The hooks of waits, markers, barriers and events. */
#include "backends/opencl/context.h"
#include "backends/opencl/dependencies.h"
#include "backends/opencl/enqueue.h"

static cl_int flush(cl_command_queue handle)
{
    const DrtClQueue *queue = drt_cl_find_queue(handle);
    DrtStream *stream = queue ? &queue->device->stream : NULL;
    int64_t start_ns = stream ? drt_stream_begin_span(stream) : 0;
    cl_int result = drt_cl_next.clFlush(handle);
    if (start_ns)
        drt_stream_end_span(stream, start_ns, DRT_KIND_CPU_SUBMIT, DRT_CL_clFlush, 0);
    return result;
}

static void end_wait(const DrtClDevices *devices, int64_t start_ns, uint8_t command)
{
    drt_cl_end_spans(devices, start_ns, DRT_KIND_CPU_WAIT, command);
    for (uint32_t i = 0; i < devices->count; i++)
        drt_cl_note_wait(devices->at[i]);
}

static cl_int finish(cl_command_queue handle)
{
    const DrtClQueue *queue = drt_cl_find_queue(handle);
    DrtClDevices devices = {{queue ? queue->device : NULL}, queue != NULL};
    int64_t start_ns = drt_cl_begin_spans(&devices);
    cl_int result = drt_cl_next.clFinish(handle);
    end_wait(&devices, start_ns, DRT_CL_clFinish);
    return result;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    DrtClDevices devices = {0};
    for (cl_uint i = 0; events && i < count; i++) {
        const DrtClQueue *queue = drt_cl_find_event_queue(events[i]);
        drt_cl_devices_add(&devices, queue ? queue->device : NULL);
    }
    int64_t start_ns = drt_cl_begin_spans(&devices);
    cl_int result = drt_cl_next.clWaitForEvents(count, events);
    end_wait(&devices, start_ns, DRT_CL_clWaitForEvents);
    return result;
}

/* A program that polls has waited once it sees its latest command done. */
static void note_completion(cl_event event)
{
    const DrtClQueue *queue = drt_cl_find_event_queue(event);
    if (queue && queue->device->last_event == event)
        drt_cl_note_wait(queue->device);
}

static cl_int get_info(cl_event event, cl_event_info name, size_t room_bytes, void *room,
                       size_t *size_bytes)
{
    cl_int result = drt_cl_next.clGetEventInfo(event, name, room_bytes, room, size_bytes);
    if (result != CL_SUCCESS || !room)
        return result;
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && *(cl_int *)room == CL_COMPLETE)
        note_completion(event);
    if (name == CL_EVENT_REFERENCE_COUNT && drt_cl_find(&drt_cl_objects.held_events, event))
        --*(cl_uint *)room;
    return result;
}

static cl_event create_user_event(cl_context context, cl_int *error)
{
    cl_event event = drt_cl_next.clCreateUserEvent(context, error);
    if (drt_cl_get_context_devices(context)->count)
        drt_cl_forget_event(event);
    return event;
}

/* Returns the track, if anyone is profiling. */
static DrtClTrack *begin_marker(cl_command_queue handle, cl_uint wait_count, const cl_event *waits)
{
    const DrtClQueue *queue = drt_cl_find_queue(handle);
    DrtClTrack *track = queue && drt_stream_is_timing(&queue->device->stream) ? queue->track : NULL;
    if (track)
        drt_cl_add_waits(track, NULL, wait_count, waits);
    return track;
}

static cl_int end_marker(DrtClTrack *track, cl_int result, const cl_event *event)
{
    if (track && result == CL_SUCCESS && event) {
        track->device->last_event = *event;
        drt_cl_add_signal(track, NULL, *event);
    }
    return result;
}

static cl_int enqueue_marker(cl_command_queue queue, DRT_CL_EVENTS)
{
    DrtClTrack *track = begin_marker(queue, wait_count, waits);
    return end_marker(
        track, drt_cl_next.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event), event);
}

/* Drivers' times for a barrier are those of its wait, or none, so the next command lists it. */
static cl_int end_barrier(DrtClTrack *track, cl_int result, const cl_event *event)
{
    if (track && result == CL_SUCCESS)
        track->barriers++;
    return end_marker(track, result, event);
}

static cl_int enqueue_barrier(cl_command_queue queue, DRT_CL_EVENTS)
{
    DrtClTrack *track = begin_marker(queue, wait_count, waits);
    return end_barrier(
        track, drt_cl_next.clEnqueueBarrierWithWaitList(queue, wait_count, waits, event), event);
}

static cl_int enqueue_old_marker(cl_command_queue queue, cl_event *event)
{
    return end_marker(begin_marker(queue, 0, NULL), drt_cl_next.clEnqueueMarker(queue, event),
                      event);
}

static cl_int enqueue_old_wait(cl_command_queue queue, cl_uint wait_count, const cl_event *waits)
{
    DrtClTrack *track = begin_marker(queue, wait_count, waits);
    return end_barrier(track, drt_cl_next.clEnqueueWaitForEvents(queue, wait_count, waits), NULL);
}

static cl_int enqueue_old_barrier(cl_command_queue queue)
{
    return end_barrier(begin_marker(queue, 0, NULL), drt_cl_next.clEnqueueBarrier(queue), NULL);
}

void drt_cl_hook_events(DrtClTable *hooks)
{
    hooks->clFlush = flush;
    hooks->clFinish = finish;
    hooks->clWaitForEvents = wait_for_events;
    hooks->clGetEventInfo = get_info;
    hooks->clCreateUserEvent = create_user_event;
    hooks->clEnqueueMarkerWithWaitList = enqueue_marker;
    hooks->clEnqueueBarrierWithWaitList = enqueue_barrier;
    hooks->clEnqueueMarker = enqueue_old_marker;
    hooks->clEnqueueBarrier = enqueue_old_barrier;
    hooks->clEnqueueWaitForEvents = enqueue_old_wait;
}
