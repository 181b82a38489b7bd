/* The layer's place in the loader's chain, and device creation. */
#include "tests/backends/vulkan/faults/layer.h"

#include "tests/backends/vulkan/faults/performance.h"
#include "tests/workloads/extensions.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

FaultDriver driver;

static PFN_vkGetInstanceProcAddr next_instance_proc;
static PFN_vkGetDeviceProcAddr next_device_proc;
static VkInstance the_instance;

double fault_number(const char *variable, double otherwise)
{
    const char *text = getenv(variable);
    return text ? strtod(text, NULL) : otherwise;
}

/* The loader's structures for instances and for devices begin alike. */
static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *info = chain;
    while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
        info = info->pNext;
    return (void *)info;
}

#define LOAD(name) driver.name = (PFN_vk##name)next(handle, "vk" #name);
#define LOAD_PROMOTED(name)                                                                        \
    driver.name = (PFN_vk##name)(next(handle, "vk" #name "KHR") ?: next(handle, "vk" #name));

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result =
        ((PFN_vkCreateInstance)next(NULL, "vkCreateInstance"))(info, allocator, instance);
    if (result != VK_SUCCESS)
        return result;

    VkInstance handle = the_instance = *instance;
    next_instance_proc = next;
    FAULT_INSTANCE_COMMANDS(LOAD)
    FAULT_PROMOTED_INSTANCE_COMMANDS(LOAD_PROMOTED)
    return VK_SUCCESS;
}

static VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    /* As any layer does, it moves the chain on even if it then fails. */
    VkLayerDeviceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    PFN_vkGetDeviceProcAddr next = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    if (info->enabledExtensionCount > fault_number("DRT_FAULT_MAX_EXTENSIONS", UINT32_MAX))
        return VK_ERROR_INITIALIZATION_FAILED;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (fault_is_hidden(info->ppEnabledExtensionNames[i]))
            return VK_ERROR_EXTENSION_NOT_PRESENT;
    }

    VkDeviceCreateInfo real = *info;
    const VkDeviceQueueCreateInfo only_queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                .queueCount = 1, .pQueuePriorities = &(float){1}};
    if (fault_adds_queues(gpu)) {
        real.queueCreateInfoCount = 1;
        real.pQueueCreateInfos = &only_queue;
    }
    fault_display_set_features(info->pNext, true);
    VkResult result = ((PFN_vkCreateDevice)next_instance_proc(the_instance, "vkCreateDevice"))(
        gpu, &real, allocator, device);
    fault_display_set_features(info->pNext, true);
    if (result != VK_SUCCESS)
        return result;

    VkDevice handle = *device;
    next_device_proc = next;
    FAULT_DEVICE_COMMANDS(LOAD)
    FAULT_PROMOTED_DEVICE_COMMANDS(LOAD_PROMOTED)
    fault_queues_start(handle, fault_adds_queues(gpu));
    fault_clock_start(gpu);
    return VK_SUCCESS;
}

/* Mesa crashes on a label that ends in another command buffer, and on a name for a queue that is
 * not its own. No driver needs labels or names, so they stop here. */
static void ignore_begin_label(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label)
{
}

static void ignore_end_label(VkCommandBuffer commands)
{
}

static VkResult ignore_name(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info)
{
    return VK_SUCCESS;
}

/* Only commands that the driver has are replaced. */
static PFN_vkVoidFunction replace(const char *name, PFN_vkVoidFunction drivers)
{
#define HOOK(name)                                                                                 \
    {"vk" #name, (PFN_vkVoidFunction)fault_##name},                                                \
        {"vk" #name "KHR", (PFN_vkVoidFunction)fault_##name},
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } hooks[] = {
        {"vkCmdBeginDebugUtilsLabelEXT", (PFN_vkVoidFunction)ignore_begin_label},
        {"vkCmdEndDebugUtilsLabelEXT", (PFN_vkVoidFunction)ignore_end_label},
        {"vkSetDebugUtilsObjectNameEXT", (PFN_vkVoidFunction)ignore_name},
        {"vkGetCalibratedTimestampsKHR", (PFN_vkVoidFunction)fault_GetCalibratedTimestampsEXT},
        FAULT_COMMANDS(HOOK)};

    for (size_t i = 0; drivers && i < sizeof hooks / sizeof *hooks; i++) {
        if (strcmp(name, hooks[i].name) == 0)
            return hooks[i].function;
    }
    return drivers;
}

static PFN_vkVoidFunction get_device_proc(VkDevice device, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_proc;
    if (strcmp(name, FAULT_LOSE_DEVICE_COMMAND) == 0)
        return (PFN_vkVoidFunction)fault_lose_device;
    if (strcmp(name, "vkWaitForPresentKHR") == 0 && fault_has_display())
        return (PFN_vkVoidFunction)fault_wait_for_present;
    return replace(name, next_device_proc(device, name));
}

static PFN_vkVoidFunction get_instance_proc(VkInstance instance, const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_proc;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;
    return instance ? replace(name, next_instance_proc(instance, name)) : NULL;
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_proc;
    fault_add_performance(pVersionStruct);
    return VK_SUCCESS;
}
