#include "backends/vulkan/arguments.h"

#include "backends/vulkan/text.h"
#include "engine/wire/each.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    VkImageLayout from;
    VkImageLayout to;
} LayoutChange;

typedef struct {
    VkPipelineStageFlags2 from;
    VkPipelineStageFlags2 to;
    uint32_t buffer_count;
    uint32_t image_count;
    uint32_t change_count;
    LayoutChange changes[32]; /* the different ones */
} Barrier;

static void describe_size(const void *data, size_t size_bytes, char *text, size_t text_bytes)
{
    VkDeviceSize size = *(const VkDeviceSize *)data;
    snprintf(text, text_bytes, size == VK_WHOLE_SIZE ? "WHOLE_SIZE" : "%" PRIu64, size);
}

static void describe_stages(const void *data, size_t size_bytes, char *text, size_t text_bytes)
{
    VkPipelineStageFlags2 stages = *(const VkPipelineStageFlags2 *)data;
    drt_vk_append_bits(text, text_bytes, drt_vk_stage_names, stages);
    if (!stages)
        drt_text_append(text, text_bytes, "", "NONE");
}

static void describe_layouts(const void *data, size_t size_bytes, char *text, size_t text_bytes)
{
    const LayoutChange *changes = data;
    for (size_t i = 0; i < size_bytes / sizeof *changes; i++) {
        drt_vk_append_name(text, text_bytes, ", ", drt_vk_layout_names, changes[i].from);
        drt_vk_append_name(text, text_bytes, " → ", drt_vk_layout_names, changes[i].to);
    }
}

uint32_t drt_vk_size_detail(DrtRecording *recording, VkDeviceSize size_bytes)
{
    return drt_recording_detail(recording, describe_size, &size_bytes, sizeof size_bytes);
}

uint32_t drt_vk_stages_detail(DrtRecording *recording, VkPipelineStageFlags2 stages)
{
    return drt_recording_detail(recording, describe_stages, &stages, sizeof stages);
}

static void add_change(Barrier *barrier, VkImageLayout from, VkImageLayout to)
{
    for (uint32_t i = 0; i < barrier->change_count; i++) {
        if (barrier->changes[i].from == from && barrier->changes[i].to == to)
            return;
    }
    if (from != to && barrier->change_count < DRT_COUNT(barrier->changes))
        barrier->changes[barrier->change_count++] = (LayoutChange){from, to};
}

static void store_barrier(DrtRecording *recording, uint32_t *args, const Barrier *barrier)
{
    args[DRT_BARRIER_FROM] = drt_vk_stages_detail(recording, barrier->from);
    args[DRT_BARRIER_TO] = drt_vk_stages_detail(recording, barrier->to);
    args[DRT_BARRIER_LAYOUTS] =
        drt_recording_detail(recording, describe_layouts, barrier->changes,
                             barrier->change_count * sizeof *barrier->changes);
    args[DRT_BARRIER_BUFFERS] = barrier->buffer_count;
    args[DRT_BARRIER_IMAGES] = barrier->image_count;
}

void drt_vk_describe_barrier(DrtRecording *recording, uint32_t *args, VkPipelineStageFlags from,
                             VkPipelineStageFlags to, uint32_t buffer_count, uint32_t image_count,
                             const VkImageMemoryBarrier *images)
{
    Barrier barrier = {from, to, buffer_count, image_count};
    for (uint32_t i = 0; i < image_count; i++)
        add_change(&barrier, images[i].oldLayout, images[i].newLayout);
    store_barrier(recording, args, &barrier);
}

#define ADD_STAGES(barrier, items, count)                                                          \
    for (uint32_t item = 0; item < (count); item++) {                                              \
        (barrier).from |= (items)[item].srcStageMask;                                              \
        (barrier).to |= (items)[item].dstStageMask;                                                \
    }

void drt_vk_describe_dependencies(DrtRecording *recording, uint32_t *args, uint32_t count,
                                  const VkDependencyInfo *dependencies)
{
    Barrier barrier = {0};
    DRT_FOR_EACH (const VkDependencyInfo, info, dependencies, count) {
        const VkImageMemoryBarrier2 *images = info->pImageMemoryBarriers;
        ADD_STAGES(barrier, info->pMemoryBarriers, info->memoryBarrierCount)
        ADD_STAGES(barrier, info->pBufferMemoryBarriers, info->bufferMemoryBarrierCount)
        ADD_STAGES(barrier, images, info->imageMemoryBarrierCount)
        barrier.buffer_count += info->bufferMemoryBarrierCount;
        barrier.image_count += info->imageMemoryBarrierCount;
        for (uint32_t i = 0; i < info->imageMemoryBarrierCount; i++)
            add_change(&barrier, images[i].oldLayout, images[i].newLayout);
    }
    store_barrier(recording, args, &barrier);
}

DrtVkWork drt_vk_prepare_CmdExecuteGeneratedCommandsEXT(DrtVkBuffer *buffer,
                                                        const VkGeneratedCommandsInfoEXT *info)
{
    static const DrtKind kinds[] = {DRT_KIND_DRAW, DRT_KIND_DISPATCH, DRT_KIND_RAYTRACE};
    DrtPipelineKind bind_point = DRT_PIPELINE_RAYTRACING;
    if (info->shaderStages & VK_SHADER_STAGE_COMPUTE_BIT)
        bind_point = DRT_PIPELINE_COMPUTE;
    else if (info->shaderStages & (VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_MESH_BIT_EXT))
        bind_point = DRT_PIPELINE_GRAPHICS;
    /* Then the GPU chooses the pipelines, and what is bound afterwards is undefined. */
    if (info->indirectExecutionSet && buffer->recording)
        buffer->recording->pipelines[bind_point] = 0;
    return (DrtVkWork){kinds[bind_point], info->shaderStages & VK_SHADER_STAGE_MESH_BIT_EXT};
}

DrtVkWork drt_vk_prepare_CmdExecuteGeneratedCommandsNV(DrtVkBuffer *buffer,
                                                       const VkGeneratedCommandsInfoNV *info)
{
    return (DrtVkWork){info->pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE ? DRT_KIND_DISPATCH
                                                                                 : DRT_KIND_DRAW};
}
