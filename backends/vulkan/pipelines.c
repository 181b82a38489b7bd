#include "backends/vulkan/pipelines.h"

#include "backends/vulkan/chain.h"

/* Shader objects are kept by the number of their stage's bit. */
#define COMPUTE_STAGE 5

_Static_assert(VK_SHADER_STAGE_COMPUTE_BIT == 1 << COMPUTE_STAGE &&
                   VK_SHADER_STAGE_MESH_BIT_EXT == 1 << (DRT_VK_SHADER_STAGES - 1),
               "the stages that have shader objects come first");

static uint64_t hash_code(const void *code, size_t size_bytes)
{
    return drt_hash_bytes(0, code, size_bytes) | 1;
}

static uint64_t hash_entry(uint64_t code_hash, VkShaderStageFlagBits stage, const char *entry,
                           const VkSpecializationInfo *constants)
{
    uint64_t hash =
        drt_hash_bytes(drt_hash_add(code_hash, stage), entry, entry ? strlen(entry) : 0);
    /* By entry, since the data may have padding. */
    for (uint32_t i = 0; constants && i < constants->mapEntryCount; i++) {
        const VkSpecializationMapEntry *constant = &constants->pMapEntries[i];
        if (constant->offset + constant->size <= constants->dataSize)
            hash =
                drt_hash_bytes(drt_hash_add(hash, constant->constantID),
                               (const char *)constants->pData + constant->offset, constant->size);
    }
    return hash | 1;
}

/* A sum, so that a pipeline has the same hash in any order of stages, and from libraries. */
static uint64_t hash_stages(DrtVkDevice *device, const VkPipelineShaderStageCreateInfo *stages,
                            uint32_t count)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; stages && i < count; i++) {
        const VkShaderModuleCreateInfo *code =
            drt_vk_chain_find(stages[i].pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
        const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier = drt_vk_chain_find(
            stages[i].pNext,
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
        uint64_t hash = drt_map_get(&device->module_hashes, (uint64_t)stages[i].module);
        if (!stages[i].module && code)
            hash = hash_code(code->pCode, code->codeSize);
        else if (!stages[i].module && identifier)
            hash = hash_code(identifier->pIdentifier, identifier->identifierSize);
        sum += hash_entry(hash, stages[i].stage, stages[i].pName, stages[i].pSpecializationInfo);
    }
    return sum;
}

static uint64_t hash_libraries(DrtVkDevice *device, const VkPipelineLibraryCreateInfoKHR *info)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; info && i < info->libraryCount; i++) {
        const DrtPipelineMessage *library =
            drt_map_get_pointer(&device->pipelines, (uint64_t)info->pLibraries[i]);
        sum += library ? library->shader_hash : 0;
    }
    return sum;
}

/* The stages of a part that has no shaders are ignored, and may point anywhere. */
static uint64_t hash_graphics(DrtVkDevice *device, const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineLibraryCreateInfoKHR *libraries =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    const VkGraphicsPipelineLibraryCreateInfoEXT *part =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    bool has_shaders = !(libraries && libraries->libraryCount) &&
                       !(info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
    if (part)
        has_shaders =
            part->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                           VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    return hash_libraries(device, libraries) +
           (has_shaders ? hash_stages(device, info->pStages, info->stageCount) : 0);
}

static uint32_t add_pipeline(DrtVkDevice *device, VkPipeline handle, DrtPipelineKind kind,
                             uint64_t hash, const char *name)
{
    if (!handle)
        return 0;
    DrtPipelineMessage pipeline = {hash, 0, kind};
    drt_stream_define_pipeline(&device->stream, &pipeline, name);
    drt_map_set_copy(&device->pipelines, (uint64_t)handle, &pipeline, sizeof pipeline);
    return pipeline.id;
}

/* On these results every handle is either made or null. */
static bool has_handles(VkResult result)
{
    return result == VK_SUCCESS || result == VK_PIPELINE_COMPILE_REQUIRED ||
           result == VK_OPERATION_NOT_DEFERRED_KHR;
}

VkResult drt_vk_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *infos,
                                        const VkAllocationCallbacks *allocator,
                                        VkPipeline *pipelines)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    VkResult result =
        device->vk.CreateGraphicsPipelines(handle, cache, count, infos, allocator, pipelines);
    drt_stream_end_span(&device->stream, start_ns, DRT_KIND_CPU_COMPILE,
                        DRT_VK_CreateGraphicsPipelines, count);
    for (uint32_t i = 0; has_handles(result) && i < count; i++)
        add_pipeline(device, pipelines[i], DRT_PIPELINE_GRAPHICS, hash_graphics(device, &infos[i]),
                     NULL);
    return result;
}

