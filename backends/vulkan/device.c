#include "backends/vulkan/device.h"

#include "backends/vulkan/api.h"
#include "backends/vulkan/buffers.h"
#include "backends/vulkan/execution.h"

#include <errno.h>
#include <stdio.h>

/* A calibration that was interrupted for longer is tried again. */
#define MAX_DEVIATION_NS 100000

DrtMap drt_vk_devices = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* A program that is launched through one of these is what the user is after. */
static bool is_bystander(void)
{
    return drt_is_among(program_invocation_short_name,
                        "drawtime drawtime-window gamescope gamescope-wl gnome-shell mutter "
                        "kwin_wayland kwin_x11 sway hyprland weston cosmic-comp xorg xwayland");
}

/* These run a pass tile by tile, so a timestamp inside one says nothing of a single draw. */
static bool is_tiler(uint32_t vendor_id)
{
    static const uint32_t tilers[] = {
        0x1010, /* Imagination */
        0x106b, /* Apple */
        0x13b5, /* Arm */
        0x14e4, /* Broadcom */
        0x5143, /* Qualcomm */
    };
    for (size_t i = 0; i < DRT_COUNT(tilers); i++) {
        if (tilers[i] == vendor_id)
            return true;
    }
    return false;
}

static bool calibrate(DrtStream *stream, DrtCalibration *calibration)
{
    static const VkCalibratedTimestampInfoEXT domains[] = {
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT},
    };
    const DrtVkDevice *device = (const DrtVkDevice *)stream;
    uint64_t best_ns = UINT64_MAX;
    for (int i = 0; device->features.has_calibration && i < 4 && best_ns > MAX_DEVIATION_NS; i++) {
        uint64_t times[2], deviation_ns;
        if (device->vk.GetCalibratedTimestampsEXT(device->handle, 2, domains, times, &deviation_ns))
            break;
        if (deviation_ns < best_ns)
            *calibration = (DrtCalibration){times[0], (int64_t)times[1]};
        best_ns = DRT_MIN(best_ns, deviation_ns);
    }
    return best_ns != UINT64_MAX;
}

static DrtVkTiming choose_timing(const DrtVkDevice *device, const VkQueueFamilyProperties *family)
{
    if (!family->timestampValidBits || !(device->period_ns > 0))
        return DRT_VK_UNTIMED;
    if (family->queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT))
        return DRT_VK_READ_ANYWHERE;
    return device->features.has_host_reset ? DRT_VK_READ_ON_HOST : DRT_VK_UNTIMED;
}

static bool is_group(const VkDeviceCreateInfo *info)
{
    const VkDeviceGroupDeviceCreateInfo *group =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    return group && group->physicalDeviceCount > 1;
}

static bool read_families(DrtVkDevice *device, const DrtVkInstance *instance,
                          VkPhysicalDevice physical, const VkDeviceCreateInfo *info)
{
    uint32_t count;
    instance->vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, NULL);
    VkQueueFamilyProperties *properties = calloc(count, sizeof *properties);
    device->families = properties ? calloc(count, sizeof *device->families) : NULL;
    if (device->families) {
        instance->vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, properties);
        for (uint32_t i = 0; i < count; i++)
            device->families[i] = (DrtVkFamily){
                properties[i],
                is_group(info) ? DRT_VK_UNTIMED : choose_timing(device, &properties[i])};
    }
    free(properties);
    return device->families;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void note_limits(DrtVkDevice *device, const VkDeviceCreateInfo *info)
{
    char unknown[768] = "";
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        const char *const *name = &info->ppEnabledExtensionNames[i];
        if (!bsearch(name, drt_vk_extensions, drt_vk_extension_count, sizeof *name, compare_names))
            drt_text_append(unknown, sizeof unknown, ", ", *name);
    }
    if (*unknown)
        drt_stream_note(&device->stream,
                        "The program uses extensions that are newer than this build of Drawtime: "
                        "%s. Any GPU commands of theirs are not listed, and their time goes to "
                        "what comes next.",
                        unknown);
    if (is_group(info))
        drt_stream_note(&device->stream, "This device is a group of GPUs. Its commands are counted "
                                         "but not timed.");
    if (device->is_tiled)
        drt_stream_note(&device->stream, "This GPU renders in tiles, so passes are timed but the "
                                         "commands inside them cannot be.");
}

static VkPhysicalDeviceDriverProperties get_driver(const DrtVkInstance *instance,
                                                   VkPhysicalDevice physical,
                                                   const VkPhysicalDeviceProperties *properties)
{
    VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 query = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
    if (instance->has_properties2 && instance->vk.GetPhysicalDeviceProperties2 &&
        properties->apiVersion >= VK_API_VERSION_1_2)
        instance->vk.GetPhysicalDeviceProperties2(physical, &query);
    return driver;
}

