#include "backends/vulkan/pipeline-state.h"

#include "backends/vulkan/chain.h"
#include "backends/vulkan/pipelines.h"
#include "backends/vulkan/targets.h"

#include <stdio.h>

#define INPUT_PART VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT
#define GEOMETRY_PART VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
#define FRAGMENT_PART VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT
#define OUTPUT_PART VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT

#define NAMES(table) drt_vk_##table##_names
#define DYNAMIC(state) VK_DYNAMIC_STATE_##state
#define NEVER_DYNAMIC VK_DYNAMIC_STATE_MAX_ENUM

typedef struct {
    DrtVkDevice *device;
    DrtVkDescription description;
    DrtLines text; /* of the part in hand */
    const VkPipelineDynamicStateCreateInfo *dynamic;
} Writer;

/* Those in the chain stand in for the create-info's own. */
static uint64_t get_flags(const void *chain, VkPipelineCreateFlags flags)
{
    const VkPipelineCreateFlags2CreateInfoKHR *wider =
        drt_vk_chain_find(chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    return wider ? wider->flags : flags;
}

static bool is_dynamic(const Writer *w, VkDynamicState state)
{
    for (uint32_t i = 0; w->dynamic && i < w->dynamic->dynamicStateCount; i++) {
        if (w->dynamic->pDynamicStates[i] == state)
            return true;
    }
    return false;
}

/* Starts a line, and returns whether its value is the pipeline's to say. */
static bool begin(Writer *w, const char *label, VkDynamicState state)
{
    if (w->text.bytes.count)
        drt_lines_put(&w->text, "\n");
    drt_lines_add_field(&w->text, label, '\t');
    if (is_dynamic(w, state))
        drt_lines_put(&w->text, "dynamic");
    return !is_dynamic(w, state);
}

static bool begin_numbered(Writer *w, const char *label, uint32_t number, VkDynamicState state)
{
    char numbered[48];
    snprintf(numbered, sizeof numbered, "%s %u", label, number);
    return begin(w, numbered, state);
}

static void add_name(Writer *w, const char *label, VkDynamicState state, const DrtVkName *names,
                     uint32_t value)
{
    if (begin(w, label, state))
        drt_vk_text_add_name(&w->text, names, value);
}

static void add_number(Writer *w, const char *label, VkDynamicState state, uint32_t value)
{
    if (begin(w, label, state))
        drt_lines_print(&w->text, "%u", value);
}

/* Returns whether it may be on. */
static bool add_switch(Writer *w, const char *label, VkDynamicState state, VkBool32 is_on)
{
    if (begin(w, label, state))
        drt_lines_put(&w->text, is_on ? "on" : "off");
    return is_on || is_dynamic(w, state);
}

/* What is seldom used has a line only if it may be on. */
static bool add_rare_switch(Writer *w, const char *label, VkDynamicState state, VkBool32 is_on)
{
    return (is_on || is_dynamic(w, state)) && add_switch(w, label, state, is_on);
}

static void add_real(Writer *w, const char *label, VkDynamicState state, float value)
{
    if (begin(w, label, state))
        drt_lines_add_real(&w->text, value);
}

static void put_name(Writer *w, const char *before, const DrtVkName *names, uint32_t value)
{
    drt_lines_put(&w->text, before);
    drt_vk_text_add_name(&w->text, names, value);
}

static void end_part(Writer *w, DrtStatePart part)
{
    uint64_t id = drt_shelve_state(&w->device->shelf, &w->device->stream, &w->text);
    if (id)
        w->description.states[part] = id;
    w->text.bytes.count = 0;
}

static void add_libraries(Writer *w, const VkPipelineLibraryCreateInfoKHR *info)
{
    DrtVkDescription *whole = &w->description;
    for (uint32_t i = 0; info && i < info->libraryCount; i++) {
        const DrtVkPipeline *pipeline =
            drt_map_get_pointer(&w->device->pipelines, (uint64_t)info->pLibraries[i]);
        const DrtVkDescription *library = pipeline ? pipeline->library : NULL;
        whole->made_as = DRT_COMPILED_LINK;
        if (!library)
            continue;
        whole->hash += library->hash;
        whole->stages |= library->stages;
        whole->discards |= library->discards;
        drt_lines_add(&whole->stage_lines, library->stage_lines.bytes.at,
                      library->stage_lines.bytes.count);
        for (int part = DRT_PART_INPUT; part < DRT_STATE_PARTS; part++)
            whole->states[part] =
                library->states[part] ? library->states[part] : whole->states[part];
    }
}

static void add_dynamic_states(Writer *w)
{
    for (uint32_t i = 0; w->dynamic && i < w->dynamic->dynamicStateCount; i++) {
        if (!i)
            begin(w, "Dynamic state", NEVER_DYNAMIC);
        put_name(w, i ? ", " : "", NAMES(dynamic_state), w->dynamic->pDynamicStates[i]);
    }
}

static void add_vertex_input(Writer *w, const VkPipelineVertexInputStateCreateInfo *input)
{
    for (uint32_t i = 0; i < input->vertexBindingDescriptionCount; i++) {
        const VkVertexInputBindingDescription *binding = &input->pVertexBindingDescriptions[i];
        begin_numbered(w, "Binding", binding->binding, NEVER_DYNAMIC);
        if (is_dynamic(w, DYNAMIC(VERTEX_INPUT_BINDING_STRIDE)))
            drt_lines_put(&w->text, "dynamic stride");
        else
            drt_lines_print(&w->text, "stride %u", binding->stride);
        drt_lines_put(&w->text, binding->inputRate ? ", per instance" : ", per vertex");
    }
    for (uint32_t i = 0; i < input->vertexAttributeDescriptionCount; i++) {
        const VkVertexInputAttributeDescription *item = &input->pVertexAttributeDescriptions[i];
        begin_numbered(w, "Attribute", item->location, NEVER_DYNAMIC);
        put_name(w, "", NAMES(format), item->format);
        drt_lines_print(&w->text, ", binding %u, offset %u", item->binding, item->offset);
    }
}

static void add_input(Writer *w, const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineInputAssemblyStateCreateInfo *assembly = info->pInputAssemblyState;
    if (assembly) {
        add_name(w, "Topology", DYNAMIC(PRIMITIVE_TOPOLOGY), NAMES(topology), assembly->topology);
        add_rare_switch(w, "Primitive restart", DYNAMIC(PRIMITIVE_RESTART_ENABLE),
                        assembly->primitiveRestartEnable);
    }
    if (is_dynamic(w, DYNAMIC(VERTEX_INPUT_EXT)))
        begin(w, "Attributes", DYNAMIC(VERTEX_INPUT_EXT));
    else if (info->pVertexInputState)
        add_vertex_input(w, info->pVertexInputState);
    end_part(w, DRT_PART_INPUT);
}

static void add_rasterization(Writer *w, const VkPipelineRasterizationStateCreateInfo *state)
{
    w->description.discards =
        state->rasterizerDiscardEnable && !is_dynamic(w, DYNAMIC(RASTERIZER_DISCARD_ENABLE));
    add_rare_switch(w, "Rasterizer discard", DYNAMIC(RASTERIZER_DISCARD_ENABLE),
                    state->rasterizerDiscardEnable);
    add_name(w, "Polygon mode", DYNAMIC(POLYGON_MODE_EXT), NAMES(polygon_mode), state->polygonMode);
    add_name(w, "Cull mode", DYNAMIC(CULL_MODE), NAMES(cull_mode), state->cullMode);
    add_name(w, "Front face", DYNAMIC(FRONT_FACE), NAMES(front_face), state->frontFace);
    add_rare_switch(w, "Depth clamp", DYNAMIC(DEPTH_CLAMP_ENABLE_EXT), state->depthClampEnable);
    if (add_rare_switch(w, "Depth bias", DYNAMIC(DEPTH_BIAS_ENABLE), state->depthBiasEnable)) {
        add_real(w, "Bias constant", DYNAMIC(DEPTH_BIAS), state->depthBiasConstantFactor);
        add_real(w, "Bias slope", DYNAMIC(DEPTH_BIAS), state->depthBiasSlopeFactor);
    }
    if (state->lineWidth != 1)
        add_real(w, "Line width", DYNAMIC(LINE_WIDTH), state->lineWidth);
}

static void add_geometry(Writer *w, const VkGraphicsPipelineCreateInfo *info)
{
    if (w->description.stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT &&
        begin(w, "Patch control points", DYNAMIC(PATCH_CONTROL_POINTS_EXT)) &&
        info->pTessellationState)
        drt_lines_print(&w->text, "%u", info->pTessellationState->patchControlPoints);
    if (info->pRasterizationState)
        add_rasterization(w, info->pRasterizationState);
    /* A library's own part on its creation is not passed on. */
    if (w->description.made_as == DRT_COMPILED_LIBRARY)
        add_dynamic_states(w);
    end_part(w, DRT_PART_GEOMETRY);
}

static void add_stencil(Writer *w, const char *label, const VkStencilOpState *state)
{
    if (!begin(w, label, DYNAMIC(STENCIL_OP)))
        return;
    put_name(w, "", NAMES(compare_op), state->compareOp);
    put_name(w, "; pass ", NAMES(stencil_op), state->passOp);
    put_name(w, ", fail ", NAMES(stencil_op), state->failOp);
    put_name(w, ", depth fail ", NAMES(stencil_op), state->depthFailOp);
}

static void add_depth(Writer *w, const VkPipelineDepthStencilStateCreateInfo *state)
{
    if (add_switch(w, "Depth test", DYNAMIC(DEPTH_TEST_ENABLE), state->depthTestEnable)) {
        add_name(w, "Depth compare", DYNAMIC(DEPTH_COMPARE_OP), NAMES(compare_op),
                 state->depthCompareOp);
        add_switch(w, "Depth write", DYNAMIC(DEPTH_WRITE_ENABLE), state->depthWriteEnable);
    }
    add_rare_switch(w, "Depth bounds test", DYNAMIC(DEPTH_BOUNDS_TEST_ENABLE),
                    state->depthBoundsTestEnable);
    if (add_switch(w, "Stencil test", DYNAMIC(STENCIL_TEST_ENABLE), state->stencilTestEnable)) {
        add_stencil(w, "Stencil front", &state->front);
        add_stencil(w, "Stencil back", &state->back);
    }
    end_part(w, DRT_PART_FRAGMENT);
}

static void put_equation(Writer *w, const char *before, VkBlendFactor source, VkBlendOp operation,
                         VkBlendFactor destination)
{
    put_name(w, before, NAMES(blend_op), operation);
    put_name(w, "(", NAMES(blend_factor), source);
    put_name(w, ", ", NAMES(blend_factor), destination);
    drt_lines_put(&w->text, ")");
}

static void add_blend(Writer *w, uint32_t index, const VkPipelineColorBlendStateCreateInfo *state)
{
    bool has_switch = !is_dynamic(w, DYNAMIC(COLOR_BLEND_ENABLE_EXT));
    bool has_mask = !is_dynamic(w, DYNAMIC(COLOR_WRITE_MASK_EXT));
    if (!has_switch && !has_mask) {
        begin_numbered(w, "Blend", index, DYNAMIC(COLOR_BLEND_ENABLE_EXT));
        return;
    }
    if (index >= state->attachmentCount || !state->pAttachments)
        return;
    const VkPipelineColorBlendAttachmentState *blend = &state->pAttachments[index];
    if (has_switch && !blend->blendEnable) {
        begin_numbered(w, "Blend", index, NEVER_DYNAMIC);
        drt_lines_put(&w->text, "off");
    } else if (begin_numbered(w, "Blend", index,
                              has_switch ? DYNAMIC(COLOR_BLEND_EQUATION_EXT)
                                         : DYNAMIC(COLOR_BLEND_ENABLE_EXT))) {
        put_equation(w, "", blend->srcColorBlendFactor, blend->colorBlendOp,
                     blend->dstColorBlendFactor);
        put_equation(w, "; alpha ", blend->srcAlphaBlendFactor, blend->alphaBlendOp,
                     blend->dstAlphaBlendFactor);
    }
    if ((!has_mask || blend->colorWriteMask != 0xf) &&
        begin_numbered(w, "Write mask", index, DYNAMIC(COLOR_WRITE_MASK_EXT))) {
        for (int channel = 0; channel < 4; channel++)
            drt_lines_add(&w->text, blend->colorWriteMask >> channel & 1 ? &"RGBA"[channel] : "-",
                          1);
    }
}

static void add_multisampling(Writer *w, const VkPipelineMultisampleStateCreateInfo *state)
{
    add_number(w, "Samples", DYNAMIC(RASTERIZATION_SAMPLES_EXT), state->rasterizationSamples);
    if (state->sampleShadingEnable)
        add_real(w, "Sample shading", NEVER_DYNAMIC, state->minSampleShading);
    add_rare_switch(w, "Alpha to coverage", DYNAMIC(ALPHA_TO_COVERAGE_ENABLE_EXT),
                    state->alphaToCoverageEnable);
}

static void add_output(Writer *w, const VkGraphicsPipelineCreateInfo *info,
                       const DrtVkSubpass *targets)
{
    const VkPipelineColorBlendStateCreateInfo *blend = NULL;
    for (uint32_t i = 0; i < targets->color_count; i++) {
        if (!targets->colors[i])
            continue;
        begin_numbered(w, "Colour", i, NEVER_DYNAMIC);
        put_name(w, "", NAMES(format), targets->colors[i]);
        blend = info->pColorBlendState;
        if (blend)
            add_blend(w, i, blend);
    }
    if (blend && add_rare_switch(w, "Logic op", DYNAMIC(LOGIC_OP_ENABLE_EXT), blend->logicOpEnable))
        add_name(w, "Operation", DYNAMIC(LOGIC_OP_EXT), NAMES(logic_op), blend->logicOp);
    if (targets->depth)
        add_name(w, "Depth and stencil", NEVER_DYNAMIC, NAMES(format), targets->depth);
    if (info->pMultisampleState)
        add_multisampling(w, info->pMultisampleState);
    if (targets->view_mask)
        add_number(w, "Views", NEVER_DYNAMIC, __builtin_popcount(targets->view_mask));
    end_part(w, DRT_PART_OUTPUT);
}

static DrtVkSubpass find_targets(const Writer *w, const VkGraphicsPipelineCreateInfo *info,
                                 bool has_output)
{
    DrtVkSubpass targets = {0};
    const VkPipelineRenderingCreateInfo *rendering =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (info->renderPass) {
        const DrtVkSubpass *subpass = drt_vk_find_subpass(
            drt_vk_find_render_pass(w->device, info->renderPass), info->subpass);
        if (subpass)
            targets = *subpass;
    } else if (rendering && has_output) {
        targets.color_count = DRT_MIN(rendering->colorAttachmentCount, DRT_COUNT(targets.colors));
        for (uint32_t i = 0; rendering->pColorAttachmentFormats && i < targets.color_count; i++)
            targets.colors[i] = rendering->pColorAttachmentFormats[i];
        targets.depth = rendering->depthAttachmentFormat ? rendering->depthAttachmentFormat
                                                         : rendering->stencilAttachmentFormat;
        targets.view_mask = rendering->viewMask;
    }
    return targets;
}

/* Starts the part on its creation. */
static void add_flags(Writer *w, const void *chain, VkPipelineCreateFlags own_flags)
{
    uint64_t flags = get_flags(chain, own_flags);
    if (flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)
        w->description.made_as = DRT_COMPILED_LIBRARY;
    if (flags && begin(w, "Flags", NEVER_DYNAMIC))
        drt_vk_text_add_bits(&w->text, NAMES(pipeline_flag), flags);
}

static void describe_graphics(Writer *w, const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *library =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    DrtVkDescription *description = &w->description;
    add_libraries(
        w, drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR));
    add_flags(w, info->pNext, info->flags);
    VkFlags parts = description->made_as == DRT_COMPILED_PIPELINE ? ~0u : 0;
    if (library)
        parts = library->flags;
    w->dynamic = parts ? info->pDynamicState : NULL;
    if (description->made_as != DRT_COMPILED_LIBRARY)
        add_dynamic_states(w);
    end_part(w, DRT_PART_CREATION);

    if (parts & (GEOMETRY_PART | FRAGMENT_PART))
        drt_vk_describe_stages(w->device, description, info->pStages, info->stageCount);
    if (parts & INPUT_PART && !(description->stages & VK_SHADER_STAGE_MESH_BIT_EXT))
        add_input(w, info);
    if (parts & GEOMETRY_PART)
        add_geometry(w, info);
    if (description->discards || !(parts & (FRAGMENT_PART | OUTPUT_PART)))
        return;

    DrtVkSubpass targets = find_targets(w, info, parts & OUTPUT_PART);
    bool may_have_depth = targets.depth || (!info->renderPass && !(parts & OUTPUT_PART));
    if (parts & FRAGMENT_PART && may_have_depth && info->pDepthStencilState)
        add_depth(w, info->pDepthStencilState);
    if (parts & OUTPUT_PART)
        add_output(w, info, &targets);
}