VkResult drt_vk_CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator,
                                       VkPipeline *pipelines)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    VkResult result =
        device->vk.CreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
    drt_stream_end_span(&device->stream, start_ns, DRT_KIND_CPU_COMPILE,
                        DRT_VK_CreateComputePipelines, count);
    for (uint32_t i = 0; has_handles(result) && i < count; i++)
        add_pipeline(device, pipelines[i], DRT_PIPELINE_COMPUTE,
                     hash_stages(device, &infos[i].stage, 1), NULL);
    return result;
}

/* One that is deferred has no handle yet. It is met when it is first named or bound. */
VkResult drt_vk_CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                             VkPipelineCache cache, uint32_t count,
                                             const VkRayTracingPipelineCreateInfoKHR *infos,
                                             const VkAllocationCallbacks *allocator,
                                             VkPipeline *pipelines)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    VkResult result = device->vk.CreateRayTracingPipelinesKHR(handle, operation, cache, count,
                                                              infos, allocator, pipelines);
    drt_stream_end_span(&device->stream, start_ns, DRT_KIND_CPU_COMPILE,
                        DRT_VK_CreateRayTracingPipelinesKHR, count);
    for (uint32_t i = 0; has_handles(result) && i < count; i++)
        add_pipeline(device, pipelines[i], DRT_PIPELINE_RAYTRACING,
                     hash_stages(device, infos[i].pStages, infos[i].stageCount) +
                         hash_libraries(device, infos[i].pLibraryInfo),
                     NULL);
    return result;
}

/* For one that was deferred or made by another command, which two threads may meet at once. */
static DrtPipelineMessage get_pipeline(DrtVkDevice *device, VkPipeline handle, DrtPipelineKind kind)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const DrtPipelineMessage *pipeline = drt_map_get_pointer(&device->pipelines, (uint64_t)handle);
    if (!pipeline) {
        pthread_mutex_lock(&lock);
        if (!drt_map_get(&device->pipelines, (uint64_t)handle))
            add_pipeline(device, handle, kind, 0, NULL);
        pipeline = drt_map_get_pointer(&device->pipelines, (uint64_t)handle);
        pthread_mutex_unlock(&lock);
    }
    return pipeline ? *pipeline : (DrtPipelineMessage){0};
}

void drt_vk_name_pipeline(DrtVkDevice *device, VkPipeline handle, const char *name)
{
    DrtPipelineMessage pipeline = get_pipeline(device, handle, DRT_PIPELINE_RAYTRACING);
    if (pipeline.id)
        drt_stream_define_pipeline(&device->stream, &pipeline, name);
}

void drt_vk_DestroyPipeline(VkDevice handle, VkPipeline pipeline,
                            const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtPipelineMessage *state = drt_map_remove_pointer(&device->pipelines, (uint64_t)pipeline);
    if (state)
        drt_stream_forget_pipeline(&device->stream, state->id);
    free(state);
    device->vk.DestroyPipeline(handle, pipeline, allocator);
}

void drt_vk_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint bind_point,
                            VkPipeline pipeline)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkRecording *recording = buffer->recording;
    DrtPipelineKind kind = DRT_PIPELINE_KINDS;
    if (bind_point == VK_PIPELINE_BIND_POINT_GRAPHICS)
        kind = DRT_PIPELINE_GRAPHICS;
    else if (bind_point == VK_PIPELINE_BIND_POINT_COMPUTE)
        kind = DRT_PIPELINE_COMPUTE;
    else if (bind_point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        kind = DRT_PIPELINE_RAYTRACING;
    if (recording && kind != DRT_PIPELINE_KINDS &&
        recording->base.state.options.level <= DRT_MODE_RENDERPASS)
        recording->pipelines[kind] = get_pipeline(buffer->device, pipeline, kind).id;
    if (recording && kind != DRT_PIPELINE_KINDS && drt_vk_counts_binds(&recording->base))
        drt_vk_count_pipeline_bind(recording, kind, pipeline);
    buffer->device->vk.CmdBindPipeline(handle, bind_point, pipeline);
}

VkResult drt_vk_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateShaderModule(handle, info, allocator, module);
    if (result == VK_SUCCESS)
        drt_map_set(&device->module_hashes, (uint64_t)*module,
                    hash_code(info->pCode, info->codeSize));
    return result;
}

void drt_vk_DestroyShaderModule(VkDevice handle, VkShaderModule module,
                                const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    drt_map_remove(&device->module_hashes, (uint64_t)module);
    device->vk.DestroyShaderModule(handle, module, allocator);
}

