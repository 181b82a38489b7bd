#include "backends/vulkan/compiling.h"

#include "backends/vulkan/chain.h"
#include "backends/vulkan/executables.h"
#include "backends/vulkan/pipeline-state.h"

/* How the three kinds of create-info begin. Only a graphics or ray-tracing one has stage_count. */
typedef struct __attribute__((may_alias)) {
    VkStructureType type;
    const void *chain;
    VkPipelineCreateFlags flags;
    uint32_t stage_count;
} Info;

typedef struct {
    DrtVkDescription description;
    const VkPipelineCreationFeedback *feedback; /* the program's or the agent's, or NULL */
    bool is_captured;
} Item;

typedef struct {
    DrtVkDevice *device;
    DrtPipelineKind kind;
    VkPipeline *pipelines;
    bool has_cache;
    DrtCompiling compiling;
    bool is_deferred;
    DrtVkScratch scratch;
    Item *items;       /* NULL if memory ran out */
    const void *infos; /* for the driver */
} Call;

static void *add_zeros(Call *call, size_t size_bytes)
{
    void *room = drt_vk_scratch_copy(&call->scratch, NULL, 0, size_bytes);
    return room ? memset(room, 0, size_bytes) : NULL;
}

static const VkPipelineCreationFeedback *ask_for_feedback(Call *call, Info *info)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO;
    const VkPipelineCreationFeedbackCreateInfo *asked = drt_vk_chain_find(info->chain, type);
    if (asked)
        return call->is_deferred ? NULL : asked->pPipelineCreationFeedback;
    if (!call->device->features.has_feedback || !call->device->stream.has_recorder)
        return NULL;

    /* None for the stages is asked for, but older drivers fill them in whatever the count. */
    uint32_t stages = call->kind == DRT_PIPELINE_COMPUTE ? 1 : DRT_MIN(info->stage_count, 1u << 16);
    VkPipelineCreationFeedback *feedback = add_zeros(call, (stages + 1) * sizeof *feedback);
    VkPipelineCreationFeedbackCreateInfo *own = add_zeros(call, sizeof *own);
    if (!feedback || !own)
        return NULL;
    *own = (VkPipelineCreationFeedbackCreateInfo){type, info->chain, feedback, 0, feedback + 1};
    info->chain = own;
    return feedback;
}

static bool ask_for_capture(Call *call, Info *info)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR;
    VkPipelineCreateFlags flags = call->device->capture_flags;
    /* A pipeline from binaries must have the flags that those were made with. */
    const VkPipelineBinaryInfoKHR *binaries =
        drt_vk_chain_find(info->chain, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    if (!flags || (binaries && binaries->binaryCount))
        return false;
    if (!drt_vk_chain_find(info->chain, type)) {
        info->flags |= flags;
        return true;
    }
    VkPipelineCreateFlags2CreateInfoKHR *wider =
        drt_vk_chain_edit(&call->scratch, &info->chain, type);
    if (wider)
        wider->flags |= flags;
    return wider;
}

static void begin(Call *call, const void *infos, size_t info_bytes, uint32_t count)
{
    char *copies =
        drt_vk_scratch_copy(&call->scratch, infos, count * info_bytes, count * info_bytes);
    call->items = copies ? add_zeros(call, count * sizeof *call->items) : NULL;
    call->infos = call->items ? copies : infos;
    for (uint32_t i = 0; call->items && i < count; i++) {
        Info *info = (Info *)(copies + i * info_bytes);
        call->items[i].description = drt_vk_describe_pipeline(call->device, call->kind, info);
        call->items[i].is_captured = ask_for_capture(call, info);
        call->items[i].feedback = ask_for_feedback(call, info);
    }
    call->compiling = (DrtCompiling){drt_now_ns(), .count = count};
}

static void copy_cell(DrtRow *to, unsigned column, const DrtRow *from, unsigned from_column)
{
    if (drt_row_has(from, from_column))
        drt_row_set(to, column, from->cells[from_column].number);
}

static void add_item(Call *call, uint32_t index, VkPipeline handle)
{
    DrtVkDevice *device = call->device;
    Item *item = &call->items[index];
    bool is_library = item->description.made_as == DRT_COMPILED_LIBRARY;
    DrtRow compile = drt_compiling_describe(&call->compiling, index, item->description.made_as,
                                            item->description.hash);
    /* The call that ends a deferred one may have done only a part of its work. */
    if (call->is_deferred)
        compile.present &= ~(1u << DRT_COMPILE_DURATION);
    const VkPipelineCreationFeedback *feedback = handle ? item->feedback : NULL;
    if (feedback && feedback->flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT) {
        if (!drt_row_has(&compile, DRT_COMPILE_DURATION) && feedback->duration)
            drt_row_set(&compile, DRT_COMPILE_DURATION, (int64_t)feedback->duration);
        if (call->has_cache)
            drt_row_set(&compile, DRT_COMPILE_CACHE_HIT,
                        !!(feedback->flags &
                           VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT));
    }

    DrtRow details = {DRT_TABLE_PIPELINE_DETAILS};
    drt_row_set(&details, DRT_DETAILS_CREATED, call->compiling.end_ns);
    copy_cell(&details, DRT_DETAILS_COMPILE_NS, &compile, DRT_COMPILE_DURATION);
    copy_cell(&details, DRT_DETAILS_CACHE_HIT, &compile, DRT_COMPILE_CACHE_HIT);
    DrtVkPipeline *pipeline =
        drt_vk_add_pipeline(device, handle, call->kind, &item->description, &details);
    if (pipeline)
        drt_row_set(&compile, DRT_COMPILE_PIPELINE, pipeline->message.id);
    drt_stream_send_row(&device->stream, &compile);
    if (pipeline && item->is_captured && !is_library)
        drt_vk_send_executables(device, handle, pipeline);
}

