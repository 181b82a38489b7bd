#include "backends/opencl/context.h"

typedef struct {
    DrtClDevices devices;
    _Atomic int references; /* the program's */
} Context;

typedef void(CL_CALLBACK *Notify)(const char *, const void *, size_t, void *);

void drt_cl_devices_add(DrtClDevices *devices, DrtClDevice *device)
{
    for (uint32_t i = 0; i < devices->count; i++) {
        if (devices->at[i] == device)
            return;
    }
    if (device && devices->count < DRT_CL_MAX_DEVICES)
        devices->at[devices->count++] = device;
}

const DrtClDevices *drt_cl_get_context_devices(cl_context handle)
{
    static const DrtClDevices none;
    const Context *context = drt_cl_find(&drt_cl_objects.contexts, handle);
    return context ? &context->devices : &none;
}

void drt_cl_end_spans(const DrtClDevices *devices, int64_t start_ns, DrtKind kind, uint8_t command)
{
    for (uint32_t i = 0; i < devices->count; i++)
        drt_stream_end_span(&devices->at[i]->stream, start_ns, kind, command, 0);
}

static cl_context add_context(cl_context handle)
{
    if (!handle)
        return NULL;
    Context context = {.references = 1};
    size_t size_bytes;
    cl_device_id *devices = DRT_CL_DUP(clGetContextInfo, &size_bytes, handle, CL_CONTEXT_DEVICES);
    for (size_t i = 0; devices && i < size_bytes / sizeof(cl_device_id); i++)
        drt_cl_devices_add(&context.devices, drt_cl_get_device(devices[i]));
    free(devices);
    for (uint32_t i = 1; i < context.devices.count; i++)
        drt_stream_note(&context.devices.at[i]->stream,
                        "This device shares a context with others. The context's buffers and "
                        "images are listed under its first device.");
    drt_map_set_copy(&drt_cl_objects.contexts, (uintptr_t)handle, &context, sizeof context);
    return handle;
}

static cl_context create(const cl_context_properties *properties, cl_uint count,
                         const cl_device_id *devices, Notify notify, void *data, cl_int *error)
{
    return add_context(
        drt_cl_next.clCreateContext(properties, count, devices, notify, data, error));
}

static cl_context create_from_type(const cl_context_properties *properties, cl_device_type type,
                                   Notify notify, void *data, cl_int *error)
{
    return add_context(drt_cl_next.clCreateContextFromType(properties, type, notify, data, error));
}

static void settle(const DrtClDevices *devices)
{
    for (uint32_t i = 0; i < devices->count; i++)
        drt_cl_settle(devices->at[i]);
}

static cl_int retain(cl_context handle)
{
    Context *context = drt_cl_find(&drt_cl_objects.contexts, handle);
    if (context)
        context->references++;
    return drt_cl_next.clRetainContext(handle);
}

/* The context should go now and on this thread, not later on the worker. */
static cl_int release(cl_context handle)
{
    Context *context = drt_cl_find(&drt_cl_objects.contexts, handle);
    if (context && --context->references == 0)
        settle(&context->devices);
    return drt_cl_next.clReleaseContext(handle);
}

static cl_int get_info(cl_context handle, cl_context_info name, size_t room_bytes, void *room,
                       size_t *size_bytes)
{
    if (name == CL_CONTEXT_REFERENCE_COUNT)
        settle(drt_cl_get_context_devices(handle));
    return drt_cl_next.clGetContextInfo(handle, name, room_bytes, room, size_bytes);
}

void drt_cl_hook_contexts(DrtClTable *hooks)
{
    hooks->clCreateContext = create;
    hooks->clCreateContextFromType = create_from_type;
    hooks->clRetainContext = retain;
    hooks->clReleaseContext = release;
    hooks->clGetContextInfo = get_info;
}
