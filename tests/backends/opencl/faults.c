/* A layer below the agent that makes PoCL act as other drivers do. DRT_FAULT chooses how:
 *
 *   zeros       every time is 0, as on rusticl 22
 *   idle        so are those of a migration, and no others
 *   counting    the four times are 0, 1, 2 and 3
 *   far         its clock is days away from the CPU's
 *   early       commands of one queue overlap, since each starts when it was queued
 *   unprofiled  it refuses queues with profiling
 */
#include <CL/cl_layer.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *next;

static bool has_fault(const char *name)
{
    const char *fault = getenv("DRT_FAULT");
    return fault && !strcmp(fault, name);
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t room_bytes,
                                 void *room, size_t *size_bytes)
{
    if (has_fault("early") && name != CL_PROFILING_COMMAND_END)
        name = CL_PROFILING_COMMAND_QUEUED;
    cl_int result = next->clGetEventProfilingInfo(event, name, room_bytes, room, size_bytes);
    cl_ulong *ns = room;
    if (result != CL_SUCCESS || !ns)
        return result;
    cl_command_type type = 0;
    next->clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    if (has_fault("zeros") || (has_fault("idle") && type == CL_COMMAND_MIGRATE_MEM_OBJECTS))
        *ns = 0;
    else if (has_fault("counting"))
        *ns = name - CL_PROFILING_COMMAND_QUEUED;
    else if (has_fault("far"))
        *ns += UINT64_C(1) << 60;
    return result;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties flags, cl_int *error)
{
    if (!has_fault("unprofiled") || !(flags & CL_QUEUE_PROFILING_ENABLE))
        return next->clCreateCommandQueue(context, device, flags, error);
    *error = CL_INVALID_QUEUE_PROPERTIES;
    return NULL;
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch table = {.clGetEventProfilingInfo = get_profiling_info,
                                          .clCreateCommandQueue = create_queue};
    next = target_dispatch;
    *num_entries_ret = sizeof table / sizeof(void *);
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
