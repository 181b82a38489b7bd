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

static uint64_t hash_range(VkBuffer buffer, VkDeviceSize offset)
{
    return drt_hash_add(drt_hash_add(0, (uint64_t)buffer), offset);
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
    /* Descriptors may be pushed for it, unseen. */
    bound->layout = 0;
}

void drt_vk_CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint point,
                                  VkPipelineLayout layout, uint32_t first, uint32_t count,
                                  const VkDescriptorSet *sets, uint32_t offset_count,
                                  const uint32_t *offsets)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkBound *bound = get_bound(buffer);
    if (bound) {
        if (!fill(&bound->layout, 0, drt_hash_add(drt_hash_add(0, point), (uint64_t)layout)))
            memset(bound->sets, 0, sizeof bound->sets);
        /* Which set an offset belongs to is not known here. */
        uint64_t call =
            drt_hash_bytes(drt_hash_add(first, count), offsets, offset_count * sizeof *offsets);
        bool is_redundant = true;
        for (uint32_t i = 0; i < count; i++)
            is_redundant &= fill(bound->sets, first + i,
                                 drt_hash_add(offset_count ? call : 0, (uint64_t)sets[i]));
        buffer->recording->base.state.redundant_binds += is_redundant;
    }
    buffer->device->vk.CmdBindDescriptorSets(handle, point, layout, first, count, sets,
                                             offset_count, offsets);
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
        uint64_t hash = drt_hash_add(hash_range(buffers[i], offsets[i]), sizes ? sizes[i] : 0);
        is_redundant &=
            fill(bound->vertices, first + i, drt_hash_add(hash, strides ? strides[i] : 0));
    }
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

void drt_vk_CmdBindIndexBuffer(VkCommandBuffer handle, VkBuffer indices, VkDeviceSize offset,
                               VkIndexType type)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkBound *bound = get_bound(buffer);
    if (bound)
        buffer->recording->base.state.redundant_binds +=
            fill(&bound->indices, 0, drt_hash_add(hash_range(indices, offset), type));
    buffer->device->vk.CmdBindIndexBuffer(handle, indices, offset, type);
}
