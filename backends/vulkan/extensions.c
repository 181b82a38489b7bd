#include "backends/vulkan/extensions.h"

#include "backends/vulkan/chain.h"
#include "engine/agent/drawtime.h"

#define MAX_ADDED 3

/* A feature that its extension requires, and so is there whenever the extension is. Its own
 * structure has it as the only member. */
typedef struct {
    const char *extension;
    VkStructureType type;
    size_t offset_in_vulkan12;
} Feature;

typedef VkPhysicalDeviceTimelineSemaphoreFeatures OneFeature;

static const Feature timeline = {
    VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
    offsetof(VkPhysicalDeviceVulkan12Features, timelineSemaphore),
};

static const Feature host_reset = {
    VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES,
    offsetof(VkPhysicalDeviceVulkan12Features, hostQueryReset),
};

typedef struct {
    DrtVkScratch scratch;
    VkDeviceCreateInfo info;
    const char **names;
    VkExtensionProperties *offered;
    uint32_t offered_count;
} Request;

static bool is_offered(const Request *request, const char *extension)
{
    for (uint32_t i = 0; i < request->offered_count; i++) {
        if (!strcmp(request->offered[i].extensionName, extension))
            return true;
    }
    return false;
}

static void add_extension(Request *request, const char *extension)
{
    if (!drt_vk_has_name(request->names, request->info.enabledExtensionCount, extension))
        request->names[request->info.enabledExtensionCount++] = extension;
}

/* A feature may stand in only one structure of the chain, so one that is there is changed. */
static bool enable_feature(Request *request, const Feature *feature)
{
    VkStructureType type = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    size_t offset = feature->offset_in_vulkan12;
    if (!drt_vk_chain_find(request->info.pNext, type)) {
        type = feature->type;
        offset = offsetof(OneFeature, timelineSemaphore);
    }

    const char *found = drt_vk_chain_find(request->info.pNext, type);
    if (found && *(const VkBool32 *)(found + offset))
        return true;
    if (found) {
        char *copy = drt_vk_chain_edit(&request->scratch, &request->info.pNext, type);
        if (copy)
            *(VkBool32 *)(copy + offset) = VK_TRUE;
        return copy;
    }
    OneFeature own = {type, (void *)request->info.pNext, VK_TRUE};
    void *added = drt_vk_scratch_copy(&request->scratch, &own, sizeof own, sizeof own);
    if (added)
        request->info.pNext = added;
    return added;
}

static bool add_feature(Request *request, const Feature *feature)
{
    if (!is_offered(request, feature->extension) || !enable_feature(request, feature))
        return false;
    add_extension(request, feature->extension);
    return true;
}

static bool add_calibration(Request *request, const DrtVkInstance *instance,
                            VkPhysicalDevice physical)
{
    VkTimeDomainEXT domains[16];
    uint32_t count = DRT_COUNT(domains);
    if (!is_offered(request, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME) ||
        !instance->vk.GetPhysicalDeviceCalibrateableTimeDomainsEXT ||
        instance->vk.GetPhysicalDeviceCalibrateableTimeDomainsEXT(physical, &count, domains) < 0)
        return false;
    int usable = 0;
    for (uint32_t i = 0; i < count; i++)
        usable += domains[i] == VK_TIME_DOMAIN_DEVICE_EXT ||
                  domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    if (usable == 2)
        add_extension(request, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
    return usable == 2;
}

static bool extend(Request *request, const DrtVkInstance *instance, VkPhysicalDevice physical,
                   DrtVkFeatures *features)
{
    uint32_t *count = &request->offered_count;
    if (!instance->has_properties2 ||
        instance->vk.EnumerateDeviceExtensionProperties(physical, NULL, count, NULL))
        return false;
    size_t names_bytes = request->info.enabledExtensionCount * sizeof *request->names;
    request->offered =
        drt_vk_scratch_copy(&request->scratch, NULL, 0, *count * sizeof *request->offered);
    request->names =
        drt_vk_scratch_copy(&request->scratch, request->info.ppEnabledExtensionNames, names_bytes,
                            names_bytes + MAX_ADDED * sizeof *request->names);
    if (!request->offered || !request->names ||
        instance->vk.EnumerateDeviceExtensionProperties(physical, NULL, count, request->offered) <
            0)
        return false;

    request->info.ppEnabledExtensionNames = request->names;
    features->has_timeline = add_feature(request, &timeline);
    features->has_host_reset = add_feature(request, &host_reset);
    features->has_calibration = add_calibration(request, instance, physical);
    return true;
}

static VkLayerDeviceCreateInfo *find_link(const VkDeviceCreateInfo *info)
{
    return drt_vk_find_loader_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO,
                                   VK_LAYER_LINK_INFO);
}

VkResult drt_vk_create_device(const DrtVkInstance *instance, VkPhysicalDevice physical,
                              const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device,
                              DrtVkFeatures *features)
{
    const VkLayerDeviceLink *link = find_link(info)->u.pLayerInfo;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)link->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");

    /* These two are for the agent, and a driver may refuse a feature that it lacks. */
    Request request = {.info = *info};
    drt_vk_chain_remove(&request.scratch, &request.info.pNext,
                        DRAWTIME_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    drt_vk_chain_remove(&request.scratch, &request.info.pNext,
                        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT);
    VkDeviceCreateInfo plain = request.info;

    /* Each layer steps the link on, so a second try must set it back. */
    VkResult result = VK_ERROR_FEATURE_NOT_PRESENT;
    if (features && extend(&request, instance, physical, features)) {
        find_link(&request.info)->u.pLayerInfo = link->pNext;
        result = create(physical, &request.info, allocator, device);
        if (result != VK_SUCCESS)
            *features = (DrtVkFeatures){0};
    }
    if (result != VK_SUCCESS) {
        find_link(&plain)->u.pLayerInfo = link->pNext;
        result = create(physical, &plain, allocator, device);
    }
    drt_vk_scratch_finish(&request.scratch);
    return result;
}
