#include "backends/vulkan/extensions.h"

#include "backends/vulkan/chain.h"
#include "engine/agent/include/drawtime.h"

#define MAX_ADDED 8

/* A feature whose own structure has it as the only member. */
typedef struct {
    const char *extension;
    VkStructureType type;
    size_t offset_in_vulkan12; /* or 0 */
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

static const Feature executables = {
    VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
};

static const Feature present_id = {
    VK_KHR_PRESENT_ID_EXTENSION_NAME,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR,
};

static const Feature present_wait = {
    VK_KHR_PRESENT_WAIT_EXTENSION_NAME,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR,
};

typedef struct {
    DrtVkScratch scratch;
    VkDeviceCreateInfo info;
    const char **names;
} Request;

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
    if (!offset || !drt_vk_chain_find(request->info.pNext, type)) {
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
    if (!enable_feature(request, feature))
        return false;
    add_extension(request, feature->extension);
    return true;
}

/* They are either in the create-info or in its chain. */
static bool enable_core_features(Request *request, const DrtVkFeatures *features)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    VkPhysicalDeviceFeatures *core;
    if (drt_vk_chain_find(request->info.pNext, type)) {
        VkPhysicalDeviceFeatures2 *copy =
            drt_vk_chain_edit(&request->scratch, &request->info.pNext, type);
        core = copy ? &copy->features : NULL;
    } else {
        const VkPhysicalDeviceFeatures *asked = request->info.pEnabledFeatures;
        core =
            drt_vk_scratch_copy(&request->scratch, asked ? asked : &(VkPhysicalDeviceFeatures){0},
                                sizeof *core, sizeof *core);
        request->info.pEnabledFeatures = core ? core : asked;
    }
    if (core) {
        core->pipelineStatisticsQuery |= features->has_statistics;
        core->occlusionQueryPrecise |= features->has_precise_occlusion;
    }
    return core;
}

/* Only for a program that has mesh shaders. */
static bool enable_mesh_statistics(Request *request)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT;
    const VkPhysicalDeviceMeshShaderFeaturesEXT *asked =
        drt_vk_chain_find(request->info.pNext, type);
    if (!asked || !asked->meshShader || asked->meshShaderQueries)
        return asked && asked->meshShader;
    VkPhysicalDeviceMeshShaderFeaturesEXT *copy =
        drt_vk_chain_edit(&request->scratch, &request->info.pNext, type);
    if (copy)
        copy->meshShaderQueries = VK_TRUE;
    return copy;
}

/* A program that has the extension itself keeps the hardware to itself. */
static bool add_performance(Request *request, const DrtVkPhysical *physical)
{
    const char *extension = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME;
    VkPhysicalDevicePerformanceQueryFeaturesKHR own = physical->performance;
    own.pNext = (void *)request->info.pNext;
    void *added = drt_vk_scratch_copy(&request->scratch, &own, sizeof own, sizeof own);
    if (!added || drt_vk_chain_find(request->info.pNext, own.sType) ||
        drt_vk_has_name(request->names, request->info.enabledExtensionCount, extension))
        return false;
    request->info.pNext = added;
    add_extension(request, extension);
    return true;
}

static bool can_calibrate(const DrtVkPhysical *physical)
{
    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT list =
        physical->instance->vk.GetPhysicalDeviceCalibrateableTimeDomainsEXT;
    VkTimeDomainEXT domains[16];
    uint32_t count = DRT_COUNT(domains);
    if (!drt_vk_physical_offers(physical, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME) || !list ||
        list(physical->handle, &count, domains) < 0)
        return false;
    int usable = 0;
    for (uint32_t i = 0; i < count; i++)
        usable += domains[i] == VK_TIME_DOMAIN_DEVICE_EXT ||
                  domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    return usable == 2;
}

