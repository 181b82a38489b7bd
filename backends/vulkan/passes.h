/* Render passes and dynamic rendering: where they begin and end, and how many views each subpass
 * has.
 *
 * Any thread. */
#pragma once

#include "backends/vulkan/targets.h"

/* Of the subpass that a secondary continues; 0 if that is not known. */
uint32_t drt_vk_count_inherited_views(DrtVkDevice *device,
                                      const VkCommandBufferInheritanceInfo *info);
