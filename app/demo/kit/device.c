#include "app/demo/kit/device.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PHYSICAL_DEVICES 16

static void say(const char *prefix, const char *format, va_list args)
{
    fprintf(stderr, "%s: %s", program_invocation_short_name, prefix);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
}

void kit_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("", format, args);
    va_end(args);
    exit(EXIT_FAILURE);
}

void kit_unsupported(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("unsupported here: ", format, args);
    va_end(args);
    exit(KIT_EXIT_UNSUPPORTED);
}

VkResult kit_check(VkResult result, const char *call, const char *file, int line)
{
    if (result < VK_SUCCESS)
        kit_fail("%s:%d: %s failed with VkResult %d", file, line, call, result);
    return result;
}

void *kit_alloc(size_t count, size_t size_bytes)
{
    void *memory = calloc(count ? count : 1, size_bytes);
    if (!memory)
        kit_fail("out of memory");
    return memory;
}

static uint32_t count_names(const char *const *names)
{
    uint32_t count = 0;
    while (names && names[count])
        count++;
    return count;
}

static int rank_device(VkPhysicalDeviceType type)
{
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return 3;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return 2;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return 0;
    default:
        return 1;
    }
}

static void choose_physical_device(Kit *kit, uint32_t api_version)
{
    VkPhysicalDevice devices[MAX_PHYSICAL_DEVICES];
    uint32_t count = MAX_PHYSICAL_DEVICES;
    if (vkEnumeratePhysicalDevices(kit->instance, &count, devices) < VK_SUCCESS)
        count = 0;

    int best_rank = -1;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (properties.apiVersion >= api_version &&
            rank_device(properties.deviceType) > best_rank) {
            best_rank = rank_device(properties.deviceType);
            kit->physical_device = devices[i];
            kit->properties = properties;
        }
    }
    if (best_rank < 0)
        kit_unsupported("no device has Vulkan %u.%u. Install your GPU's Vulkan driver.",
                        VK_API_VERSION_MAJOR(api_version), VK_API_VERSION_MINOR(api_version));
    vkGetPhysicalDeviceMemoryProperties(kit->physical_device, &kit->memory);
}

void kit_open_instance(Kit *kit, const KitOptions *options)
{
    *kit = (Kit){0};
    uint32_t count = count_names(options->instance_extensions);
    const char **extensions = kit_alloc(count + 1, sizeof *extensions);
    for (uint32_t i = 0; i < count; i++)
        extensions[i] = options->instance_extensions[i];
    if (!options->no_debug_utils)
        extensions[count++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;

    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = options->name,
        .apiVersion = options->api_version ? options->api_version : VK_API_VERSION_1_0,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = options->instance_next,
        .pApplicationInfo = &application,
        .enabledExtensionCount = count,
        .ppEnabledExtensionNames = extensions,
    };
    VkResult result = vkCreateInstance(&info, NULL, &kit->instance);
    free(extensions);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        kit_unsupported("there is no Vulkan driver. Install your GPU's Vulkan driver.");
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT)
        kit_unsupported("the Vulkan driver lacks an instance extension that is needed");
    kit_check(result, "vkCreateInstance", __FILE__, __LINE__);

    choose_physical_device(kit, application.apiVersion);
    if (!options->no_debug_utils) {
#define INSTANCE_PROC(name) ((PFN_##name)vkGetInstanceProcAddr(kit->instance, #name))
        kit->set_name = INSTANCE_PROC(vkSetDebugUtilsObjectNameEXT);
        kit->begin_label = INSTANCE_PROC(vkCmdBeginDebugUtilsLabelEXT);
        kit->end_label = INSTANCE_PROC(vkCmdEndDebugUtilsLabelEXT);
#undef INSTANCE_PROC
    }
}

