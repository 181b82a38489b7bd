#include "backends/opencl/layer.h"

#include "engine/agent/array.h"
#include "engine/agent/config.h"
#include "engine/agent/library.h"

#define EXPORTED __attribute__((visibility("default")))
#define TABLE_ENTRIES (sizeof(DrtClTable) / sizeof(void *))

DrtClTable drt_cl_next;
DrtClObjects drt_cl_objects;

static void forget_objects(void)
{
    drt_cl_objects = (DrtClObjects){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .devices = DRT_MAP_INIT,
        .contexts = DRT_MAP_INIT,
        .queues = DRT_MAP_INIT,
        .programs = DRT_MAP_INIT,
        .kernels = DRT_MAP_INIT,
        .memories = DRT_MAP_INIT,
        .mappings = DRT_MAP_INIT,
        .held_events = DRT_MAP_INIT,
    };
}

cl_int drt_cl_answer(const void *data, size_t data_bytes, size_t room_bytes, void *room,
                     size_t *size_bytes)
{
    if (room && room_bytes < data_bytes)
        return CL_INVALID_VALUE;
    if (room && data_bytes)
        memcpy(room, data, data_bytes);
    if (size_bytes)
        *size_bytes = data_bytes;
    return CL_SUCCESS;
}

static cl_int init(const void *caller, cl_uint entry_count, const DrtClTable *target,
                   cl_uint *hook_count, const DrtClTable **hooks_out)
{
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    static DrtClTable hooks;
    if (!target || !hook_count || !hooks_out)
        return CL_INVALID_VALUE;
    /* A process may hold two loaders, and there is one table for what lies below. */
    if (drt_is_bystander() || atomic_flag_test_and_set(&is_taken))
        return CL_INVALID_OPERATION;

    /* A loader that lacks a function never calls its hook. */
    memcpy(&drt_cl_next, target, DRT_MIN(entry_count, TABLE_ENTRIES) * sizeof(void *));
    /* The worker calls through the loader for as long as the process lives. */
    drt_library_pin(caller);
    forget_objects();
    pthread_atfork(NULL, NULL, forget_objects);
    drt_cl_hook_contexts(&hooks);
    drt_cl_hook_events(&hooks);
    drt_cl_hook_extensions(&hooks);
    drt_cl_hook_kernels(&hooks);
    drt_cl_hook_memory(&hooks);
    drt_cl_hook_programs(&hooks);
    drt_cl_hook_queues(&hooks);
    drt_cl_hook_transfers(&hooks);
    *hook_count = TABLE_ENTRIES;
    *hooks_out = &hooks;
    return CL_SUCCESS;
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char title[] = "Drawtime";
    if (param_name == CL_LAYER_API_VERSION)
        return drt_cl_answer(&version, sizeof version, param_value_size, param_value,
                             param_value_size_ret);
    if (param_name == CL_LAYER_NAME)
        return drt_cl_answer(title, sizeof title, param_value_size, param_value,
                             param_value_size_ret);
    return CL_INVALID_VALUE;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const DrtClTable *target_dispatch,
                            cl_uint *num_entries_ret, const DrtClTable **layer_dispatch_ret)
{
    return init(__builtin_return_address(0), num_entries, target_dispatch, num_entries_ret,
                layer_dispatch_ret);
}

/* Khronos's newer loaders look for this one alone. Older headers lack it. */
EXPORTED cl_int clInitLayerWithProperties(cl_uint entry_count, const DrtClTable *target,
                                          cl_uint *hook_count, const DrtClTable **hooks,
                                          const cl_properties *properties);

cl_int clInitLayerWithProperties(cl_uint entry_count, const DrtClTable *target, cl_uint *hook_count,
                                 const DrtClTable **hooks, const cl_properties *properties)
{
    return init(__builtin_return_address(0), entry_count, target, hook_count, hooks);
}
