/* Command pools and buffers, submitting, and the commands that take many lines to spell.
 *
 * Any thread, under Vulkan's rules for the pool and the queue. */
#pragma once

#include "app/demo/kit/device.h"

/* Its buffers can be reset singly. */
VkCommandPool kit_create_command_pool(const Kit *kit, uint32_t family);
VkCommandBuffer kit_allocate_commands(const Kit *kit, VkCommandPool pool,
                                      VkCommandBufferLevel level);
VkFence kit_create_fence(const Kit *kit, bool signalled);
VkSemaphore kit_create_semaphore(const Kit *kit);

void kit_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage);
void kit_submit(VkQueue queue, uint32_t count, const VkCommandBuffer *commands, VkFence fence);
void kit_wait_and_reset(const Kit *kit, VkFence fence);

/* Commands that run once on the main queue: kit_once_finish submits them and waits. */
typedef struct {
    VkCommandPool pool;
    VkCommandBuffer commands;
} KitOnce;

KitOnce kit_once_begin(const Kit *kit);
void kit_once_finish(const Kit *kit, KitOnce *once);

void kit_begin_label(const Kit *kit, VkCommandBuffer commands, const char *text);
void kit_end_label(const Kit *kit, VkCommandBuffer commands);

/* Sets the viewport and the scissor. */
void kit_set_viewport(VkCommandBuffer commands, VkRect2D area);

/* Make every write of the `before` stages visible to every access of the `after` stages. */
void kit_barrier(VkCommandBuffer commands, VkPipelineStageFlags before, VkPipelineStageFlags after);

/* Changes the layout of a whole image, between all earlier and all later commands. */
void kit_transition(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect,
                    VkImageLayout from, VkImageLayout to);
