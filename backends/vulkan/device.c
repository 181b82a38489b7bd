#include "backends/vulkan/device.h"

#include "backends/vulkan/api.h"
#include "backends/vulkan/buffers.h"
#include "backends/vulkan/compiling.h"
#include "backends/vulkan/executables.h"
#include "backends/vulkan/execution.h"
#include "engine/agent/text.h"
#include "engine/wire/loaded.h"

/* A calibration that was interrupted for longer is tried again. */
#define MAX_DEVIATION_NS 100000

DrtMap drt_vk_devices = {.lock = PTHREAD_MUTEX_INITIALIZER};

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
            *calibration = (DrtCalibration){times[0], (int64_t)times[1], (int64_t)deviation_ns};
        best_ns = DRT_MIN(best_ns, deviation_ns);
    }
    return best_ns != UINT64_MAX;
}

DrtVkTiming drt_vk_get_timing(const DrtVkDevice *device, uint32_t family)
{
    const VkQueueFamilyProperties *properties = &device->physical.families.at[family];
    if (device->is_group || !properties->timestampValidBits ||
        !(device->physical.properties.limits.timestampPeriod > 0))
        return DRT_VK_UNTIMED;
    if (properties->queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT))
        return DRT_VK_READ_ANYWHERE;
    return device->features.has_host_reset ? DRT_VK_READ_ON_HOST : DRT_VK_UNTIMED;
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
    if (drt_vk_has_name(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                        VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME))
        drt_stream_note(&device->stream, "The program uses VK_KHR_performance_query itself, so the "
                                         "driver's hardware counters are left to it.");
    drt_vk_choose_capture(device);
    if (device->is_group)
        drt_stream_note(&device->stream, "This device is a group of GPUs. Its commands are counted "
                                         "but not timed.");
    if (device->is_tiled)
        drt_stream_note(&device->stream, "This GPU renders in tiles, so passes are timed but the "
                                         "commands inside them cannot be.");
}