DrtVkFeatures drt_vk_list_features(const DrtVkPhysical *physical)
{
    bool has_host_reset = drt_vk_physical_offers(physical, host_reset.extension);
    return (DrtVkFeatures){
        .has_timeline = drt_vk_physical_offers(physical, timeline.extension),
        .has_host_reset = has_host_reset,
        .has_calibration = can_calibrate(physical),
        .has_feedback =
            drt_vk_physical_offers(physical, VK_EXT_PIPELINE_CREATION_FEEDBACK_EXTENSION_NAME),
        .has_executables = drt_vk_physical_offers(physical, executables.extension),
        .has_statistics = physical->features.pipelineStatisticsQuery,
        .has_mesh_statistics = physical->mesh.meshShaderQueries,
        .has_precise_occlusion = physical->features.occlusionQueryPrecise,
        .has_performance = physical->performance.performanceCounterQueryPools && has_host_reset,
        .has_present_wait = physical->present_id.presentId && physical->present_wait.presentWait,
    };
}

static bool extend(Request *request, const DrtVkPhysical *physical, DrtVkFeatures *features)
{
    size_t names_bytes = request->info.enabledExtensionCount * sizeof *request->names;
    request->names =
        drt_vk_scratch_copy(&request->scratch, request->info.ppEnabledExtensionNames, names_bytes,
                            names_bytes + MAX_ADDED * sizeof *request->names);
    if (!request->names || !memcmp(features, &(DrtVkFeatures){0}, sizeof *features))
        return false;

    request->info.ppEnabledExtensionNames = request->names;
    if (!enable_core_features(request, features))
        features->has_statistics = features->has_precise_occlusion = false;
    features->has_mesh_statistics =
        features->has_mesh_statistics && enable_mesh_statistics(request);
    features->has_timeline = features->has_timeline && add_feature(request, &timeline);
    features->has_host_reset = features->has_host_reset && add_feature(request, &host_reset);
    features->has_performance =
        features->has_performance && features->has_host_reset && add_performance(request, physical);
    features->has_executables = features->has_executables && add_feature(request, &executables);
    if (features->has_feedback)
        add_extension(request, VK_EXT_PIPELINE_CREATION_FEEDBACK_EXTENSION_NAME);
    features->has_present_wait =
        features->has_present_wait &&
        drt_vk_has_name(request->names, request->info.enabledExtensionCount,
                        VK_KHR_SWAPCHAIN_EXTENSION_NAME) &&
        add_feature(request, &present_id) && add_feature(request, &present_wait);
    if (features->has_calibration)
        add_extension(request, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
    return true;
}

static VkLayerDeviceCreateInfo *find_link(const VkDeviceCreateInfo *info)
{
    return drt_vk_find_loader_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO,
                                   VK_LAYER_LINK_INFO);
}

VkResult drt_vk_create_device(const DrtVkPhysical *physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device,
                              DrtVkFeatures *features)
{
    const VkLayerDeviceLink *link = find_link(info)->u.pLayerInfo;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)link->pfnNextGetInstanceProcAddr(
        physical->instance->handle, "vkCreateDevice");

    /* These two are for the agent, and a driver may refuse a feature that it lacks. */
    Request request = {.info = *info};
    drt_vk_chain_remove(&request.scratch, &request.info.pNext,
                        DRAWTIME_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    drt_vk_chain_remove(&request.scratch, &request.info.pNext,
                        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT);
    VkDeviceCreateInfo plain = request.info;

    /* Each layer steps the link on, so a second try must set it back. */
    VkResult result = VK_ERROR_FEATURE_NOT_PRESENT;
    if (extend(&request, physical, features)) {
        find_link(&request.info)->u.pLayerInfo = link->pNext;
        result = create(physical->handle, &request.info, allocator, device);
    }
    if (result != VK_SUCCESS) {
        *features = (DrtVkFeatures){0};
        find_link(&plain)->u.pLayerInfo = link->pNext;
        result = create(physical->handle, &plain, allocator, device);
    }
    drt_vk_scratch_finish(&request.scratch);
    return result;
}