static void describe_compute(Writer *w, const VkComputePipelineCreateInfo *info)
{
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *subgroup = drt_vk_chain_find(
        info->stage.pNext,
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    drt_vk_describe_stages(w->device, &w->description, &info->stage, 1);
    add_flags(w, info->pNext, info->flags);
    if (subgroup)
        add_number(w, "Subgroup size", NEVER_DYNAMIC, subgroup->requiredSubgroupSize);
    end_part(w, DRT_PART_CREATION);
}

static void describe_rays(Writer *w, const VkRayTracingPipelineCreateInfoKHR *info)
{
    drt_vk_describe_stages(w->device, &w->description, info->pStages, info->stageCount);
    add_libraries(w, info->pLibraryInfo);
    add_flags(w, info->pNext, info->flags);
    w->dynamic = info->pDynamicState;
    add_number(w, "Recursion depth", NEVER_DYNAMIC, info->maxPipelineRayRecursionDepth);
    if (info->groupCount)
        add_number(w, "Shader groups", NEVER_DYNAMIC, info->groupCount);
    add_dynamic_states(w);
    end_part(w, DRT_PART_CREATION);
}

DrtVkDescription drt_vk_describe_pipeline(DrtVkDevice *device, DrtPipelineKind kind,
                                          const void *info)
{
    Writer writer = {device};
    if (kind == DRT_PIPELINE_GRAPHICS)
        describe_graphics(&writer, info);
    else if (kind == DRT_PIPELINE_COMPUTE)
        describe_compute(&writer, info);
    else
        describe_rays(&writer, info);
    drt_array_finish(&writer.text.bytes);
    return writer.description;
}
