/* The program's own queries. Two of one type may not be active at once, so the agent's give way. */
#include "backends/vulkan/buffers.h"

VkResult drt_vk_CreateQueryPool(VkDevice handle, const VkQueryPoolCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkQueryPool *pool)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateQueryPool(handle, info, allocator, pool);
    if (result == VK_SUCCESS)
        drt_map_set(&device->query_types, (uint64_t)*pool, (uint64_t)info->queryType + 1);
    return result;
}

void drt_vk_DestroyQueryPool(VkDevice handle, VkQueryPool pool,
                             const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    drt_map_remove(&device->query_types, (uint64_t)pool);
    device->vk.DestroyQueryPool(handle, pool, allocator);
}

static const DrtVkDeviceTable *give_way(VkCommandBuffer handle, VkQueryPool pool, bool is_active)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkRecording *recording = buffer->recording;
    if (!recording || !recording->base.state.options.counter_pass)
        return &buffer->device->vk;

    uint64_t type = drt_map_get(&buffer->device->query_types, (uint64_t)pool);
    uint32_t bits = 1u << VK_QUERY_TYPE_OCCLUSION | 1u << VK_QUERY_TYPE_PIPELINE_STATISTICS;
    if (type)
        bits &= type <= 32 ? 1u << (type - 1) : 0;
    if (bits)
        drt_recording_end_reading(&recording->base);
    recording->readings.forbidden =
        is_active ? recording->readings.forbidden | bits : recording->readings.forbidden & ~bits;
    return &buffer->device->vk;
}

void drt_vk_CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                          VkQueryControlFlags flags)
{
    give_way(handle, pool, true)->CmdBeginQuery(handle, pool, query, flags);
}

void drt_vk_CmdEndQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
    give_way(handle, pool, false)->CmdEndQuery(handle, pool, query);
}

void drt_vk_CmdBeginQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                    VkQueryControlFlags flags, uint32_t index)
{
    give_way(handle, pool, true)->CmdBeginQueryIndexedEXT(handle, pool, query, flags, index);
}

void drt_vk_CmdEndQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                  uint32_t index)
{
    give_way(handle, pool, false)->CmdEndQueryIndexedEXT(handle, pool, query, index);
}
