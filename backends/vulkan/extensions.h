/* Makes a device with the extensions and features that the agent can use, where it may.
 *
 * Any thread. */
#pragma once

#include "backends/vulkan/layer.h"

typedef struct {
    bool has_timeline;
    bool has_host_reset;
    bool has_calibration;
} DrtVkFeatures;

/* With `features` NULL, or if the driver refuses, it makes the device that the program asked for.
 */
VkResult drt_vk_create_device(const DrtVkInstance *instance, VkPhysicalDevice physical,
                              const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device,
                              DrtVkFeatures *features);