static void release(Call *call)
{
    for (uint32_t i = 0; call->items && i < call->compiling.count; i++)
        drt_array_finish(&call->items[i].description.stage_lines.bytes);
    drt_vk_scratch_finish(&call->scratch);
}

static void add_pipelines(Call *call, VkResult result)
{
    /* On these results every handle is either made or null. */
    bool has_handles = result == VK_SUCCESS || result == VK_PIPELINE_COMPILE_REQUIRED ||
                       result == VK_OPERATION_NOT_DEFERRED_KHR;
    for (uint32_t i = 0; has_handles && call->items && i < call->compiling.count; i++)
        add_item(call, i, call->pipelines[i]);
}

static VkResult end(Call *call, uint8_t command, VkResult result)
{
    drt_compiling_end(&call->device->stream, &call->compiling, command);
    add_pipelines(call, result);
    release(call);
    return result;
}

VkResult drt_vk_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *infos,
                                        const VkAllocationCallbacks *allocator,
                                        VkPipeline *pipelines)
{
    Call call = {drt_vk_get_device(handle), DRT_PIPELINE_GRAPHICS, pipelines, cache};
    begin(&call, infos, sizeof *infos, count);
    return end(&call, DRT_VK_CreateGraphicsPipelines,
               call.device->vk.CreateGraphicsPipelines(handle, cache, count, call.infos, allocator,
                                                       pipelines));
}

VkResult drt_vk_CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator,
                                       VkPipeline *pipelines)
{
    Call call = {drt_vk_get_device(handle), DRT_PIPELINE_COMPUTE, pipelines, cache};
    begin(&call, infos, sizeof *infos, count);
    return end(&call, DRT_VK_CreateComputePipelines,
               call.device->vk.CreateComputePipelines(handle, cache, count, call.infos, allocator,
                                                      pipelines));
}

void drt_vk_free_deferred_call(void *call)
{
    if (call)
        release(call);
    free(call);
}

/* Held while a deferred call is ended, since the program may free the array of handles as soon as
 * any of its threads learns that the operation is complete. */
static pthread_mutex_t deferred_lock = PTHREAD_MUTEX_INITIALIZER;

static Call *take_deferred(DrtVkDevice *device, VkDeferredOperationKHR operation)
{
    return drt_map_remove_pointer(&device->deferred_calls, (uint64_t)operation);
}

VkResult drt_vk_CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                             VkPipelineCache cache, uint32_t count,
                                             const VkRayTracingPipelineCreateInfoKHR *infos,
                                             const VkAllocationCallbacks *allocator,
                                             VkPipeline *pipelines)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    Call own = {device, DRT_PIPELINE_RAYTRACING, pipelines, cache, .is_deferred = operation};
    Call *call = &own;
    if (operation) {
        drt_vk_free_deferred_call(take_deferred(device, operation));
        call = drt_map_set_copy(&device->deferred_calls, (uint64_t)operation, &own, sizeof own);
    }
    if (call)
        begin(call, infos, sizeof *infos, count);
    VkResult result = device->vk.CreateRayTracingPipelinesKHR(
        handle, operation, cache, count, call ? call->infos : infos, allocator, pipelines);
    if (call && result == VK_OPERATION_DEFERRED_KHR) {
        drt_compiling_end(&device->stream, &call->compiling, DRT_VK_CreateRayTracingPipelinesKHR);
    } else if (call) {
        call->is_deferred = false;
        end(call, DRT_VK_CreateRayTracingPipelinesKHR, result);
        free(take_deferred(device, operation));
    }
    return result;
}

static void end_deferred(DrtVkDevice *device, VkDeferredOperationKHR operation, int64_t start_ns)
{
    pthread_mutex_lock(&deferred_lock);
    Call *call = take_deferred(device, operation);
    if (call) {
        call->compiling.start_ns = start_ns;
        call->compiling.end_ns = drt_now_ns();
        add_pipelines(call, device->vk.GetDeferredOperationResultKHR(device->handle, operation));
    }
    pthread_mutex_unlock(&deferred_lock);
    drt_vk_free_deferred_call(call);
}

VkResult drt_vk_DeferredOperationJoinKHR(VkDevice handle, VkDeferredOperationKHR operation)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtCompiling join = {drt_now_ns()};
    bool compiles = drt_map_get(&device->deferred_calls, (uint64_t)operation);
    VkResult result = device->vk.DeferredOperationJoinKHR(handle, operation);
    if (compiles)
        drt_compiling_end(&device->stream, &join, DRT_VK_DeferredOperationJoinKHR);
    if (result == VK_SUCCESS)
        end_deferred(device, operation, join.start_ns);
    return result;
}

VkResult drt_vk_GetDeferredOperationResultKHR(VkDevice handle, VkDeferredOperationKHR operation)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.GetDeferredOperationResultKHR(handle, operation);
    if (result != VK_NOT_READY)
        end_deferred(device, operation, drt_now_ns());
    return result;
}

void drt_vk_DestroyDeferredOperationKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                        const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    Call *call = take_deferred(device, operation);
    device->vk.DestroyDeferredOperationKHR(handle, operation, allocator);
    drt_vk_free_deferred_call(call);
}