static void choose_queues(Kit *kit, const KitOptions *options)
{
    VkQueueFamilyProperties families[KIT_MAX_QUEUES];
    uint32_t count = KIT_MAX_QUEUES;
    vkGetPhysicalDeviceQueueFamilyProperties(kit->physical_device, &count, families);

    const VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    uint32_t main_family = 0;
    while (main_family < count && (families[main_family].queueFlags & wanted) != wanted)
        main_family++;
    if (main_family == count)
        kit_unsupported("%s has no graphics queue", kit->properties.deviceName);
    if (options->twin_queue && (families[main_family].queueCount < 2 || count == KIT_MAX_QUEUES))
        kit_unsupported("%s has only one graphics queue", kit->properties.deviceName);

    kit->queue_count = options->every_queue_family ? count : 1;
    for (uint32_t i = 0; i < kit->queue_count; i++) {
        uint32_t family = (main_family + i) % count;
        kit->queues[i] = (KitQueue){
            .family = family,
            .flags = families[family].queueFlags,
            .timestamp_bits = families[family].timestampValidBits,
        };
    }
}

void kit_open_device(Kit *kit, const KitOptions *options)
{
    uint32_t extension_count = count_names(options->device_extensions);
    for (uint32_t i = 0; i < extension_count; i++)
        if (!kit_has_device_extension(kit, options->device_extensions[i]))
            kit_unsupported("%s lacks %s", kit->properties.deviceName,
                            options->device_extensions[i]);

    choose_queues(kit, options);
    const float priorities[] = {1, 1};
    VkDeviceQueueCreateInfo queues[KIT_MAX_QUEUES];
    for (uint32_t i = 0; i < kit->queue_count; i++)
        queues[i] = (VkDeviceQueueCreateInfo){
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .queueFamilyIndex = kit->queues[i].family,
            .queueCount = i == 0 && options->twin_queue ? 2 : 1,
            .pQueuePriorities = priorities,
        };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = options->device_next,
        .queueCreateInfoCount = kit->queue_count,
        .pQueueCreateInfos = queues,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = options->device_extensions,
        .pEnabledFeatures = options->features,
    };
    VkResult result = vkCreateDevice(kit->physical_device, &info, NULL, &kit->device);
    if (result == VK_ERROR_FEATURE_NOT_PRESENT)
        kit_unsupported("%s lacks a feature that is needed", kit->properties.deviceName);
    kit_check(result, "vkCreateDevice", __FILE__, __LINE__);

    for (uint32_t i = 0; i < kit->queue_count; i++)
        vkGetDeviceQueue(kit->device, kit->queues[i].family, 0, &kit->queues[i].handle);
    kit->queue = kit->queues[0].handle;
    if (options->twin_queue) {
        KitQueue *twin = &kit->queues[kit->queue_count++];
        *twin = kit->queues[0];
        vkGetDeviceQueue(kit->device, twin->family, 1, &twin->handle);
    }
}

void kit_open(Kit *kit, const KitOptions *options)
{
    kit_open_instance(kit, options);
    kit_open_device(kit, options);
}

void kit_close(Kit *kit)
{
    if (kit->device)
        vkDestroyDevice(kit->device, NULL);
    vkDestroyInstance(kit->instance, NULL);
    *kit = (Kit){0};
}

bool kit_has_device_extension(const Kit *kit, const char *name)
{
    uint32_t count = 0;
    KIT_CHECK(vkEnumerateDeviceExtensionProperties(kit->physical_device, NULL, &count, NULL));
    VkExtensionProperties *all = kit_alloc(count, sizeof *all);
    KIT_CHECK(vkEnumerateDeviceExtensionProperties(kit->physical_device, NULL, &count, all));
    bool found = false;
    for (uint32_t i = 0; i < count && !found; i++)
        found = strcmp(all[i].extensionName, name) == 0;
    free(all);
    return found;
}

PFN_vkVoidFunction kit_get_proc(const Kit *kit, const char *name)
{
    PFN_vkVoidFunction function = vkGetDeviceProcAddr(kit->device, name);
    if (!function)
        kit_fail("the device has no %s", name);
    return function;
}

void kit_name(const Kit *kit, VkObjectType type, uint64_t handle, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = type,
        .objectHandle = handle,
        .pObjectName = name,
    };
    if (kit->set_name && name)
        KIT_CHECK(kit->set_name(kit->device, &info));
}
