#include "backends/vulkan/overlay-pass.h"

#include "backends/vulkan/device.h"

#include "backends/vulkan/overlay.frag.h"
#include "backends/vulkan/overlay.vert.h"

/* The white of paper in HDR, by ITU-R BT.2408. */
#define WHITE_NITS 203.0f

static DrtVkOverlayConstants choose_encoding(VkSurfaceFormatKHR format)
{
    static const struct {
        VkColorSpaceKHR space;
        DrtVkEncoding encoding;
        float white;
    } spaces[] = {
        {VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT, DRT_VK_ENCODING_LINEAR, WHITE_NITS / 80},
        {VK_COLOR_SPACE_BT709_LINEAR_EXT, DRT_VK_ENCODING_LINEAR, 1},
        {VK_COLOR_SPACE_BT2020_LINEAR_EXT, DRT_VK_ENCODING_LINEAR, 1},
        {VK_COLOR_SPACE_DISPLAY_P3_LINEAR_EXT, DRT_VK_ENCODING_LINEAR, 1},
        {VK_COLOR_SPACE_ADOBERGB_LINEAR_EXT, DRT_VK_ENCODING_LINEAR, 1},
        {VK_COLOR_SPACE_HDR10_ST2084_EXT, DRT_VK_ENCODING_PQ, WHITE_NITS / 10000},
        {VK_COLOR_SPACE_HDR10_HLG_EXT, DRT_VK_ENCODING_PLAIN, 0.75f},
    };
    for (size_t i = 0; i < DRT_COUNT(spaces); i++) {
        if (spaces[i].space == format.colorSpace)
            return (DrtVkOverlayConstants){.encoding = spaces[i].encoding, spaces[i].white};
    }
    switch (format.format) {
    case VK_FORMAT_R8G8B8_SRGB:
    case VK_FORMAT_B8G8R8_SRGB:
    case VK_FORMAT_R8G8B8A8_SRGB:
    case VK_FORMAT_B8G8R8A8_SRGB:
    case VK_FORMAT_A8B8G8R8_SRGB_PACK32:
        return (DrtVkOverlayConstants){.encoding = DRT_VK_ENCODING_LINEAR, 1};
    default:
        return (DrtVkOverlayConstants){.encoding = DRT_VK_ENCODING_PLAIN, 1};
    }
}

static bool make_pass(DrtVkOverlayPass *self, DrtVkDevice *device, VkFormat format)
{
    const VkImageLayout layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    VkAttachmentDescription attachment = {
        .format = format,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .initialLayout = layout,
        .finalLayout = layout,
    };
    VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                    .pColorAttachments = &(VkAttachmentReference){0, layout}};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = 1,
                                   &attachment, 1, &subpass};
    return DRT_VK_MAKE(device, CreateRenderPass, &info, &self->pass);
}

static bool make_layouts(DrtVkOverlayPass *self, DrtVkDevice *device)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutCreateInfo set = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
        &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT}};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = DRT_VK_MAX_OVERLAY_SETS, 1,
                                       &(VkDescriptorPoolSize){type, DRT_VK_MAX_OVERLAY_SETS}};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, &self->set_layout, 1,
        &(VkPushConstantRange){VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof self->constants}};
    return DRT_VK_MAKE(device, CreateDescriptorSetLayout, &set, &self->set_layout) &&
           DRT_VK_MAKE(device, CreateDescriptorPool, &pool, &self->sets) &&
           DRT_VK_MAKE(device, CreatePipelineLayout, &layout, &self->layout);
}

static bool make_pipeline(DrtVkOverlayPass *self, DrtVkDevice *device,
                          const VkPipelineShaderStageCreateInfo stages[2])
{
    static const VkPipelineColorBlendAttachmentState over = {
        .blendEnable = VK_TRUE,
        .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
        .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                          VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT,
    };
    static const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
                .scissorCount = 1},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
                &over},
        .pDynamicState = &(
            VkPipelineDynamicStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                              .dynamicStateCount = DRT_COUNT(dynamic), dynamic},
        .layout = self->layout,
        .renderPass = self->pass,
    };
    return !device->vk.CreateGraphicsPipelines(device->handle, VK_NULL_HANDLE, 1, &info, NULL,
                                               &self->pipeline);
}

static bool make_stage(DrtVkDevice *device, VkShaderStageFlagBits kind, const uint32_t *code,
                       size_t code_bytes, VkPipelineShaderStageCreateInfo *stage)
{
    *stage = (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = kind, .pName = "main"};
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = code_bytes, code};
    return DRT_VK_MAKE(device, CreateShaderModule, &info, &stage->module);
}

bool drt_vk_overlay_pass_init(DrtVkOverlayPass *self, DrtVkDevice *device,
                              VkSurfaceFormatKHR format)
{
    *self = (DrtVkOverlayPass){.constants = choose_encoding(format)};
    VkPipelineShaderStageCreateInfo stages[2] = {0};
    bool is_made = make_pass(self, device, format.format) && make_layouts(self, device) &&
                   make_stage(device, VK_SHADER_STAGE_VERTEX_BIT, overlay_vert, sizeof overlay_vert,
                              &stages[0]) &&
                   make_stage(device, VK_SHADER_STAGE_FRAGMENT_BIT, overlay_frag,
                              sizeof overlay_frag, &stages[1]) &&
                   make_pipeline(self, device, stages);
    for (size_t i = 0; i < DRT_COUNT(stages); i++)
        device->vk.DestroyShaderModule(device->handle, stages[i].module, NULL);
    return is_made;
}

void drt_vk_overlay_pass_finish(DrtVkOverlayPass *self, DrtVkDevice *device)
{
    const DrtVkDeviceTable *vk = &device->vk;
    vk->DestroyPipeline(device->handle, self->pipeline, NULL);
    vk->DestroyPipelineLayout(device->handle, self->layout, NULL);
    vk->DestroyDescriptorPool(device->handle, self->sets, NULL);
    vk->DestroyDescriptorSetLayout(device->handle, self->set_layout, NULL);
    vk->DestroyRenderPass(device->handle, self->pass, NULL);
}

bool drt_vk_overlay_pass_bind(const DrtVkOverlayPass *self, DrtVkDevice *device,
                              VkDescriptorSet *set, VkBuffer buffer)
{
    VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                        self->sets, 1, &self->set_layout};
    if (!*set && device->vk.AllocateDescriptorSets(device->handle, &info, set))
        return false;
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = *set,
                                  .descriptorCount = 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo =
                                      &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE}};
    device->vk.UpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    return true;
}

void drt_vk_overlay_pass_draw(const DrtVkOverlayPass *self, const DrtVkDevice *device,
                              VkCommandBuffer commands, VkFramebuffer framebuffer, VkRect2D area,
                              VkDescriptorSet set, uint32_t picture_width)
{
    const DrtVkDeviceTable *vk = &device->vk;
    DrtVkOverlayConstants constants = self->constants;
    constants.origin = area.offset;
    constants.width = picture_width;
    VkViewport viewport = {(float)area.offset.x, (float)area.offset.y, (float)area.extent.width,
                           (float)area.extent.height};
    VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, self->pass,
                                   framebuffer, area};

    vk->CmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, self->pipeline);
    vk->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, self->layout, 0, 1, &set,
                              0, NULL);
    vk->CmdPushConstants(commands, self->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof constants,
                         &constants);
    vk->CmdSetViewport(commands, 0, 1, &viewport);
    vk->CmdSetScissor(commands, 0, 1, &area);
    vk->CmdDraw(commands, 3, 1, 0, 0);
    vk->CmdEndRenderPass(commands);
}
