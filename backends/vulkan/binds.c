#include "backends/vulkan/buffers.h"

static DrtVkBound *begin_bind(DrtVkRecording *recording)
{
    struct DrtRecordingState *state = &recording->base.state;
    if (!state->binds++ || recording->bound.part_count != state->part_count)
        recording->bound = (DrtVkBound){state->part_count};
    return &recording->bound;
}

/* NULL unless the buffer counts binds. */
static inline DrtVkBound *get_bound(const DrtVkBuffer *buffer)
{
    return buffer->recording && drt_vk_counts_binds(&buffer->recording->base)
               ? begin_bind(buffer->recording)
               : NULL;
}

/* Returns whether the slot held that already. */
static bool fill(uint64_t *slots, uint32_t slot, uint64_t hash)
{
    if (slot >= DRT_VK_BOUND_SLOTS)
        return false;
    bool is_same = slots[slot] == (hash | 1);
    slots[slot] = hash | 1;
    return is_same;
}

static uint64_t hash_range(VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size_bytes)
{
    return drt_hash_add(drt_hash_add(drt_hash_add(0, (uint64_t)buffer), offset), size_bytes);
}

void drt_vk_count_pipeline_bind(DrtVkRecording *recording, DrtPipelineKind kind,
                                VkPipeline pipeline)
{
    DrtVkBound *bound = begin_bind(recording);
    if (pipeline && bound->pipelines[kind] == pipeline) {
        recording->base.state.redundant_binds++;
        return;
    }
    bound->pipelines[kind] = pipeline;
    /* Its layout may not suit the sets. */
    drt_vk_forget_sets(bound);
    drt_vk_forget_strides(bound);
}

/* `place` stands for the bind points. */
static inline void count_sets_bind(const DrtVkBuffer *buffer, uint64_t place,
                                   const VkBindDescriptorSetsInfoKHR *info)
{
    DrtVkBound *bound = get_bound(buffer);
    if (!bound)
        return;
    /* Without a handle, the layout is described in the chain. */
    if (!fill(&bound->layout, 0, drt_hash_add(drt_hash_add(0, place), (uint64_t)info->layout)) ||
        !info->layout)
        memset(bound->sets, 0, sizeof bound->sets);
    /* Which set an offset belongs to is not known here. */
    uint64_t call = 0;
    if (info->dynamicOffsetCount)
        call = drt_hash_bytes(drt_hash_add(info->firstSet, info->descriptorSetCount),
                              info->pDynamicOffsets, info->dynamicOffsetCount * sizeof(uint32_t));
    bool is_redundant = true;
    for (uint32_t i = 0; i < info->descriptorSetCount; i++)
        is_redundant &= fill(bound->sets, info->firstSet + i,
                             drt_hash_add(call, (uint64_t)info->pDescriptorSets[i]));
    buffer->recording->base.state.redundant_binds += is_redundant;
}

void drt_vk_CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint point,
                                  VkPipelineLayout layout, uint32_t first, uint32_t count,
                                  const VkDescriptorSet *sets, uint32_t offset_count,
                                  const uint32_t *offsets)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    const VkBindDescriptorSetsInfoKHR info = {
        .layout = layout, first, count, sets, offset_count, offsets};
    count_sets_bind(buffer, point, &info);
    buffer->device->vk.CmdBindDescriptorSets(handle, point, layout, first, count, sets,
                                             offset_count, offsets);
}

void drt_vk_CmdBindDescriptorSets2(VkCommandBuffer handle, const VkBindDescriptorSetsInfoKHR *info)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    count_sets_bind(buffer, (uint64_t)info->stageFlags << 32, info);
    buffer->device->vk.CmdBindDescriptorSets2(handle, info);
}

static inline void count_vertex_bind(const DrtVkBuffer *buffer, uint32_t first, uint32_t count,
                                     const VkBuffer *buffers, const VkDeviceSize *offsets,
                                     const VkDeviceSize *sizes, const VkDeviceSize *strides)
{
    DrtVkBound *bound = get_bound(buffer);
    if (!bound)
        return;
    bool is_redundant = true;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t hash = hash_range(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
        is_redundant &=
            fill(bound->vertices, first + i, drt_hash_add(hash, strides ? strides[i] : UINT64_MAX));
    }
    bound->has_strides |= strides != NULL;
    buffer->recording->base.state.redundant_binds += is_redundant;
}

void drt_vk_CmdBindVertexBuffers(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                 const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    count_vertex_bind(buffer, first, count, buffers, offsets, NULL, NULL);
    buffer->device->vk.CmdBindVertexBuffers(handle, first, count, buffers, offsets);
}

void drt_vk_CmdBindVertexBuffers2(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                  const VkBuffer *buffers, const VkDeviceSize *offsets,
                                  const VkDeviceSize *sizes, const VkDeviceSize *strides)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    count_vertex_bind(buffer, first, count, buffers, offsets, sizes, strides);
    buffer->device->vk.CmdBindVertexBuffers2(handle, first, count, buffers, offsets, sizes,
                                             strides);
}

static inline void count_index_bind(const DrtVkBuffer *buffer, VkBuffer indices,
                                    VkDeviceSize offset, VkDeviceSize size_bytes, VkIndexType type)
{
    DrtVkBound *bound = get_bound(buffer);
    if (bound)
        buffer->recording->base.state.redundant_binds +=
            fill(&bound->indices, 0, drt_hash_add(hash_range(indices, offset, size_bytes), type));
}

void drt_vk_CmdBindIndexBuffer(VkCommandBuffer handle, VkBuffer indices, VkDeviceSize offset,
                               VkIndexType type)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    count_index_bind(buffer, indices, offset, VK_WHOLE_SIZE, type);
    buffer->device->vk.CmdBindIndexBuffer(handle, indices, offset, type);
}

void drt_vk_CmdBindIndexBuffer2(VkCommandBuffer handle, VkBuffer indices, VkDeviceSize offset,
                                VkDeviceSize size_bytes, VkIndexType type)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    count_index_bind(buffer, indices, offset, size_bytes, type);
    buffer->device->vk.CmdBindIndexBuffer2(handle, indices, offset, size_bytes, type);
}
