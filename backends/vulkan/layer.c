#include "backends/vulkan/layer.h"

#include "backends/vulkan/api.h"
#include "backends/vulkan/chain.h"
#include "backends/vulkan/device.h"
#include "engine/wire/each.h"

#include <stdio.h>

static DrtMap instances = {.lock = PTHREAD_MUTEX_INITIALIZER};

DrtVkInstance *drt_vk_get_instance(const void *handle)
{
    return drt_map_get_pointer(&instances, drt_vk_dispatch_key(handle));
}

void *drt_vk_find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *info = drt_vk_chain_find(chain, type);
    while (info && info->function != function)
        info = drt_vk_chain_find(info->pNext, type);
    return (void *)info;
}

bool drt_vk_has_name(const char *const *names, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!strcmp(names[i], name))
            return true;
    }
    return false;
}

static int compare_proc(const void *name, const void *proc)
{
    return strcmp(name, ((const DrtVkProc *)proc)->name);
}

static const DrtVkProc *find_hook(const char *name)
{
    const DrtVkProc *proc =
        bsearch(name, drt_vk_procs, drt_vk_proc_count, sizeof *drt_vk_procs, compare_proc);
    return proc && proc->hook ? proc : NULL;
}

/* An instance extension with device commands, which the loader may look up on either. */
static bool is_debug_utils(const DrtVkProc *proc)
{
    return strstr(proc->name, "DebugUtils");
}

/* A later name wins, so an extension's is used where it is enabled: a driver may hand out the core
 * one whatever version the program asked for. */
static void store(void *table, const DrtVkProc *proc, PFN_vkVoidFunction next)
{
    if (next)
        memcpy((char *)table + proc->offset, &next, sizeof next);
}

void drt_vk_load_device_table(const DrtVkInstance *instance, VkDevice device,
                              PFN_vkGetDeviceProcAddr next, DrtVkDeviceTable *table)
{
    DRT_FOR_EACH (const DrtVkProc, proc, drt_vk_procs, drt_vk_proc_count) {
        if (is_debug_utils(proc))
            store(table, proc, instance->vk.GetInstanceProcAddr(instance->handle, proc->name));
        else if (proc->is_device_level)
            store(table, proc, next(device, proc->name));
    }
    table->GetDeviceProcAddr = next;
}

void drt_vk_load_instance_table(DrtVkInstance *instance, PFN_vkGetInstanceProcAddr next)
{
    DRT_FOR_EACH (const DrtVkProc, proc, drt_vk_procs, drt_vk_proc_count) {
        if (!proc->is_device_level)
            store(&instance->vk, proc, next(instance->handle, proc->name));
    }
    instance->vk.GetInstanceProcAddr = next;
}

PFN_vkVoidFunction drt_vk_GetInstanceProcAddr(VkInstance handle, const char *name)
{
    const DrtVkProc *proc = find_hook(name);
    if (proc && (!strcmp(name, "vkCreateInstance") || !strcmp(name, "vkGetInstanceProcAddr") ||
                 !strcmp(name, "vkCreateDevice") || !strcmp(name, "vkGetDeviceProcAddr")))
        return proc->hook;
    const DrtVkInstance *instance = handle ? drt_vk_get_instance(handle) : NULL;
    PFN_vkVoidFunction next = instance ? instance->vk.GetInstanceProcAddr(handle, name) : NULL;
    return next && proc && (!proc->is_device_level || is_debug_utils(proc)) ? proc->hook : next;
}

PFN_vkVoidFunction drt_vk_GetDeviceProcAddr(VkDevice handle, const char *name)
{
    const DrtVkDevice *device = handle ? drt_vk_get_device(handle) : NULL;
    if (!device)
        return NULL;
    if (!strcmp(name, "vkGetDrawtimeApi"))
        return device->is_profiled ? (PFN_vkVoidFunction)drt_vk_get_api : NULL;
    const DrtVkProc *proc = find_hook(name);
    PFN_vkVoidFunction next = device->vk.GetDeviceProcAddr(handle, name);
    if (!next || !proc || !proc->is_device_level)
        return next;
    return device->is_profiled || !strcmp(name, "vkDestroyDevice") ||
                   !strcmp(name, "vkGetDeviceProcAddr")
               ? proc->hook
               : next;
}

