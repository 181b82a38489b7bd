#include "backends/opencl/queue.h"

#include "backends/opencl/dependencies.h"

#include <stdio.h>

/* How many unfinished commands of an out-of-order queue the worker looks past. */
#define OUT_OF_ORDER_REACH 256

DrtClQueue *drt_cl_find_event_queue(cl_event event)
{
    cl_command_queue handle;
    return DRT_CL_GET(clGetEventInfo, &handle, event, CL_EVENT_COMMAND_QUEUE)
               ? drt_cl_find_queue(handle)
               : NULL;
}

static DrtClTrack *add_track(DrtClDevice *device, uint32_t reach)
{
    DrtClTrack *track = malloc(sizeof *track);
    if (!track || !drt_array_push(&device->tracks, track)) {
        free(track);
        return NULL;
    }
    *track = (DrtClTrack){
        {device->tracks.count - 1, .lanes = {true, reach}, .last_end_ns = DRT_UNMEASURED}, device};
    snprintf(track->base.default_name, sizeof track->base.default_name,
             reach ? "Queue %u (out of order)" : "Queue %u", track->base.number);
    drt_clock_init(&track->base.clock, 1, 64);
    if (track->base.number || reach)
        drt_cl_follow_dependencies();
    return track;
}

static void take_track(DrtClQueue *queue)
{
    DrtClDevice *device = queue->device;
    uint32_t reach = queue->is_out_of_order ? OUT_OF_ORDER_REACH : 0;
    DrtClTrack *track = NULL;
    pthread_mutex_lock(&device->lock);
    for (size_t i = 0; !track && i < device->tracks.count; i++) {
        if (!device->tracks.at[i]->users && device->tracks.at[i]->base.lanes.reach == reach)
            track = device->tracks.at[i];
    }
    if (track || (track = add_track(device, reach)))
        track->users++;
    pthread_mutex_unlock(&device->lock);
    queue->track = track;
}

/* `asked` are the program's flags, and `given` those that the queue has. */
static cl_command_queue add_queue(cl_command_queue handle, cl_device_id device,
                                  cl_command_queue_properties asked,
                                  cl_command_queue_properties given,
                                  const cl_queue_properties *properties, size_t property_count)
{
    if (!handle)
        return NULL;
    DrtClQueue described = {
        .device = asked & CL_QUEUE_ON_DEVICE ? NULL : drt_cl_get_device(device),
        .references = 1,
        .is_out_of_order = asked & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        .is_timed = given & CL_QUEUE_PROFILING_ENABLE,
        .hides_profiling = given != asked,
    };
    if (properties && described.hides_profiling) {
        described.properties_bytes = property_count * sizeof *properties;
        memcpy(described.properties, properties, described.properties_bytes);
    }
    DrtClQueue *queue =
        drt_map_set_copy(&drt_cl_objects.queues, (uintptr_t)handle, &described, sizeof described);
    if (!queue || !queue->device)
        return handle;
    take_track(queue);
    if (!queue->is_timed)
        drt_stream_note(&queue->device->stream, "Profiling could not be turned on for a queue. Its "
                                                "commands are listed without times.");
    return handle;
}

static cl_command_queue create_with_flags(cl_context context, cl_device_id device,
                                          cl_command_queue_properties asked, cl_int *error)
{
    cl_command_queue_properties given = asked | CL_QUEUE_PROFILING_ENABLE;
    cl_command_queue handle = drt_cl_next.clCreateCommandQueue(context, device, given, error);
    if (!handle && given != asked)
        handle = drt_cl_next.clCreateCommandQueue(context, device, given = asked, error);
    return add_queue(handle, device, asked, given, NULL, 0);
}

/* Given an empty list, some drivers answer with its end, and NVIDIA's with nothing. */
static size_t count_empty_list(DrtClCreateQueue create, cl_context context, cl_device_id device,
                               const cl_queue_properties *properties)
{
    size_t size_bytes = sizeof *properties;
    cl_command_queue probe = create(context, device, properties, NULL);
    if (probe) {
        drt_cl_next.clGetCommandQueueInfo(probe, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &size_bytes);
        drt_cl_next.clReleaseCommandQueue(probe);
    }
    return size_bytes > 0;
}

