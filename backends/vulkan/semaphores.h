/* The program's semaphores, which link its queues (engine/agent/links.h). Any thread. */
#pragma once

#include "backends/vulkan/device.h"

static inline DrtSemaphore *drt_vk_find_semaphore(DrtVkDevice *device, VkSemaphore handle)
{
    return drt_map_get_pointer(&device->semaphores, (uint64_t)handle);
}
