/* What passes draw to: render pass objects, framebuffers, and the attachments of either sort of
 * pass.
 *
 * Attachments are one detail of the recording. Its text is their formats, by which a pass without
 * a label is known in every run, so that must never change. The rest goes out as rows, once for
 * each different set.
 *
 * Any thread; describing is for the one that records the buffer. */
#pragma once

#include "backends/vulkan/buffers.h"

typedef struct DrtVkRenderPass DrtVkRenderPass;

/* A format is VK_FORMAT_UNDEFINED where the attachment is unused. */
typedef struct {
    VkFormat colors[8];
    uint32_t color_count;
    VkFormat depth;
    uint32_t view_mask;
} DrtVkSubpass;

/* Both give NULL for what is not known. */
const DrtVkRenderPass *drt_vk_find_render_pass(DrtVkDevice *device, VkRenderPass handle);
const DrtVkSubpass *drt_vk_find_subpass(const DrtVkRenderPass *pass, uint32_t subpass);

/* For DrtPassInfo.attachments. */
uint32_t drt_vk_describe_framebuffer(DrtVkRecording *recording, const DrtVkRenderPass *pass,
                                     const VkRenderPassBeginInfo *info);
uint32_t drt_vk_describe_rendering(DrtVkRecording *recording, const VkRenderingInfo *info);
