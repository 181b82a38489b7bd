#include "backends/vulkan/pipelines.h"

#include "backends/vulkan/executables.h"
#include "engine/agent/compiles.h"

/* Shader objects are kept by the number of their stage's bit. */
#define COMPUTE_STAGE 5

_Static_assert(VK_SHADER_STAGE_COMPUTE_BIT == 1 << COMPUTE_STAGE &&
                   VK_SHADER_STAGE_MESH_BIT_EXT == 1 << (DRT_VK_SHADER_STAGES - 1),
               "the stages that have shader objects come first");

/* Gives it an id, and a name after its shaders. */
static DrtPipelineMessage define(DrtVkDevice *device, DrtPipelineKind kind,
                                 const DrtVkDescription *description, DrtRow *details)
{
    char name[512];
    drt_vk_join_shader_names(description, name, sizeof name - DRT_HASH_SUFFIX_BYTES);
    if (description->made_as != DRT_COMPILED_SHADER)
        drt_pipeline_name_add_hash(name, description->hash);
    DrtPipelineMessage pipeline = {description->hash, 0, kind};
    drt_stream_define_pipeline(&device->stream, &pipeline, name);
    if (!pipeline.id || !details)
        return pipeline;
    details->id = pipeline.id;
    drt_row_set(details, DRT_DETAILS_MADE_AS, description->made_as);
    drt_row_set_lines(details, DRT_DETAILS_STAGES, &description->stage_lines);
    for (unsigned part = 0; part < DRT_STATE_PARTS; part++) {
        if (description->states[part])
            drt_row_set(details, DRT_DETAILS_STATES + part, (int64_t)description->states[part]);
    }
    drt_stream_keep_row(&device->stream, details);
    return pipeline;
}

void drt_vk_free_pipeline(void *pipeline)
{
    DrtVkDescription *library = pipeline ? ((DrtVkPipeline *)pipeline)->library : NULL;
    if (library)
        drt_array_finish(&library->stage_lines.bytes);
    free(library);
    free(pipeline);
}

DrtVkPipeline *drt_vk_add_pipeline(DrtVkDevice *device, VkPipeline handle, DrtPipelineKind kind,
                                   DrtVkDescription *description, DrtRow *details)
{
    DrtVkPipeline *pipeline = handle ? calloc(1, sizeof *pipeline) : NULL;
    if (!pipeline)
        return NULL;
    pipeline->message = define(device, kind, description, details);
    if (description->made_as == DRT_COMPILED_LIBRARY &&
        (pipeline->library = malloc(sizeof *description))) {
        *pipeline->library = *description;
        description->stage_lines = (DrtLines){0};
    }
    drt_vk_free_pipeline(drt_map_remove_pointer(&device->pipelines, (uint64_t)handle));
    if (drt_map_set(&device->pipelines, (uint64_t)handle, (uintptr_t)pipeline))
        return pipeline;
    drt_vk_free_pipeline(pipeline);
    return NULL;
}

/* For one that another command made, which two threads may meet at once. */
static DrtPipelineMessage get_pipeline(DrtVkDevice *device, VkPipeline handle, DrtPipelineKind kind)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const DrtVkPipeline *pipeline = drt_map_get_pointer(&device->pipelines, (uint64_t)handle);
    if (!pipeline) {
        pthread_mutex_lock(&lock);
        if (!drt_map_get(&device->pipelines, (uint64_t)handle))
            drt_vk_add_pipeline(device, handle, kind, &(DrtVkDescription){0}, NULL);
        pipeline = drt_map_get_pointer(&device->pipelines, (uint64_t)handle);
        pthread_mutex_unlock(&lock);
    }
    return pipeline ? pipeline->message : (DrtPipelineMessage){0};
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
    DrtVkPipeline *state = drt_map_remove_pointer(&device->pipelines, (uint64_t)pipeline);
    if (state) {
        drt_stream_forget_pipeline(&device->stream, state->message.id);
        drt_stream_end_row(&device->stream,
                           &(DrtRow){DRT_TABLE_PIPELINE_DETAILS, state->message.id});
        drt_vk_forget_executables(device, state);
    }
    drt_vk_free_pipeline(state);
    device->vk.DestroyPipeline(handle, pipeline, allocator);
}

uint32_t drt_vk_identify_handle(DrtVkRecording *recording, DrtPipelineKind kind)
{
    VkPipeline handle = recording->pipeline_handles[kind];
    const DrtVkPipeline *known =
        drt_map_get_pointer(&recording->device->pipelines, (uint64_t)handle);
    return known ? known->message.id : get_pipeline(recording->device, handle, kind).id;
}

static inline void note_bind(DrtVkRecording *recording, DrtPipelineKind kind, VkPipeline pipeline)
{
    recording->pipelines[kind] = DRT_VK_HANDLE;
    recording->pipeline_handles[kind] = pipeline;
}

__attribute__((noinline)) static void
bind_slowly(VkCommandBuffer handle, VkPipelineBindPoint bind_point, VkPipeline pipeline)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkRecording *recording = buffer->recording;
    DrtPipelineKind kind = DRT_PIPELINE_KINDS;
    if (bind_point <= VK_PIPELINE_BIND_POINT_COMPUTE)
        kind = (DrtPipelineKind)bind_point;
    else if (bind_point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        kind = DRT_PIPELINE_RAYTRACING;
    if (recording && kind != DRT_PIPELINE_KINDS) {
        note_bind(recording, kind, pipeline);
        drt_recording_change_pipeline(&recording->base);
        if (drt_vk_counts_binds(&recording->base))
            drt_vk_count_pipeline_bind(recording, kind, pipeline);
    }
    buffer->device->vk.CmdBindPipeline(handle, bind_point, pipeline);
}

_Static_assert((int)VK_PIPELINE_BIND_POINT_GRAPHICS == DRT_PIPELINE_GRAPHICS &&
                   (int)VK_PIPELINE_BIND_POINT_COMPUTE == DRT_PIPELINE_COMPUTE,
               "these bind points are their kinds");

void drt_vk_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint bind_point,
                            VkPipeline pipeline)
{
    const DrtVkBuffer *buffer = drt_vk_get_begun_buffer(handle);
    if (!buffer || buffer->recording->base.state.options.level <= DRT_MODE_PIPELINE ||
        bind_point > VK_PIPELINE_BIND_POINT_COMPUTE) {
        bind_slowly(handle, bind_point, pipeline);
        return;
    }
    note_bind(buffer->recording, (DrtPipelineKind)bind_point, pipeline);
    buffer->device->vk.CmdBindPipeline(handle, bind_point, pipeline);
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
        drt_recording_change_pipeline(&recording->base);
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
    DrtVkDescription description = {DRT_COMPILED_SHADER, hash};
    for (int stage = 0; stage < DRT_VK_SHADER_STAGES; stage++)
        drt_vk_describe_shader_object(device, &description, get_shader(recording, kind, stage));
    DrtPipelineMessage pipeline =
        define(device, kind, &description, &(DrtRow){DRT_TABLE_PIPELINE_DETAILS});
    drt_array_finish(&description.stage_lines.bytes);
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
