/* A buffer of the agent's own, in coherent memory that stays mapped. One thread at a time. */
#pragma once

#include "backends/vulkan/supplement.h"

#include <stdbool.h>

typedef struct DrtVkDevice DrtVkDevice;

/* Calls a vkCreate command, and leaves the handle alone if that fails, so that it can be destroyed
 * all the same. */
#define DRT_VK_MAKE(device, command, info, result)                                                 \
    ({                                                                                             \
        typeof(*(result)) handle_made;                                                             \
        bool was_made = !(device)->vk.command((device)->handle, (info), NULL, &handle_made);       \
        if (was_made)                                                                              \
            *(result) = handle_made;                                                               \
        was_made;                                                                                  \
    })

typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *data;
    VkDeviceSize size_bytes; /* 0 unless it was made */
} DrtVkMapped;

/* Memory with the `preferred` properties is tried first. Finish it either way. */
bool drt_vk_mapped_init(DrtVkMapped *self, DrtVkDevice *device, VkDeviceSize size_bytes,
                        VkBufferUsageFlags usage, VkMemoryPropertyFlags preferred);
void drt_vk_mapped_finish(DrtVkMapped *self, DrtVkDevice *device);
