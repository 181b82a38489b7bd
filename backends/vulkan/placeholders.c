#include "backends/vulkan/placeholders.h"

#include "backends/vulkan/buffers.h"

/* An empty vertex shader and an empty compute shader. */
// clang-format off
static const uint32_t code[] = {
    0x07230203, 0x00010000, 0, 7, 0, /* SPIR-V 1.0, with ids below 7 */
    0x00020011, 1,                   /* OpCapability Shader */
    0x0003000e, 0, 1,                /* OpMemoryModel Logical GLSL450 */
    0x0004000f, 0, 1, 'v',           /* OpEntryPoint Vertex %1 "v" */
    0x0004000f, 5, 5, 'c',           /* OpEntryPoint GLCompute %5 "c" */
    0x00060010, 5, 17, 1, 1, 1,      /* OpExecutionMode %5 LocalSize 1 1 1 */
    0x00020013, 2,                   /* %2 = OpTypeVoid */
    0x00030021, 3, 2,                /* %3 = OpTypeFunction %2 */
    0x00050036, 2, 1, 0, 3,          /* %1 = OpFunction %2 None %3 */
    0x000200f8, 4,                   /* %4 = OpLabel */
    0x000100fd, 0x00010038,          /* OpReturn, OpFunctionEnd */
    0x00050036, 2, 5, 0, 3,          /* the same for %5 */
    0x000200f8, 6,
    0x000100fd, 0x00010038,
};
// clang-format on

static bool make_parts(DrtVkDevice *device, DrtVkPlaceholders *made)
{
    VkShaderModuleCreateInfo shaders = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = sizeof code, .pCode = code};
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    VkRenderPassCreateInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .subpassCount = 1,
                                   .pSubpasses = &(VkSubpassDescription){0}};
    return DRT_VK_MAKE(device, CreateShaderModule, &shaders, &made->shaders) &&
           DRT_VK_MAKE(device, CreatePipelineLayout, &layout, &made->layout) &&
           DRT_VK_MAKE(device, CreateRenderPass, &pass, &made->pass);
}

static bool make_pipelines(DrtVkDevice *device, DrtVkPlaceholders *made)
{
    const VkStructureType stage = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    VkPipelineShaderStageCreateInfo vertex = {stage, .stage = VK_SHADER_STAGE_VERTEX_BIT,
                                              made->shaders, "v"};
    VkPipelineVertexInputStateCreateInfo input = {
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineRasterizationStateCreateInfo discard = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .rasterizerDiscardEnable = VK_TRUE, .lineWidth = 1};
    VkGraphicsPipelineCreateInfo graphics = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                             .stageCount = 1,
                                             .pStages = &vertex,
                                             .pVertexInputState = &input,
                                             .pInputAssemblyState = &assembly,
                                             .pRasterizationState = &discard,
                                             .layout = made->layout,
                                             .renderPass = made->pass};
    VkComputePipelineCreateInfo compute = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {stage, .stage = VK_SHADER_STAGE_COMPUTE_BIT, made->shaders, "c"}, made->layout};
    return !device->vk.CreateGraphicsPipelines(device->handle, VK_NULL_HANDLE, 1, &graphics, NULL,
                                               &made->graphics) &&
           !device->vk.CreateComputePipelines(device->handle, VK_NULL_HANDLE, 1, &compute, NULL,
                                              &made->compute);
}

bool drt_vk_make_placeholders(DrtVkDevice *device)
{
    /* Mesa 22 has the fault and 26 has not. Its Vulkan version is all that tells them apart. */
    DrtVkPlaceholders *made = &device->placeholders;
    if (made->compute || device->physical.driver.driverID != VK_DRIVER_ID_MESA_LLVMPIPE ||
        device->physical.properties.apiVersion >= VK_MAKE_API_VERSION(0, 1, 4, 0))
        return true;
    if (make_parts(device, made) && make_pipelines(device, made))
        return true;
    drt_vk_finish_placeholders(device);
    return false;
}

void drt_vk_finish_placeholders(DrtVkDevice *device)
{
    const DrtVkDeviceTable *vk = &device->vk;
    DrtVkPlaceholders *made = &device->placeholders;
    if (made->shaders) {
        vk->DestroyPipeline(device->handle, made->compute, NULL);
        vk->DestroyPipeline(device->handle, made->graphics, NULL);
        vk->DestroyRenderPass(device->handle, made->pass, NULL);
        vk->DestroyPipelineLayout(device->handle, made->layout, NULL);
        vk->DestroyShaderModule(device->handle, made->shaders, NULL);
    }
    *made = (DrtVkPlaceholders){0};
}

void drt_vk_bind_placeholders(const DrtVkBuffer *buffer)
{
    const DrtVkDevice *device = buffer->device;
    const DrtRecordingOptions *options = &buffer->recording->base.state.options;
    if (!options->counter_pass || !device->placeholders.compute)
        return;
    VkQueueFlags abilities = device->physical.families.at[buffer->pool->family].queueFlags;
    /* It would not suit the pass, and a draw there has a pipeline anyway. */
    if (abilities & VK_QUEUE_GRAPHICS_BIT && !options->inherits_pass)
        device->vk.CmdBindPipeline(buffer->handle, VK_PIPELINE_BIND_POINT_GRAPHICS,
                                   device->placeholders.graphics);
    if (abilities & VK_QUEUE_COMPUTE_BIT)
        device->vk.CmdBindPipeline(buffer->handle, VK_PIPELINE_BIND_POINT_COMPUTE,
                                   device->placeholders.compute);
}
