/* What a program can tell the agent and ask of it: settings in its create-infos, and the function
 * table of drawtime.h.
 *
 * Any thread. */
#pragma once

#include "backends/vulkan/supplement.h"
#include "engine/agent/config.h"
#include "engine/agent/include/drawtime.h"

/* From the chain of an instance's create-info, and of a device's. */
void drt_vk_read_layer_settings(DrtConfig *config, const void *chain);
void drt_vk_read_device_settings(DrtConfig *config, const void *chain);

const DrawtimeApi *VKAPI_CALL drt_vk_get_api(VkDevice device, uint32_t version);
