/* Shaders, layouts, descriptor sets, simple render passes and pipelines.
 *
 * Any thread. */
#pragma once

#include "app/demo/kit/device.h"

#define KIT_MAX_COLORS 4
#define KIT_MAX_BINDINGS 16

typedef struct {
    const uint32_t *words;
    size_t size_bytes;
} KitCode;

/* From a generated header: "sky.frag.h" defines the array sky_frag. */
#define KIT_CODE(array)                                                                            \
    {                                                                                              \
        (array), sizeof(array)                                                                     \
    }

VkShaderModule kit_create_shader(const Kit *kit, KitCode code);

/* One set, whose binding i has types[i]. Bindings are visible to all stages. */
typedef struct {
    VkDescriptorSetLayout layout;
    VkDescriptorPool pool;
    VkDescriptorSet handle;
    VkDescriptorType types[KIT_MAX_BINDINGS];
} KitSet;

KitSet kit_create_set(const Kit *kit, uint32_t count, const VkDescriptorType *types);
void kit_destroy_set(const Kit *kit, KitSet *set);
void kit_set_buffer(const Kit *kit, const KitSet *set, uint32_t binding, VkBuffer buffer);
void kit_set_image(const Kit *kit, const KitSet *set, uint32_t binding, VkImageView view,
                   VkImageLayout layout, VkSampler sampler);

/* The set is optional. Push constants go to VK_SHADER_STAGE_ALL. */
VkPipelineLayout kit_create_layout(const Kit *kit, VkDescriptorSetLayout set, uint32_t push_bytes);

/* One subpass, ordered after all earlier commands and before all later ones. The attachments are
 * the colours, then the depth. */
typedef struct {
    const char *name;
    VkFormat colors[KIT_MAX_COLORS]; /* as many as are set */
    VkFormat depth;
    VkAttachmentLoadOp load;    /* LOAD, from the final layout */
    VkImageLayout final_layout; /* that of an attachment */
    uint32_t view_mask;
} KitPassInfo;

VkRenderPass kit_create_render_pass(const Kit *kit, const KitPassInfo *info);
VkFramebuffer kit_create_framebuffer(const Kit *kit, VkRenderPass pass, VkExtent2D extent,
                                     uint32_t count, const VkImageView *views);

/* Triangle lists, with a dynamic viewport and scissor. */
typedef struct {
    const char *name;
    VkPipelineLayout layout;
    KitCode vertex; /* or mesh */
    KitCode mesh;
    KitCode fragment; /* optional */
    const VkSpecializationInfo *specialization;
    const VkPipelineVertexInputStateCreateInfo *vertex_input; /* none */

    VkRenderPass render_pass; /* none: dynamic rendering */
    uint32_t subpass;
    VkFormat colors[KIT_MAX_COLORS]; /* as many as are set, with a render pass too */
    VkFormat depth;                  /* when set, it is tested and written */
    uint32_t view_mask;              /* for dynamic rendering */

    VkSampleCountFlagBits samples; /* 1 */
    VkCullModeFlags cull;          /* counter-clockwise is the front */
    bool additive;
} KitGraphicsInfo;

VkPipeline kit_create_graphics_pipeline(const Kit *kit, const KitGraphicsInfo *info);

typedef struct {
    const char *name;
    VkPipelineLayout layout;
    KitCode code;
    const VkSpecializationInfo *specialization;
} KitComputeInfo;

VkPipeline kit_create_compute_pipeline(const Kit *kit, const KitComputeInfo *info);
