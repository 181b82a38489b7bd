/* What the faulty GPU says about itself. */
#include "tests/backends/vulkan/faults/layer.h"

#include "tests/workloads/extensions.h"

#include <stdlib.h>
#include <string.h>

static const VkQueueFlags added_families[] = {
    VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
    VK_QUEUE_TRANSFER_BIT,
};

#define MAX_FAMILIES 16

bool fault_adds_queues(VkPhysicalDevice gpu)
{
    uint32_t count = 0;
    driver.GetPhysicalDeviceQueueFamilyProperties(gpu, &count, NULL);
    return count == 1 && getenv("DRT_FAULT_QUEUES");
}

bool fault_is_hidden(const char *extension)
{
    const char *endings = getenv("DRT_FAULT_HIDE");
    size_t extension_length = strlen(extension);
    while (endings && *endings) {
        size_t length = strcspn(endings, ",");
        if (length <= extension_length &&
            strncmp(extension + extension_length - length, endings, length) == 0)
            return true;
        endings += length + (endings[length] == ',');
    }
    return false;
}

VkResult fault_EnumerateDeviceExtensionProperties(VkPhysicalDevice gpu, const char *layer,
                                                  uint32_t *count, VkExtensionProperties *list)
{
    if (layer)
        return driver.EnumerateDeviceExtensionProperties(gpu, layer, count, list);

    uint32_t real_count = 0;
    driver.EnumerateDeviceExtensionProperties(gpu, NULL, &real_count, NULL);
    VkExtensionProperties *real = calloc(real_count + 3, sizeof *real);
    VkResult result = driver.EnumerateDeviceExtensionProperties(gpu, NULL, &real_count, real);
    real[real_count++] = (VkExtensionProperties){FAULT_EXTENSION, 1};
    if (fault_has_display()) {
        real[real_count++] = (VkExtensionProperties){VK_KHR_PRESENT_ID_EXTENSION_NAME, 1};
        real[real_count++] = (VkExtensionProperties){VK_KHR_PRESENT_WAIT_EXTENSION_NAME, 1};
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < real_count; i++) {
        if (fault_is_hidden(real[i].extensionName))
            continue;
        if (list && kept == *count) {
            result = VK_INCOMPLETE;
            break;
        }
        if (list)
            list[kept] = real[i];
        kept++;
    }
    *count = kept;
    free(real);
    return result;
}

void fault_GetPhysicalDeviceFeatures2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2 *features)
{
    driver.GetPhysicalDeviceFeatures2(gpu, features);
    fault_display_set_features(features->pNext, false);
    for (VkBaseOutStructure *item = features->pNext; item; item = item->pNext) {
        if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES &&
            fault_is_hidden(VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME))
            ((VkPhysicalDeviceTimelineSemaphoreFeatures *)item)->timelineSemaphore = VK_FALSE;
        if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES &&
            fault_is_hidden(VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME))
            ((VkPhysicalDeviceHostQueryResetFeatures *)item)->hostQueryReset = VK_FALSE;
    }
}

void fault_GetPhysicalDeviceProperties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties *properties)
{
    driver.GetPhysicalDeviceProperties(gpu, properties);
    VkPhysicalDeviceLimits *limits = &properties->limits;
    uint32_t minor =
        fault_number("DRT_FAULT_API_MINOR", VK_API_VERSION_MINOR(properties->apiVersion));
    properties->apiVersion =
        VK_MAKE_API_VERSION(0, 1, minor, VK_API_VERSION_PATCH(properties->apiVersion));
    properties->vendorID = fault_number("DRT_FAULT_VENDOR", properties->vendorID);
    properties->deviceType = fault_number("DRT_FAULT_DEVICE_TYPE", properties->deviceType);
    limits->timestampPeriod = fault_number("DRT_FAULT_PERIOD_NS", limits->timestampPeriod);
    if (fault_number("DRT_FAULT_VALID_BITS", 64) == 0)
        limits->timestampComputeAndGraphics = VK_FALSE;
}

void fault_GetPhysicalDeviceProperties2(VkPhysicalDevice gpu,
                                        VkPhysicalDeviceProperties2 *properties)
{
    driver.GetPhysicalDeviceProperties2(gpu, properties);
    fault_GetPhysicalDeviceProperties(gpu, &properties->properties);
}

void fault_GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice gpu, uint32_t *count,
                                                  VkQueueFamilyProperties *list)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t total = MAX_FAMILIES;
    driver.GetPhysicalDeviceQueueFamilyProperties(gpu, &total, families);
    if (fault_adds_queues(gpu)) {
        for (size_t i = 0; i < sizeof added_families / sizeof *added_families; i++) {
            families[total] = families[0];
            families[total++].queueFlags = added_families[i];
        }
        families[0].queueCount = 2;
    }
    if (!list || *count > total)
        *count = total;
    for (uint32_t i = 0; list && i < *count; i++) {
        list[i] = families[i];
        uint32_t bits = fault_number("DRT_FAULT_VALID_BITS", 64);
        if (bits < list[i].timestampValidBits)
            list[i].timestampValidBits = bits;
    }
}

void fault_GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice gpu, uint32_t *count,
                                                   VkQueueFamilyProperties2 *list)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    fault_GetPhysicalDeviceQueueFamilyProperties(gpu, count, list ? families : NULL);
    for (uint32_t i = 0; list && i < *count; i++)
        list[i].queueFamilyProperties = families[i];
}

VkResult fault_GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice gpu, uint32_t family,
                                                  VkSurfaceKHR surface, VkBool32 *is_supported)
{
    return driver.GetPhysicalDeviceSurfaceSupportKHR(gpu, fault_adds_queues(gpu) ? 0 : family,
                                                     surface, is_supported);
}