static bool start_stream(DrtVkDevice *device, const DrtVkInstance *instance,
                         VkPhysicalDevice physical, const VkDeviceCreateInfo *info)
{
    static const DrtBackend backend = {
        drt_vk_commands,
        DRT_VK_PAST_LAST - DRT_COMMAND_FIRST_OWN,
        drt_vk_execution_poll,
        drt_vk_execution_release,
        calibrate,
    };
    VkPhysicalDeviceProperties properties;
    instance->vk.GetPhysicalDeviceProperties(physical, &properties);
    instance->vk.GetPhysicalDeviceMemoryProperties(physical, &device->memory);
    VkPhysicalDeviceDriverProperties driver = get_driver(instance, physical, &properties);
    device->period_ns = properties.limits.timestampPeriod;
    /* Lavapipe waits for the whole device to answer the host. */
    device->prefers_host =
        device->features.has_host_reset && properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    device->queries_per_mark = driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE ? 2 : 1;
    /* Mesa's driver for Apple's GPUs has Mesa's own vendor id. */
    device->is_tiled = is_tiler(properties.vendorID) || !strcmp(driver.driverName, "Honeykrisp");
    if (!device->set_loader_data || !read_families(device, instance, physical, info) ||
        !drt_vk_init_queues(device, info))
        return false;

    uint32_t version = DRT_MIN(instance->api_version, properties.apiVersion);
    char api_version[32];
    snprintf(api_version, sizeof api_version, "%u.%u", VK_API_VERSION_MAJOR(version),
             VK_API_VERSION_MINOR(version));
    char driver_text[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE] = "";
    drt_text_append(driver_text, sizeof driver_text, " ", driver.driverName);
    drt_text_append(driver_text, sizeof driver_text, " ", driver.driverInfo);
    DrtStreamInfo stream = {
        "Vulkan",
        api_version,
        properties.deviceName,
        driver_text,
        instance->program,
        instance->engine,
        properties.vendorID,
        properties.deviceID,
        drt_vk_has_name(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                        VK_KHR_SWAPCHAIN_EXTENSION_NAME),
    };

    DrtConfig config = instance->config;
    drt_config_read_files(&config);
    drt_vk_read_device_settings(&config, info->pNext);
    drt_config_read_environment(&config);
    return drt_stream_init(&device->stream, &backend, &stream, &config);
}

static DrtVkDevice *new_device(void)
{
    DrtVkDevice *device = malloc(sizeof *device);
    if (device) {
        *device = (DrtVkDevice){
            .unknown_buffer.device = device,
            .slots.lock = PTHREAD_MUTEX_INITIALIZER,
            .pools = DRT_MAP_INIT,
            .render_passes = DRT_MAP_INIT,
            .view_formats = DRT_MAP_INIT,
            .module_hashes = DRT_MAP_INIT,
            .shader_hashes = DRT_MAP_INIT,
            .pipelines = DRT_MAP_INIT,
            .semaphores = DRT_MAP_INIT,
            .shader_sets = DRT_MAP_INIT,
        };
    }
    return device;
}

VkResult drt_vk_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    const DrtVkInstance *instance = drt_vk_get_instance(physical);
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    const VkLayerDeviceCreateInfo *link =
        drt_vk_find_loader_info(info->pNext, type, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *callback =
        drt_vk_find_loader_info(info->pNext, type, VK_LOADER_DATA_CALLBACK);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    DrtVkDevice *device = new_device();
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    PFN_vkGetDeviceProcAddr next = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    VkResult result = drt_vk_create_device(instance, physical, info, allocator, handle,
                                           is_bystander() ? NULL : &device->features);
    if (result == VK_SUCCESS) {
        device->handle = *handle;
        device->set_loader_data = callback ? callback->u.pfnSetDeviceLoaderData : NULL;
        drt_vk_load_device_table(instance, *handle, next, &device->vk);
        if (!drt_map_set(&drt_vk_devices, drt_vk_dispatch_key(*handle), (uintptr_t)device)) {
            device->vk.DestroyDevice(*handle, allocator);
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    if (result != VK_SUCCESS) {
        free(device);
        return result;
    }

    if (is_bystander())
        return VK_SUCCESS;
    device->is_profiled = start_stream(device, instance, physical, info);
    if (device->is_profiled)
        note_limits(device, info);
    else
        fputs("drawtime: Cannot profile this device: the process has run out of memory, threads "
              "or file descriptors. The program goes on without the profiler.\n",
              stderr);
    return VK_SUCCESS;
}

void drt_vk_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    DrtVkDevice *device = drt_map_remove_pointer(&drt_vk_devices, drt_vk_dispatch_key(handle));
    if (device->is_profiled)
        drt_stream_finish(&device->stream);
    drt_map_finish(&device->pools, drt_vk_free_pool);
    drt_vk_finish_queues(device);
    drt_vk_finish_slots(device);
    drt_map_finish(&device->render_passes, free);
    drt_map_finish(&device->view_formats, NULL);
    drt_map_finish(&device->module_hashes, NULL);
    drt_map_finish(&device->shader_hashes, NULL);
    drt_map_finish(&device->pipelines, free);
    drt_map_finish(&device->semaphores, free);
    drt_map_finish(&device->shader_sets, NULL);
    device->vk.DestroyDevice(handle, allocator);
    free(device->families);
    free(device);
}
