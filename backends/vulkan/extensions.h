/* Makes a device with the extensions and features that the agent can use, where it may.
 *
 * Any thread. */
#pragma once

#include "backends/vulkan/physical.h"

typedef struct {
    bool has_timeline;
    bool has_host_reset;
    bool has_calibration;
    bool has_statistics;
    bool has_mesh_statistics;
    bool has_precise_occlusion;
    bool has_performance;
    bool has_present_wait;
    bool has_feedback; /* on the making of pipelines */
    bool has_executables;
} DrtVkFeatures;

/* Those that the driver has. */
DrtVkFeatures drt_vk_list_features(const DrtVkPhysical *physical);

/* Turns on the features, and clears those that it cannot. If the driver refuses, it makes the
 * device that the program asked for. */
VkResult drt_vk_create_device(const DrtVkPhysical *physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device,
                              DrtVkFeatures *features);
