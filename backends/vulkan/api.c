#include "backends/vulkan/api.h"

#include "backends/vulkan/buffers.h"
#include "backends/vulkan/chain.h"
#include "engine/agent/api.h"
#include "engine/agent/worker.h"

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
    return drt_api_set_setting(get_stream(device), name, text);
}

static DrawtimeFrame *get_frame(VkDevice device)
{
    return drt_api_get_frame(get_stream(device));
}

static void flush(VkDevice device)
{
    drt_worker_flush(get_stream(device));
}

static void mark_frame(VkDevice device)
{
    drt_api_mark_frame(get_stream(device));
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
    return drt_api_list_counters(get_stream(device), capacity, counters);
}

static VkBool32 enable_counters(VkDevice device, const char *request)
{
    return drt_api_enable_counters(get_stream(device), request);
}

static uint32_t get_pass_count(VkDevice device)
{
    return drt_api_get_pass_count(get_stream(device));
}

const DrawtimeApi *drt_vk_get_api(VkDevice device, uint32_t version)
{
    static const DrawtimeApi api = {
        DRAWTIME_API_VERSION, set_setting,    get_frame,  drt_api_free_frame, flush,
        mark_frame,           begin_sample,   end_sample, set_log_callback,   list_counters,
        enable_counters,      get_pass_count,
    };
    return drt_api_open(get_stream(device), version) ? &api : NULL;
}
