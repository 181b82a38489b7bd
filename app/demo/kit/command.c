#include "app/demo/kit/command.h"

#define ANY_ACCESS (VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT)

VkCommandPool kit_create_command_pool(const Kit *kit, uint32_t family)
{
    VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = family,
    };
    VkCommandPool pool;
    KIT_CHECK(vkCreateCommandPool(kit->device, &info, NULL, &pool));
    return pool;
}

VkCommandBuffer kit_allocate_commands(const Kit *kit, VkCommandPool pool,
                                      VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .level = level,
        .commandBufferCount = 1,
    };
    VkCommandBuffer commands;
    KIT_CHECK(vkAllocateCommandBuffers(kit->device, &info, &commands));
    return commands;
}

VkFence kit_create_fence(const Kit *kit, bool signalled)
{
    VkFenceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
        .flags = signalled ? VK_FENCE_CREATE_SIGNALED_BIT : 0,
    };
    VkFence fence;
    KIT_CHECK(vkCreateFence(kit->device, &info, NULL, &fence));
    return fence;
}

VkSemaphore kit_create_semaphore(const Kit *kit)
{
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore;
    KIT_CHECK(vkCreateSemaphore(kit->device, &info, NULL, &semaphore));
    return semaphore;
}

void kit_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = usage,
    };
    KIT_CHECK(vkBeginCommandBuffer(commands, &info));
}

void kit_submit(VkQueue queue, uint32_t count, const VkCommandBuffer *commands, VkFence fence)
{
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = count,
        .pCommandBuffers = commands,
    };
    KIT_CHECK(vkQueueSubmit(queue, 1, &info, fence));
}

void kit_wait_and_reset(const Kit *kit, VkFence fence)
{
    KIT_CHECK(vkWaitForFences(kit->device, 1, &fence, VK_TRUE, UINT64_MAX));
    KIT_CHECK(vkResetFences(kit->device, 1, &fence));
}

KitOnce kit_once_begin(const Kit *kit)
{
    KitOnce once = {.pool = kit_create_command_pool(kit, kit->queues[0].family)};
    once.commands = kit_allocate_commands(kit, once.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    kit_begin(once.commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    return once;
}

void kit_once_finish(const Kit *kit, KitOnce *once)
{
    KIT_CHECK(vkEndCommandBuffer(once->commands));
    kit_submit(kit->queue, 1, &once->commands, VK_NULL_HANDLE);
    KIT_CHECK(vkQueueWaitIdle(kit->queue));
    vkDestroyCommandPool(kit->device, once->pool, NULL);
    *once = (KitOnce){0};
}

void kit_begin_label(const Kit *kit, VkCommandBuffer commands, const char *text)
{
    VkDebugUtilsLabelEXT label = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
        .pLabelName = text,
    };
    if (kit->begin_label)
        kit->begin_label(commands, &label);
}

void kit_end_label(const Kit *kit, VkCommandBuffer commands)
{
    if (kit->end_label)
        kit->end_label(commands);
}

void kit_set_viewport(VkCommandBuffer commands, VkRect2D area)
{
    VkViewport viewport = {
        .x = area.offset.x,
        .y = area.offset.y,
        .width = area.extent.width,
        .height = area.extent.height,
        .maxDepth = 1,
    };
    vkCmdSetViewport(commands, 0, 1, &viewport);
    vkCmdSetScissor(commands, 0, 1, &area);
}

void kit_barrier(VkCommandBuffer commands, VkPipelineStageFlags before, VkPipelineStageFlags after)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = ANY_ACCESS,
    };
    vkCmdPipelineBarrier(commands, before, after, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void kit_transition(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect,
                    VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = ANY_ACCESS,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = {aspect, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS},
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}
