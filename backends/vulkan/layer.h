/* The layer's entry points and instances: how the loader finds the hooks, and the hooks the next
 * layer.
 *
 * Any thread. */
#pragma once

#include "backends/vulkan/tables.h"

#include <vulkan/vk_layer.h>

typedef struct {
    VkInstance handle;
    DrtVkInstanceTable vk;
    uint32_t api_version;
    bool has_properties2; /* which the device extensions that the agent adds depend on */
    DrtConfig config;     /* from VkLayerSettingsCreateInfoEXT */
    char program[VK_MAX_DESCRIPTION_SIZE];
    char engine[VK_MAX_DESCRIPTION_SIZE];
} DrtVkInstance;

/* The loader's dispatch table, which is the same for a handle and all its children. */
static inline uint64_t drt_vk_dispatch_key(const void *handle)
{
    return (uintptr_t) * (void *const *)handle;
}

/* Of an instance or a physical device. */
DrtVkInstance *drt_vk_get_instance(const void *handle);

void drt_vk_load_instance_table(DrtVkInstance *instance, PFN_vkGetInstanceProcAddr next);
void drt_vk_load_device_table(const DrtVkInstance *instance, VkDevice device,
                              PFN_vkGetDeviceProcAddr next, DrtVkDeviceTable *table);

/* The loader's structure of this function, in a create-info's chain. The instance's and the
 * device's begin alike. */
void *drt_vk_find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function);

bool drt_vk_has_name(const char *const *names, uint32_t count, const char *name);