VkResult drt_vk_CreateShadersEXT(VkDevice handle, uint32_t count,
                                 const VkShaderCreateInfoEXT *infos,
                                 const VkAllocationCallbacks *allocator, VkShaderEXT *shaders)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    VkResult result = device->vk.CreateShadersEXT(handle, count, infos, allocator, shaders);
    drt_stream_end_span(&device->stream, start_ns, DRT_KIND_CPU_COMPILE, DRT_VK_CreateShadersEXT,
                        count);
    for (uint32_t i = 0; result >= VK_SUCCESS && i < count; i++) {
        const VkShaderCreateInfoEXT *info = &infos[i];
        bool is_spirv = info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT;
        drt_map_set(&device->shader_hashes, (uint64_t)shaders[i],
                    hash_entry(hash_code(info->pCode, info->codeSize), info->stage,
                               is_spirv ? info->pName : NULL,
                               is_spirv ? info->pSpecializationInfo : NULL));
    }
    return result;
}

void drt_vk_DestroyShaderEXT(VkDevice handle, VkShaderEXT shader,
                             const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    drt_map_remove(&device->shader_hashes, (uint64_t)shader);
    drt_stream_set_name(&device->stream, drt_vk_object(VK_OBJECT_TYPE_SHADER_EXT, (uint64_t)shader),
                        NULL);
    device->vk.DestroyShaderEXT(handle, shader, allocator);
}

/* After a pipeline, every stage has to be bound anew, so none is left over from before it. */
void drt_vk_CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count,
                              const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkRecording *recording = buffer->recording;
    for (uint32_t i = 0; recording && i < count; i++) {
        int stage = __builtin_ffs(stages[i]) - 1;
        if (stage < 0 || stage >= DRT_VK_SHADER_STAGES)
            continue;
        recording->shaders[stage] = shaders ? shaders[i] : VK_NULL_HANDLE;
        recording
            ->pipelines[stage == COMPUTE_STAGE ? DRT_PIPELINE_COMPUTE : DRT_PIPELINE_GRAPHICS] =
            DRT_VK_SHADER_SET;
    }
    if (recording && drt_vk_counts_binds(&recording->base)) {
        drt_vk_count_pipeline_bind(recording, DRT_PIPELINE_GRAPHICS, VK_NULL_HANDLE);
        recording->bound.pipelines[DRT_PIPELINE_COMPUTE] = VK_NULL_HANDLE;
    }
    buffer->device->vk.CmdBindShadersEXT(handle, count, stages, shaders);
}

static VkShaderEXT get_shader(const DrtVkRecording *recording, DrtPipelineKind kind, int stage)
{
    return (stage == COMPUTE_STAGE) == (kind == DRT_PIPELINE_COMPUTE) ? recording->shaders[stage]
                                                                      : VK_NULL_HANDLE;
}

static uint32_t add_shader_set(DrtVkRecording *recording, DrtPipelineKind kind, uint64_t hash)
{
    DrtVkDevice *device = recording->device;
    char names[512] = "";
    for (int stage = 0; stage < DRT_VK_SHADER_STAGES; stage++) {
        char name[128];
        uint64_t shader = (uint64_t)get_shader(recording, kind, stage);
        drt_stream_get_name(&device->stream, drt_vk_object(VK_OBJECT_TYPE_SHADER_EXT, shader), name,
                            sizeof name);
        drt_text_append(names, sizeof names, " + ", name);
    }
    DrtPipelineMessage pipeline = {hash, 0, kind};
    drt_stream_define_pipeline(&device->stream, &pipeline, names);
    if (pipeline.id)
        drt_map_set(&device->shader_sets, hash, pipeline.id);
    return pipeline.id;
}

uint32_t drt_vk_identify_shaders(DrtVkRecording *recording, DrtPipelineKind kind)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    DrtVkDevice *device = recording->device;
    uint64_t hash = 0;
    for (int stage = 0; stage < DRT_VK_SHADER_STAGES; stage++) {
        VkShaderEXT shader = get_shader(recording, kind, stage);
        hash += shader ? drt_map_get(&device->shader_hashes, (uint64_t)shader) : 0;
    }
    uint32_t id = drt_map_get(&device->shader_sets, hash);
    if (id || !hash)
        return id;
    pthread_mutex_lock(&lock);
    id = drt_map_get(&device->shader_sets, hash);
    if (!id)
        id = add_shader_set(recording, kind, hash);
    pthread_mutex_unlock(&lock);
    return id;
}
