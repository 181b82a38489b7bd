/* What the generated hooks use to record a command and its arguments. Text is left to the worker.
 *
 * For the thread that records the buffer. */
#pragma once

#include "backends/vulkan/pipelines.h"

/* The sum of one member over an array. */
#define DRT_VK_SUM_STRIDED(items, count, stride, member)                                           \
    ({                                                                                             \
        uint64_t sum = 0;                                                                          \
        for (size_t item = 0; item < (count); item++)                                              \
            sum += ((typeof(items))((const char *)(items) + item * (stride)))->member;             \
        sum;                                                                                       \
    })
#define DRT_VK_SUM(items, count, member) DRT_VK_SUM_STRIDED(items, count, sizeof *(items), member)

typedef struct {
    DrtKind kind;
    bool is_mesh;
} DrtVkWork;

/* If the command only had to be counted, gives the table to pass it on with. */
static inline const DrtVkDeviceTable *drt_vk_count_quickly(VkCommandBuffer handle, DrtKind kind)
{
    const DrtVkBuffer *buffer = drt_vk_get_begun_buffer(handle);
    return buffer && drt_recording_count_quickly(&buffer->recording->base, kind)
               ? &buffer->device->vk
               : NULL;
}

static inline DrtRecord *drt_vk_begin_command(DrtVkBuffer *buffer, uint8_t command, DrtVkWork work)
{
    DrtVkRecording *recording = buffer->recording;
    if (!recording)
        return NULL;
    if (work.is_mesh != recording->readings.is_mesh)
        drt_vk_readings_set_mesh(recording, work.is_mesh);
    DrtKind kind = work.kind;
    if (recording->base.state.options.level > DRT_MODE_RENDERPASS)
        return drt_recording_begin_command(&recording->base, command, kind, 0);
    uint32_t pipeline = 0;
    if (kind == DRT_KIND_DRAW)
        pipeline = drt_vk_get_pipeline(recording, DRT_PIPELINE_GRAPHICS);
    else if (kind == DRT_KIND_DISPATCH)
        pipeline = drt_vk_get_pipeline(recording, DRT_PIPELINE_COMPUTE);
    else if (kind == DRT_KIND_RAYTRACE)
        pipeline = drt_vk_get_pipeline(recording, DRT_PIPELINE_RAYTRACING);
    return drt_recording_begin_command(&recording->base, command, kind, pipeline);
}

/* Both return the kind of work that is generated. */
DrtVkWork drt_vk_prepare_CmdExecuteGeneratedCommandsEXT(DrtVkBuffer *buffer,
                                                        const VkGeneratedCommandsInfoEXT *info);
DrtVkWork drt_vk_prepare_CmdExecuteGeneratedCommandsNV(DrtVkBuffer *buffer,
                                                       const VkGeneratedCommandsInfoNV *info);

uint32_t drt_vk_size_detail(DrtRecording *recording, VkDeviceSize size_bytes);
uint32_t drt_vk_stages_detail(DrtRecording *recording, VkPipelineStageFlags2 stages);

void drt_vk_describe_barrier(DrtRecording *recording, uint32_t *args, VkPipelineStageFlags from,
                             VkPipelineStageFlags to, uint32_t buffer_count, uint32_t image_count,
                             const VkImageMemoryBarrier *images);
void drt_vk_describe_dependencies(DrtRecording *recording, uint32_t *args, uint32_t count,
                                  const VkDependencyInfo *dependencies);
