/* The render pass and the pipeline that blend the overlay's picture into images of one format and
 * colour space. The shader reads the picture from a buffer.
 *
 * Made and given sets by one thread; after that, any may draw. */
#pragma once

#include "backends/vulkan/mapped.h"

#define DRT_VK_MAX_OVERLAY_SETS 16

/* What the values that a shader writes mean. */
typedef enum {
    DRT_VK_ENCODING_PLAIN, /* sRGB's curve, or near enough */
    DRT_VK_ENCODING_LINEAR,
    DRT_VK_ENCODING_PQ,
} DrtVkEncoding;

typedef struct {
    VkOffset2D origin;
    uint32_t width;
    uint32_t encoding;
    float white;
} DrtVkOverlayConstants;

typedef struct {
    VkRenderPass pass; /* its image stays in the layout for colour attachments */
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool sets;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    DrtVkOverlayConstants constants;
} DrtVkOverlayPass;

/* It compiles shaders, so it is not for a thread of the program. Finish it either way. */
bool drt_vk_overlay_pass_init(DrtVkOverlayPass *self, DrtVkDevice *device,
                              VkSurfaceFormatKHR format);
void drt_vk_overlay_pass_finish(DrtVkOverlayPass *self, DrtVkDevice *device);

/* Makes *set if it is null, and points it at the buffer. */
bool drt_vk_overlay_pass_bind(const DrtVkOverlayPass *self, DrtVkDevice *device,
                              VkDescriptorSet *set, VkBuffer buffer);

/* The picture's top left corner is that of the area. */
void drt_vk_overlay_pass_draw(const DrtVkOverlayPass *self, const DrtVkDevice *device,
                              VkCommandBuffer commands, VkFramebuffer framebuffer, VkRect2D area,
                              VkDescriptorSet set, uint32_t picture_width);
