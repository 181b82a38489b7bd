#include "app/demo/kit/pipeline.h"

VkShaderModule kit_create_shader(const Kit *kit, KitCode code)
{
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = code.size_bytes,
        .pCode = code.words,
    };
    VkShaderModule module;
    KIT_CHECK(vkCreateShaderModule(kit->device, &info, NULL, &module));
    return module;
}

KitSet kit_create_set(const Kit *kit, uint32_t count, const VkDescriptorType *types)
{
    if (count > KIT_MAX_BINDINGS)
        kit_fail("a set has at most %d bindings", KIT_MAX_BINDINGS);
    KitSet set = {0};
    VkDescriptorSetLayoutBinding bindings[KIT_MAX_BINDINGS];
    VkDescriptorPoolSize sizes[KIT_MAX_BINDINGS];
    for (uint32_t i = 0; i < count; i++) {
        set.types[i] = types[i];
        bindings[i] = (VkDescriptorSetLayoutBinding){i, types[i], 1, VK_SHADER_STAGE_ALL};
        sizes[i] = (VkDescriptorPoolSize){types[i], 1};
    }
    VkDescriptorSetLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = bindings,
    };
    KIT_CHECK(vkCreateDescriptorSetLayout(kit->device, &layout, NULL, &set.layout));
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = count,
        .pPoolSizes = sizes,
    };
    KIT_CHECK(vkCreateDescriptorPool(kit->device, &pool, NULL, &set.pool));
    VkDescriptorSetAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = set.pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &set.layout,
    };
    KIT_CHECK(vkAllocateDescriptorSets(kit->device, &allocation, &set.handle));
    return set;
}

void kit_destroy_set(const Kit *kit, KitSet *set)
{
    vkDestroyDescriptorPool(kit->device, set->pool, NULL);
    vkDestroyDescriptorSetLayout(kit->device, set->layout, NULL);
    *set = (KitSet){0};
}

static void write_binding(const Kit *kit, const KitSet *set, uint32_t binding,
                          const VkDescriptorBufferInfo *buffer, const VkDescriptorImageInfo *image)
{
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = set->handle,
        .dstBinding = binding,
        .descriptorCount = 1,
        .descriptorType = set->types[binding],
        .pBufferInfo = buffer,
        .pImageInfo = image,
    };
    vkUpdateDescriptorSets(kit->device, 1, &write, 0, NULL);
}

void kit_set_buffer(const Kit *kit, const KitSet *set, uint32_t binding, VkBuffer buffer)
{
    write_binding(kit, set, binding, &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE}, NULL);
}

void kit_set_image(const Kit *kit, const KitSet *set, uint32_t binding, VkImageView view,
                   VkImageLayout layout, VkSampler sampler)
{
    write_binding(kit, set, binding, NULL, &(VkDescriptorImageInfo){sampler, view, layout});
}

VkPipelineLayout kit_create_layout(const Kit *kit, VkDescriptorSetLayout set, uint32_t push_bytes)
{
    VkPushConstantRange push = {VK_SHADER_STAGE_ALL, 0, push_bytes};
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = set ? 1 : 0,
        .pSetLayouts = &set,
        .pushConstantRangeCount = push_bytes ? 1 : 0,
        .pPushConstantRanges = &push,
    };
    VkPipelineLayout layout;
    KIT_CHECK(vkCreatePipelineLayout(kit->device, &info, NULL, &layout));
    return layout;
}

static uint32_t count_colors(const VkFormat *colors)
{
    uint32_t count = 0;
    while (count < KIT_MAX_COLORS && colors[count])
        count++;
    return count;
}

VkRenderPass kit_create_render_pass(const Kit *kit, const KitPassInfo *info)
{
    uint32_t color_count = count_colors(info->colors);
    uint32_t count = color_count + (info->depth ? 1 : 0);
    VkAttachmentDescription attachments[KIT_MAX_COLORS + 1];
    VkAttachmentReference references[KIT_MAX_COLORS + 1];
    for (uint32_t i = 0; i < count; i++) {
        VkImageLayout during = i < color_count ? VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
                                               : VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
        VkImageLayout after = info->final_layout ? info->final_layout : during;
        references[i] = (VkAttachmentReference){i, during};
        attachments[i] = (VkAttachmentDescription){
            .format = i < color_count ? info->colors[i] : info->depth,
            .samples = VK_SAMPLE_COUNT_1_BIT,
            .loadOp = info->load,
            .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
            .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
            .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
            .initialLayout =
                info->load == VK_ATTACHMENT_LOAD_OP_LOAD ? after : VK_IMAGE_LAYOUT_UNDEFINED,
            .finalLayout = after,
        };
    }
    VkSubpassDescription subpass = {
        .colorAttachmentCount = color_count,
        .pColorAttachments = references,
        .pDepthStencilAttachment = info->depth ? &references[color_count] : NULL,
    };
    const VkPipelineStageFlags outside = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkPipelineStageFlags inside = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT;
    const VkAccessFlags writes = VK_ACCESS_MEMORY_WRITE_BIT;
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | writes;
    VkSubpassDependency dependencies[] = {
        {VK_SUBPASS_EXTERNAL, 0, outside, inside, writes, any},
        {0, VK_SUBPASS_EXTERNAL, inside, outside, writes, any},
    };
    VkRenderPassMultiviewCreateInfo multiview = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
        .subpassCount = 1,
        .pViewMasks = &info->view_mask,
    };
    VkRenderPassCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .pNext = info->view_mask ? &multiview : NULL,
        .attachmentCount = count,
        .pAttachments = attachments,
        .subpassCount = 1,
        .pSubpasses = &subpass,
        .dependencyCount = KIT_COUNT(dependencies),
        .pDependencies = dependencies,
    };
    VkRenderPass pass;
    KIT_CHECK(vkCreateRenderPass(kit->device, &create, NULL, &pass));
    KIT_NAME(kit, RENDER_PASS, pass, info->name);
    return pass;
}

