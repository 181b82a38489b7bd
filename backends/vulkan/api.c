#include "backends/vulkan/api.h"

#include "backends/vulkan/buffers.h"
#include "backends/vulkan/chain.h"
#include "engine/agent/pump.h"
#include "engine/agent/worker.h"
#include "engine/counters/naming.h"

#include <inttypes.h>
#include <stdio.h>

#define PEER_LAYER_NAME "VK_LAYER_PROFILER_unified"

static const char *get_value(const VkLayerSettingEXT *setting, char *number, size_t size_bytes)
{
    const void *value = setting->pValues;
    switch (setting->valueCount == 1 ? (int)setting->type : -1) {
    case VK_LAYER_SETTING_TYPE_STRING_EXT:
        return *(const char *const *)value ? *(const char *const *)value : "";
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT:
        return *(const VkBool32 *)value ? "true" : "false";
    case VK_LAYER_SETTING_TYPE_INT32_EXT:
    case VK_LAYER_SETTING_TYPE_UINT32_EXT:
        snprintf(number, size_bytes, "%" PRId32, *(const int32_t *)value);
        return number;
    case VK_LAYER_SETTING_TYPE_INT64_EXT:
    case VK_LAYER_SETTING_TYPE_UINT64_EXT:
        snprintf(number, size_bytes, "%" PRId64, *(const int64_t *)value);
        return number;
    default:
        return "not one word or whole number";
    }
}

static void read_settings_of(DrtConfig *config, const void *chain, const char *layer)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT;
    for (const VkLayerSettingsCreateInfoEXT *info = drt_vk_chain_find(chain, type); info;
         info = drt_vk_chain_find(info->pNext, type)) {
        for (uint32_t i = 0; i < info->settingCount; i++) {
            const VkLayerSettingEXT *setting = &info->pSettings[i];
            char number[24];
            if (setting->pLayerName && !strcmp(setting->pLayerName, layer))
                drt_config_set(config, setting->pSettingName,
                               get_value(setting, number, sizeof number),
                               "VkLayerSettingsCreateInfoEXT", !strcmp(layer, DRAWTIME_LAYER_NAME));
        }
    }
}

void drt_vk_read_layer_settings(DrtConfig *config, const void *chain)
{
    read_settings_of(config, chain, PEER_LAYER_NAME);
    read_settings_of(config, chain, DRAWTIME_LAYER_NAME);
}

void drt_vk_read_device_settings(DrtConfig *config, const void *chain)
{
    const DrawtimeDeviceCreateInfo *info =
        drt_vk_chain_find(chain, DRAWTIME_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    for (uint32_t i = 0; info && i < info->settingCount; i++) {
        const DrawtimeSetting *setting = &info->pSettings[i];
        drt_config_set(config, setting->name ? setting->name : "",
                       setting->value ? setting->value : "", "DrawtimeDeviceCreateInfo", true);
    }
}

static DrtStream *get_stream(VkDevice device)
{
    return &drt_vk_get_device(device)->stream;
}

static VkBool32 set_setting(VkDevice device, const char *name, const char *text)
{
    DrtStream *stream = get_stream(device);
    DrtSettingId id = name && text ? drt_config_find(name) : DRT_SETTING_COUNT;
    uint32_t value;
    if (id == DRT_SETTING_COUNT || !drt_setting_parse(id, text, &value)) {
        drt_stream_note(stream,
                        "Ignoring \"%.100s\" for \"%.100s\" in set_setting(): there is no such "
                        "setting or value.",
                        text ? text : "", name ? name : "");
        return VK_FALSE;
    }
    if (drt_stream_is_pinned(stream, 1u << id))
        return VK_FALSE;
    stream->settings[id] = stream->own_settings[id] = value;
    return VK_TRUE;
}

static DrawtimeFrame *get_frame(VkDevice device)
{
    return drt_reader_copy_frame(&get_stream(device)->pump->reader);
}

static void free_frame(DrawtimeFrame *frame)
{
    free(frame);
}

static void flush(VkDevice device)
{
    drt_worker_flush(get_stream(device));
}

static void mark_frame(VkDevice device)
{
    drt_stream_offer_delimiter(get_stream(device), DRT_DELIMITER_BOUNDARY);
    drt_stream_add_boundary(get_stream(device), DRT_DELIMITER_BOUNDARY);
}

static void begin_sample(VkCommandBuffer commands, const char *name)
{
    DrtVkRecording *recording = drt_vk_get_buffer(commands)->recording;
    if (recording)
        drt_recording_begin_label(&recording->base, name, true);
}

static void end_sample(VkCommandBuffer commands)
{
    DrtVkRecording *recording = drt_vk_get_buffer(commands)->recording;
    if (recording)
        drt_recording_end_label(&recording->base, true);
}

static void set_log_callback(VkDevice device, DrawtimeLogCallback callback, void *user_data)
{
    drt_worker_set_log(get_stream(device), callback, user_data);
}

static uint32_t list_counters(VkDevice device, uint32_t capacity, DrawtimeCounter *counters)
{
    const DrtCatalogue *catalogue = drt_counting_get_catalogue(get_stream(device)->counting);
    uint32_t count = 0;
    for (uint32_t i = 0; i < drt_catalogue_get_count(catalogue); i++) {
        const DrtCounter *counter = drt_catalogue_get(catalogue, i);
        if (!counter->unavailable && count++ < capacity)
            counters[count - 1] =
                (DrawtimeCounter){counter->id, counter->name, counter->group, counter->description,
                                  drt_unit_name(counter->traits.unit)};
    }
    return count;
}

static VkBool32 enable_counters(VkDevice device, const char *request)
{
    DrtStream *stream = get_stream(device);
    if (drt_stream_is_pinned(stream, DRT_PINNED_COUNTERS))
        return VK_FALSE;
    if (drt_counting_choose(stream->counting, request ? request : "", true))
        return VK_TRUE;
    drt_stream_note(stream,
                    "Ignoring \"%.200s\" in enable_counters(): the device lacks one of them. "
                    "See list_counters().",
                    request ? request : "");
    return VK_FALSE;
}

static uint32_t get_pass_count(VkDevice device)
{
    const DrtPlan *plan = get_stream(device)->counting->plan;
    return plan ? plan->passes.count : 0;
}

const DrawtimeApi *drt_vk_get_api(VkDevice device, uint32_t version)
{
    static const DrawtimeApi api = {
        DRAWTIME_API_VERSION, set_setting,    get_frame,  free_frame,       flush,
        mark_frame,           begin_sample,   end_sample, set_log_callback, list_counters,
        enable_counters,      get_pass_count,
    };
    if (version > DRAWTIME_API_VERSION)
        return NULL;
    get_stream(device)->has_reader = true;
    return &api;
}
