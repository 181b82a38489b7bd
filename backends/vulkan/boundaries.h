/* VK_EXT_frame_boundary, which the agent offers itself. Any thread. */
#pragma once

#include "backends/vulkan/chain.h"
#include "backends/vulkan/device.h"

/* Tells the stream of a VkFrameBoundaryEXT in the chain. Returns whether it ends the frame. */
bool drt_vk_offer_boundary(DrtVkDevice *device, const void *chain);
/* The extension is the agent's, so nothing below is to see it. Returns an array of structures like
 * `infos`, which is itself unless one of them has a boundary. */
const void *drt_vk_remove_boundaries(DrtVkScratch *scratch, const void *infos, uint32_t count,
                                     size_t info_bytes);