VkFramebuffer kit_create_framebuffer(const Kit *kit, VkRenderPass pass, VkExtent2D extent,
                                     uint32_t count, const VkImageView *views)
{
    VkFramebufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = pass,
        .attachmentCount = count,
        .pAttachments = views,
        .width = extent.width,
        .height = extent.height,
        .layers = 1,
    };
    VkFramebuffer framebuffer;
    KIT_CHECK(vkCreateFramebuffer(kit->device, &info, NULL, &framebuffer));
    return framebuffer;
}

static VkPipelineShaderStageCreateInfo create_stage(const Kit *kit, VkShaderStageFlagBits stage,
                                                    KitCode code,
                                                    const VkSpecializationInfo *specialization)
{
    return (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage,
        .module = kit_create_shader(kit, code),
        .pName = "main",
        .pSpecializationInfo = specialization,
    };
}

VkPipeline kit_create_graphics_pipeline(const Kit *kit, const KitGraphicsInfo *info)
{
    const struct {
        VkShaderStageFlagBits stage;
        KitCode code;
    } sources[] = {
        {VK_SHADER_STAGE_VERTEX_BIT, info->vertex},
        {VK_SHADER_STAGE_MESH_BIT_EXT, info->mesh},
        {VK_SHADER_STAGE_FRAGMENT_BIT, info->fragment},
    };
    VkPipelineShaderStageCreateInfo stages[KIT_COUNT(sources)];
    uint32_t stage_count = 0;
    for (uint32_t i = 0; i < KIT_COUNT(sources); i++)
        if (sources[i].code.words)
            stages[stage_count++] =
                create_stage(kit, sources[i].stage, sources[i].code, info->specialization);

    uint32_t color_count = count_colors(info->colors);
    VkPipelineColorBlendAttachmentState blends[KIT_MAX_COLORS];
    for (uint32_t i = 0; i < color_count; i++)
        blends[i] = (VkPipelineColorBlendAttachmentState){
            .blendEnable = info->additive,
            .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
            .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
            .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
            .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
            .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                              VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT,
        };
    VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = color_count,
        .pAttachments = blends,
    };
    VkPipelineVertexInputStateCreateInfo no_input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
    };
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .scissorCount = 1,
    };
    VkPipelineRasterizationStateCreateInfo rasterization = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .cullMode = info->cull,
        .lineWidth = 1,
    };
    VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = info->samples ? info->samples : VK_SAMPLE_COUNT_1_BIT,
    };
    VkPipelineDepthStencilStateCreateInfo depth = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = info->depth != VK_FORMAT_UNDEFINED,
        .depthWriteEnable = info->depth != VK_FORMAT_UNDEFINED,
        .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
    };
    const VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    VkPipelineDynamicStateCreateInfo dynamic = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = KIT_COUNT(states),
        .pDynamicStates = states,
    };
    VkPipelineRenderingCreateInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .viewMask = info->view_mask,
        .colorAttachmentCount = color_count,
        .pColorAttachmentFormats = info->colors,
        .depthAttachmentFormat = info->depth,
    };
    VkGraphicsPipelineCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = info->render_pass ? NULL : &rendering,
        .stageCount = stage_count,
        .pStages = stages,
        .pVertexInputState = info->vertex_input ? info->vertex_input : &no_input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &rasterization,
        .pMultisampleState = &multisample,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .pDynamicState = &dynamic,
        .layout = info->layout,
        .renderPass = info->render_pass,
        .subpass = info->subpass,
    };
    VkPipeline pipeline;
    KIT_CHECK(vkCreateGraphicsPipelines(kit->device, VK_NULL_HANDLE, 1, &create, NULL, &pipeline));
    KIT_NAME(kit, PIPELINE, pipeline, info->name);
    for (uint32_t i = 0; i < stage_count; i++)
        vkDestroyShaderModule(kit->device, stages[i].module, NULL);
    return pipeline;
}

VkPipeline kit_create_compute_pipeline(const Kit *kit, const KitComputeInfo *info)
{
    VkComputePipelineCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = create_stage(kit, VK_SHADER_STAGE_COMPUTE_BIT, info->code, info->specialization),
        .layout = info->layout,
    };
    VkPipeline pipeline;
    KIT_CHECK(vkCreateComputePipelines(kit->device, VK_NULL_HANDLE, 1, &create, NULL, &pipeline));
    KIT_NAME(kit, PIPELINE, pipeline, info->name);
    vkDestroyShaderModule(kit->device, create.stage.module, NULL);
    return pipeline;
}