static void describe_program(DrtVkInstance *instance, const VkApplicationInfo *info)
{
    instance->api_version = info && info->apiVersion ? info->apiVersion : VK_API_VERSION_1_0;
    snprintf(instance->program, sizeof instance->program, "%s",
             info && info->pApplicationName ? info->pApplicationName : "");
    snprintf(instance->engine, sizeof instance->engine, "%s",
             info && info->pEngineName ? info->pEngineName : "");
}

/* Tries with the extension that Vulkan 1.0 needs for the agent's own, then as the program asked. */
static VkResult create_instance(DrtVkInstance *instance, const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *handle,
                                VkLayerInstanceCreateInfo *loader)
{
    const VkLayerInstanceLink *link = loader->u.pLayerInfo;
    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)link->pfnNextGetInstanceProcAddr(NULL, "vkCreateInstance");
    const char *wanted = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
    uint32_t count = info->enabledExtensionCount;
    instance->has_properties2 = drt_vk_has_name(info->ppEnabledExtensionNames, count, wanted);

    DrtVkScratch scratch = {0};
    const char **names = drt_vk_scratch_copy(&scratch, info->ppEnabledExtensionNames,
                                             count * sizeof *names, (count + 1) * sizeof *names);
    VkResult result = VK_ERROR_EXTENSION_NOT_PRESENT;
    if (names && !instance->has_properties2) {
        VkInstanceCreateInfo extended = *info;
        names[extended.enabledExtensionCount++] = wanted;
        extended.ppEnabledExtensionNames = names;
        loader->u.pLayerInfo = link->pNext;
        result = create(&extended, allocator, handle);
        instance->has_properties2 = result == VK_SUCCESS;
    }
    drt_vk_scratch_finish(&scratch);
    if (result != VK_SUCCESS) {
        loader->u.pLayerInfo = link->pNext;
        result = create(info, allocator, handle);
    }
    if (result == VK_SUCCESS) {
        instance->handle = *handle;
        drt_vk_load_instance_table(instance, link->pfnNextGetInstanceProcAddr);
    }
    return result;
}

VkResult drt_vk_CreateInstance(const VkInstanceCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    VkLayerInstanceCreateInfo *loader = drt_vk_find_loader_info(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    if (!loader)
        return VK_ERROR_INITIALIZATION_FAILED;
    DrtVkInstance *instance = calloc(1, sizeof *instance);
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    describe_program(instance, info->pApplicationInfo);
    drt_config_init(&instance->config);
    drt_vk_read_layer_settings(&instance->config, info->pNext);

    VkResult result = create_instance(instance, info, allocator, handle, loader);
    if (result == VK_SUCCESS &&
        !drt_map_set(&instances, drt_vk_dispatch_key(*handle), (uintptr_t)instance)) {
        instance->vk.DestroyInstance(*handle, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (result != VK_SUCCESS)
        free(instance);
    return result;
}

void drt_vk_DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    DrtVkInstance *instance = drt_map_remove_pointer(&instances, drt_vk_dispatch_key(handle));
    instance->vk.DestroyInstance(handle, allocator);
    free(instance);
}

/* The manifest offers VK_EXT_frame_boundary, so its feature is there whatever the driver says.
 * But programs make their device with this same chain, and a driver may refuse that unless the
 * agent can take the feature out again. */
void drt_vk_GetPhysicalDeviceFeatures2(VkPhysicalDevice physical,
                                       VkPhysicalDeviceFeatures2 *features)
{
    drt_vk_get_instance(physical)->vk.GetPhysicalDeviceFeatures2(physical, features);
    const VkStructureType type = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT;
    VkPhysicalDeviceFrameBoundaryFeaturesEXT *boundary = (void *)drt_vk_chain_find(features, type);
    if (drt_vk_chain_can_edit(features, type))
        boundary->frameBoundary = VK_TRUE;
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = drt_vk_GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = drt_vk_GetDeviceProcAddr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
