/* What the agent learns of a physical device before there is a device. Any thread. */
#pragma once

#include "backends/vulkan/layer.h"

typedef struct {
    const DrtVkInstance *instance;
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceDriverProperties driver;
    VkPhysicalDeviceFeatures features;
    VkPhysicalDevicePerformanceQueryFeaturesKHR performance;
    VkPhysicalDeviceMeshShaderFeaturesEXT mesh;
    VkPhysicalDevicePresentIdFeaturesKHR present_id;
    VkPhysicalDevicePresentWaitFeaturesKHR present_wait;
    DrtDeviceAddress address;
    DRT_ARRAY(VkExtensionProperties) extensions;
    DRT_ARRAY(VkQueueFamilyProperties) families;
    char api_version[24];
    char driver_text[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE];
} DrtVkPhysical;

/* Finish it either way. */
bool drt_vk_physical_init(DrtVkPhysical *physical, const DrtVkInstance *instance,
                          VkPhysicalDevice handle);
void drt_vk_physical_finish(DrtVkPhysical *physical);

bool drt_vk_physical_offers(const DrtVkPhysical *physical, const char *extension);
/* Whether it runs a pass tile by tile, so that a timestamp inside one says nothing of a draw. */
bool drt_vk_physical_is_tiler(const DrtVkPhysical *physical);

/* Its text is the physical device's and the instance's. */
DrtStreamInfo drt_vk_physical_describe(const DrtVkPhysical *physical);