cl_command_queue drt_cl_create_queue(DrtClCreateQueue create, cl_context context,
                                     cl_device_id device, const cl_queue_properties *properties,
                                     cl_int *error)
{
    size_t end = 0;
    size_t flags_at = 0;
    for (; properties && properties[end]; end += 2)
        flags_at = properties[end] == CL_QUEUE_PROPERTIES ? end + 1 : flags_at;
    cl_command_queue_properties asked = flags_at ? properties[flags_at] : 0;

    cl_queue_properties changed[DRT_CL_MAX_PROPERTIES] = {0};
    if (!(asked & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) &&
        end + 3 <= DRT_COUNT(changed)) {
        for (size_t i = 0; i < end; i++)
            changed[i] = properties[i];
        flags_at = flags_at ? flags_at : end + 1;
        changed[flags_at - 1] = CL_QUEUE_PROPERTIES;
        changed[flags_at] = asked | CL_QUEUE_PROFILING_ENABLE;
        size_t count =
            properties && !end ? count_empty_list(create, context, device, properties) : end + 1;
        cl_command_queue handle = create(context, device, changed, error);
        if (handle)
            return add_queue(handle, device, asked, changed[flags_at], properties, count);
    }
    return add_queue(create(context, device, properties, error), device, asked, asked, NULL, 0);
}

static cl_command_queue create_with_properties(cl_context context, cl_device_id device,
                                               const cl_queue_properties *properties, cl_int *error)
{
    return drt_cl_create_queue(drt_cl_next.clCreateCommandQueueWithProperties, context, device,
                               properties, error);
}

/* The program can get a queue back from an event after it has released it. */
static cl_int retain(cl_command_queue handle)
{
    DrtClQueue *queue = drt_cl_find_queue(handle);
    if (queue && queue->references++ == 0)
        take_track(queue);
    return drt_cl_next.clRetainCommandQueue(handle);
}

static cl_int release(cl_command_queue handle)
{
    DrtClQueue *queue = drt_cl_find_queue(handle);
    DrtClTrack *track =
        queue && --queue->references == 0 ? atomic_exchange(&queue->track, NULL) : NULL;
    if (track)
        track->users--;
    return drt_cl_next.clReleaseCommandQueue(handle);
}

static bool hides_profiling(const DrtClQueue *queue)
{
    return queue && queue->hides_profiling;
}

static cl_int get_info(cl_command_queue handle, cl_command_queue_info name, size_t room_bytes,
                       void *room, size_t *size_bytes)
{
    const DrtClQueue *queue = drt_cl_find(&drt_cl_objects.queues, handle);
    if (name == CL_QUEUE_REFERENCE_COUNT && queue && queue->device)
        drt_cl_settle(queue->device);
    if (name == CL_QUEUE_PROPERTIES_ARRAY && hides_profiling(queue) &&
        drt_cl_next.clGetCommandQueueInfo(handle, name, 0, NULL, &(size_t){0}) == CL_SUCCESS)
        return drt_cl_answer(queue->properties, queue->properties_bytes, room_bytes, room,
                             size_bytes);

    cl_int result = drt_cl_next.clGetCommandQueueInfo(handle, name, room_bytes, room, size_bytes);
    if (name == CL_QUEUE_PROPERTIES && hides_profiling(queue) && result == CL_SUCCESS && room)
        *(cl_command_queue_properties *)room &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
    return result;
}

/* Only OpenCL 1.0 has this. */
static cl_int set_property(cl_command_queue handle, cl_command_queue_properties flags,
                           cl_bool enables, cl_command_queue_properties *old_flags)
{
    DrtClQueue *queue = drt_cl_find(&drt_cl_objects.queues, handle);
    cl_command_queue_properties kept = queue && queue->is_timed ? CL_QUEUE_PROFILING_ENABLE : 0;
    cl_int result = drt_cl_next.clSetCommandQueueProperty(handle, enables ? flags : flags & ~kept,
                                                          enables, old_flags);
    if (result == CL_SUCCESS && old_flags && hides_profiling(queue))
        *old_flags &= ~kept;
    if (result == CL_SUCCESS && flags & kept)
        queue->hides_profiling = !enables;
    return result;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t room_bytes,
                                 void *room, size_t *size_bytes)
{
    cl_command_queue handle;
    if (DRT_CL_GET(clGetEventInfo, &handle, event, CL_EVENT_COMMAND_QUEUE) &&
        hides_profiling(drt_cl_find(&drt_cl_objects.queues, handle)))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return drt_cl_next.clGetEventProfilingInfo(event, name, room_bytes, room, size_bytes);
}

void drt_cl_hook_queues(DrtClTable *hooks)
{
    hooks->clCreateCommandQueue = create_with_flags;
    hooks->clCreateCommandQueueWithProperties = create_with_properties;
    hooks->clRetainCommandQueue = retain;
    hooks->clReleaseCommandQueue = release;
    hooks->clGetCommandQueueInfo = get_info;
    hooks->clSetCommandQueueProperty = set_property;
    hooks->clGetEventProfilingInfo = get_profiling_info;
}