static bool start_stream(DrtVkDevice *device, const VkDeviceCreateInfo *info,
                         const DrtConfig *config)
{
    static const DrtBackend backend = {
        drt_vk_commands,
        DRT_VK_PAST_LAST - DRT_COMMAND_FIRST_OWN,
        drt_vk_execution_poll,
        drt_vk_execution_release,
        calibrate,
        drt_vk_read_counters,
        drt_vk_sample_heaps,
        drt_vk_overlay_show,
        drt_vk_presenting_end,
        .annotate = drt_vk_describe_fetched,
    };
    const DrtVkPhysical *physical = &device->physical;
    const VkDeviceGroupDeviceCreateInfo *group =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    physical->instance->vk.GetPhysicalDeviceMemoryProperties(physical->handle, &device->memory);
    device->is_group = group && group->physicalDeviceCount > 1;
    device->is_validated = drt_library_is_loaded("libVkLayer_khronos_validation.so");
    device->is_tiled = drt_vk_physical_is_tiler(physical);
    device->queries_per_mark = physical->driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE ? 2 : 1;
    /* Lavapipe waits for the whole device to answer the host. */
    device->prefers_host = device->features.has_host_reset &&
                           physical->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (!device->set_loader_data || !drt_vk_init_slots(device) ||
        !drt_vk_init_queues(device, info) ||
        !drt_vk_offer_init(&device->offer, physical, &device->features, info))
        return false;
    drt_vk_presenting_start(device, info);
    drt_vk_init_fetching(device, config);
    device->offer.counting.prepare_pass = drt_vk_prepare_counter_pass;

    DrtStreamInfo stream = drt_vk_physical_describe(physical);
    stream.counting = &device->offer.counting;
    stream.may_present = drt_vk_has_name(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                         VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    return drt_stream_init(&device->stream, &backend, &stream, config);
}

static DrtConfig read_config(const DrtVkInstance *instance, const VkDeviceCreateInfo *info)
{
    DrtConfig config = instance->config;
    drt_config_read_files(&config);
    drt_vk_read_device_settings(&config, info->pNext);
    drt_config_read_environment(&config);
    return config;
}

static DrtVkDevice *new_device(void)
{
    DrtVkDevice *device = malloc(sizeof *device);
    if (device) {
        *device = (DrtVkDevice){
            .unknown_buffer.device = device,
            .slots.lock = PTHREAD_MUTEX_INITIALIZER,
            .presenting = DRT_VK_PRESENTING_INIT,
            .profiling.lock = PTHREAD_MUTEX_INITIALIZER,
            .signal_lock = PTHREAD_MUTEX_INITIALIZER,
            .pools = DRT_MAP_INIT,
            .render_passes = DRT_MAP_INIT,
            .framebuffers = DRT_MAP_INIT,
            .module_hashes = DRT_MAP_INIT,
            .shader_hashes = DRT_MAP_INIT,
            .shader_lines = DRT_MAP_INIT,
            .deferred_calls = DRT_MAP_INIT,
            .indirect_buffers = DRT_MAP_INIT,
            .shelf.rows = DRT_MAP_INIT,
            .pipelines = DRT_MAP_INIT,
            .semaphores = DRT_MAP_INIT,
            .query_types = DRT_MAP_INIT,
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
    bool is_wanted =
        drt_vk_physical_init(&device->physical, instance, physical) && !drt_is_bystander();
    DrtConfig config = instance->config;
    if (is_wanted) {
        config = read_config(instance, info);
        device->features = drt_vk_list_features(&device->physical);
        device->features.has_performance &= config.values[DRT_SETTING_PERFORMANCE_QUERY];
        device->features.has_executables &=
            config.values[DRT_SETTING_SHADERS] >= DRT_SHADERS_STATISTICS;
    }
    VkResult result =
        drt_vk_create_device(&device->physical, info, allocator, handle, &device->features);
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
        drt_vk_physical_finish(&device->physical);
        free(device);
        return result;
    }

    if (!is_wanted)
        return VK_SUCCESS;
    drt_vk_init_resources(device);
    device->is_profiled = start_stream(device, info, &config);
    if (device->is_profiled) {
        drt_vk_list_heaps(device);
        note_limits(device, info);
    } else {
        drt_stream_report_failure("device");
    }
    return VK_SUCCESS;
}

void drt_vk_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    DrtVkDevice *device = drt_map_remove_pointer(&drt_vk_devices, drt_vk_dispatch_key(handle));
    if (device->is_profiled) {
        /* The agent's own signal comes after the last thing that the program can wait for. */
        drt_vk_wait_idle(device, NULL);
        drt_inventory_close(&device->resources.inventory);
        drt_stream_finish(&device->stream);
    }
    drt_vk_stop_keeping_profiling_lock(device);
    drt_map_finish(&device->pools, drt_vk_free_pool);
    drt_vk_presenting_finish(device);
    drt_vk_finish_queues(device);
    drt_vk_finish_slots(device);
    drt_vk_finish_placeholders(device);
    drt_map_finish(&device->render_passes, free);
    drt_map_finish(&device->framebuffers, free);
    drt_vk_finish_resources(device);
    drt_map_finish(&device->module_hashes, NULL);
    drt_map_finish(&device->shader_hashes, NULL);
    drt_map_finish(&device->shader_lines, free);
    drt_map_finish(&device->deferred_calls, drt_vk_free_deferred_call);
    drt_map_finish(&device->shelf.rows, NULL);
    drt_map_finish(&device->indirect_buffers, NULL);
    drt_map_finish(&device->pipelines, drt_vk_free_pipeline);
    drt_map_finish(&device->semaphores, free);
    drt_map_finish(&device->query_types, NULL);
    drt_map_finish(&device->shader_sets, NULL);
    device->vk.DestroyDevice(handle, allocator);
    drt_vk_offer_finish(&device->offer);
    drt_vk_physical_finish(&device->physical);
    free(device);
}
