/* Pipelines made in every way, and indirect commands whose arguments change under them. */
#include "tests/workloads/scenes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#include "idle.rgen.h"

#define STAGE_INFO VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO
#define GRAPHICS_INFO VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO
#define PAGE_BYTES 65536

static const VkFormat target_format = STAGE_FORMAT;
static const VkPipelineRenderingCreateInfo rendering = {
    VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1,
    .pColorAttachmentFormats = &target_format, .depthAttachmentFormat = VK_FORMAT_D16_UNORM};
static const VkVertexInputBindingDescription binding = {1, 24, VK_VERTEX_INPUT_RATE_INSTANCE};
static const VkVertexInputAttributeDescription attribute = {2, 1, VK_FORMAT_R32G32_SFLOAT, 8};
static const VkPipelineVertexInputStateCreateInfo input = {
    VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, NULL, 0, 1, &binding, 1, &attribute};
static const VkPipelineInputAssemblyStateCreateInfo assembly = {
    VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, VK_TRUE};
static const VkPipelineViewportStateCreateInfo viewport = {
    VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
static const VkPipelineRasterizationStateCreateInfo rasterization = {
    VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
    .cullMode = VK_CULL_MODE_BACK_BIT,
    .depthBiasEnable = VK_TRUE,
    .depthBiasConstantFactor = 1.25f,
    .depthBiasSlopeFactor = -2,
    .lineWidth = 1};
static const VkPipelineMultisampleStateCreateInfo multisampling = {
    VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
    .rasterizationSamples = VK_SAMPLE_COUNT_4_BIT};
static const VkPipelineDepthStencilStateCreateInfo depth = {
    VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, .depthTestEnable = VK_TRUE,
    .depthCompareOp = VK_COMPARE_OP_GREATER};
static const VkPipelineColorBlendAttachmentState over = {
    VK_TRUE, VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
    .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE, .colorWriteMask = 0x7};
static const VkPipelineColorBlendStateCreateInfo blending = {
    VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1, &over};
static const VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR,
                                        VK_DYNAMIC_STATE_FRONT_FACE};
static const VkPipelineDynamicStateCreateInfo dynamic = {
    VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0, KIT_COUNT(states), states};

static VkPipelineShaderStageCreateInfo make_stage(Stage *stage, VkShaderStageFlagBits kind,
                                                  KitCode code, const char *name)
{
    VkShaderModule module = kit_create_shader(&stage->kit, code);
    OWN(stage, vkDestroyShaderModule, module);
    KIT_NAME(&stage->kit, SHADER_MODULE, module, name);
    return (VkPipelineShaderStageCreateInfo){STAGE_INFO, .stage = kind, module, "main"};
}

static VkGraphicsPipelineCreateInfo describe_glass(Stage *stage,
                                                   VkPipelineShaderStageCreateInfo *stages)
{
    KitGraphicsInfo codes = stage_describe_pipeline(stage, NULL);
    stages[0] = make_stage(stage, VK_SHADER_STAGE_VERTEX_BIT, codes.vertex, "paint.vert");
    stages[1] = make_stage(stage, VK_SHADER_STAGE_FRAGMENT_BIT, codes.fragment, "paint\t.frag");
    return (VkGraphicsPipelineCreateInfo){
        GRAPHICS_INFO,  &rendering, 0,         2,         stages,
        &input,         &assembly,  NULL,      &viewport, &rasterization,
        &multisampling, &depth,     &blending, &dynamic,  stage->layout};
}

static VkPipelineCache make_cache(Stage *stage)
{
    VkPipelineCache cache;
    KIT_CHECK(vkCreatePipelineCache(
        stage->kit.device,
        &(VkPipelineCacheCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO}, NULL, &cache));
    OWN(stage, vkDestroyPipelineCache, cache);
    return cache;
}

/* From memory that cannot be written to. */
static void create(Stage *stage, VkPipelineCache cache, const VkGraphicsPipelineCreateInfo *infos,
                   const char *const *names, VkPipeline *pipelines)
{
    uint32_t count = 0;
    while (names[count])
        count++;
    void *page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memcpy(page, infos, count * sizeof *infos), PAGE_BYTES, PROT_READ);
    KIT_CHECK(vkCreateGraphicsPipelines(stage->kit.device, cache, count, page, NULL, pipelines));
    munmap(page, PAGE_BYTES);
    for (uint32_t i = 0; i < count; i++) {
        OWN(stage, vkDestroyPipeline, pipelines[i]);
        KIT_NAME(&stage->kit, PIPELINE, pipelines[i], *names[i] ? names[i] : NULL);
    }
}

/* One pipeline twice through a cache, the second time with feedback of the program's own; then two
 * in one call, whose ignored state points nowhere. */
SCENE(pipeline_states)
{
    Stage *stage = STAGE_OPEN(.modern = true);
    VkPipelineCache cache = make_cache(stage);
    VkPipelineShaderStageCreateInfo stages[2];
    VkGraphicsPipelineCreateInfo glass = describe_glass(stage, stages), again = glass;
    VkPipeline pipelines[2];
    create(stage, cache, &glass, NAMES("Glass"), pipelines);

    VkPipelineCreationFeedback feedback[3] = {0};
    VkPipelineCreationFeedbackCreateInfo asking = {
        VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, &rendering, feedback, 2,
        feedback + 1};
    again.pNext = &asking;
    create(stage, cache, &again, NAMES(""), pipelines);
    print_fact("feedback", feedback->flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT);

    /* Not every driver ignores what it should. */
    const void *nowhere =
        strstr(stage->kit.properties.deviceName, "llvmpipe")
            ? mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
            : NULL;
    VkPipelineRasterizationStateCreateInfo discarding = {
        rasterization.sType, .rasterizerDiscardEnable = VK_TRUE, .lineWidth = 1};
    VkGraphicsPipelineCreateInfo two[] = {glass, glass};
    two[0].pNext = two[1].pNext = NULL;
    two[0].renderPass = two[1].renderPass = stage->pass;
    two[0].pTessellationState = two[1].pTessellationState = nowhere;
    two[0].pDepthStencilState = two[1].pDepthStencilState = nowhere;
    two[0].pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
        multisampling.sType, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    two[1].stageCount = 1;
    two[1].pRasterizationState = &discarding;
    two[1].pViewportState = nowhere;
    two[1].pMultisampleState = nowhere;
    two[1].pColorBlendState = nowhere;
    create(stage, VK_NULL_HANDLE, two, NAMES("Flat", "Discarding"), pipelines);
    gate_pass("made");
    run_frames(stage, 3);
    stage_finish(stage);
}

/* "Glass" once whole, and once from four libraries. */
SCENE(pipeline_libraries)
{
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, NULL, VK_TRUE};
    Stage *stage =
        STAGE_OPEN({.device_extensions = NAMES(VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
                                               VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME),
                    .device_next = &features},
                   .modern = true);
    VkPipelineShaderStageCreateInfo stages[2];
    VkGraphicsPipelineCreateInfo glass = describe_glass(stage, stages);
    VkPipeline whole, libraries[4];
    create(stage, VK_NULL_HANDLE, &glass, NAMES("Glass"), &whole);

    KitCode code = stage_describe_pipeline(stage, NULL).fragment;
    VkShaderModuleCreateInfo inline_code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = code.size_bytes, code.words};
    stages[1].pNext = &inline_code;
    stages[1].module = VK_NULL_HANDLE;
    for (uint32_t i = 0; i < KIT_COUNT(libraries); i++) {
        VkPipelineRenderingCreateInfo targets = rendering; /* the validation layer writes to it */
        VkGraphicsPipelineLibraryCreateInfoEXT part = {
            VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &targets, 1u << i};
        VkGraphicsPipelineCreateInfo info = glass;
        info.pNext = &part;
        info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        info.stageCount = i == 1 || i == 2;
        info.pStages = info.stageCount ? &stages[i - 1] : NULL;
        create(stage, VK_NULL_HANDLE, &info, NAMES("Part"), &libraries[i]);
    }
    VkPipelineLibraryCreateInfoKHR parts = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                            NULL, KIT_COUNT(libraries), libraries};
    create(stage, VK_NULL_HANDLE,
           &(VkGraphicsPipelineCreateInfo){GRAPHICS_INFO, &parts, .layout = stage->layout},
           NAMES("Linked"), &whole);
    stage_finish(stage);
}

/* The driver may make the pipeline at once, or only when the program joins in. */
SCENE(deferred_pipeline)
{
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, NULL, VK_TRUE};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, &structures, VK_TRUE};
    Stage *stage =
        STAGE_OPEN({.device_extensions = NAMES(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME,
                                               VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                                               VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME),
                    .device_next = &features},
                   .modern = true);
    const Kit *kit = &stage->kit;
    VkPipelineShaderStageCreateInfo shader =
        make_stage(stage, VK_SHADER_STAGE_RAYGEN_BIT_KHR, (KitCode)KIT_CODE(idle_rgen), "Probe");
    VkRayTracingShaderGroupCreateInfoKHR group = {
        VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
        .closestHitShader = VK_SHADER_UNUSED_KHR, VK_SHADER_UNUSED_KHR, VK_SHADER_UNUSED_KHR};
    VkRayTracingPipelineCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = 1,
        &shader,
        1,
        &group,
        1,
        .layout = stage->layout};
    VkDeferredOperationKHR operation;
    VkPipeline pipeline;
    KIT_CHECK(KIT_PROC(kit, vkCreateDeferredOperationKHR)(kit->device, NULL, &operation));
    VkResult result = KIT_CHECK(KIT_PROC(kit, vkCreateRayTracingPipelinesKHR)(
        kit->device, operation, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    print_fact("deferred", result == VK_OPERATION_DEFERRED_KHR);
    while (KIT_CHECK(KIT_PROC(kit, vkGetDeferredOperationResultKHR)(kit->device, operation)) ==
           VK_NOT_READY)
        KIT_CHECK(KIT_PROC(kit, vkDeferredOperationJoinKHR)(kit->device, operation));
    KIT_PROC(kit, vkDestroyDeferredOperationKHR)(kit->device, operation, NULL);
    KIT_NAME(kit, PIPELINE, pipeline, "Probe");
    vkDestroyPipeline(kit->device, pipeline, NULL);
    stage_finish(stage);
}

static int64_t get_thread_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* As many as DRT_PIPELINES says, to measure the agent by. Nearly all come from the cache. */
SCENE(many_pipelines)
{
    Stage *stage = STAGE_OPEN(.modern = true);
    const char *asked = getenv("DRT_PIPELINES");
    uint32_t count = asked ? strtoul(asked, NULL, 10) : 1000;
    VkPipeline *pipelines = kit_alloc(count, sizeof *pipelines);
    VkPipelineShaderStageCreateInfo stages[2];
    VkGraphicsPipelineCreateInfo info = describe_glass(stage, stages);
    VkPipelineCache cache = make_cache(stage);
    VkPipelineRasterizationStateCreateInfo biased = rasterization;
    uint32_t variant;
    info.pRasterizationState = &biased;
    stages[1].pSpecializationInfo = &(VkSpecializationInfo){
        1, &(VkSpecializationMapEntry){0, 0, sizeof variant}, sizeof variant, &variant};
    int64_t start_ns = get_thread_ns();
    for (uint32_t i = 0; i < count; i++) {
        variant = i % 10;
        biased.depthBiasSlopeFactor = (float)(i % 1000);
        KIT_CHECK(
            vkCreateGraphicsPipelines(stage->kit.device, cache, 1, &info, NULL, &pipelines[i]));
    }
    print_value("creation_ns", get_thread_ns() - start_ns);
    run_frames(stage, 3);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    print_value("peak_kb", usage.ru_maxrss);
    for (uint32_t i = 0; i < count; i++)
        vkDestroyPipeline(stage->kit.device, pipelines[i], NULL);
    free(pipelines);
    stage_finish(stage);
}

typedef struct {
    VkDispatchIndirectCommand groups;
    uint32_t count;
    struct {
        VkDrawIndirectCommand draw;
        uint32_t padding[3];
    } draws[3];
} Arguments;

/* Only the barrier that the arguments need, so that the agent's copies get no help. */
static void write_groups(Commands *commands, VkBuffer buffer, uint32_t x)
{
    note(commands, "command\tbarrier\tvkCmdPipelineBarrier");
    vkCmdPipelineBarrier(commands->vk, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 0, NULL);
    DO(commands, transfer, vkCmdUpdateBuffer, buffer, 0, sizeof(VkDispatchIndirectCommand),
       &(VkDispatchIndirectCommand){x, 2, 1});
    note(commands, "command\tbarrier\tvkCmdPipelineBarrier");
    vkCmdPipelineBarrier(
        commands->vk, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, 0, 1,
        &(VkMemoryBarrier){VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                           VK_ACCESS_INDIRECT_COMMAND_READ_BIT},
        0, NULL, 0, NULL);
}

/* One buffer runs three times, with a count of 0, 1 and 5 for at most 3 draws. The GPU writes the
 * arguments of two dispatches to the same place. Secondaries hold the draw and one dispatch. */
SCENE(indirect_arguments)
{
    Stage *stage = STAGE_OPEN(
        {.features = &(VkPhysicalDeviceFeatures){.multiDrawIndirect = VK_TRUE}}, .modern = true);
    KitBuffer buffer =
        stage_buffer(stage, sizeof(Arguments),
                     VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                     &(Arguments){.draws = {{{3, 2, 6}}, {{6, 0, 9}}, {{9, 1, 12}}}});
    Commands *drawing = new_secondary(stage), *computing = new_secondary(stage);
    begin_secondary(drawing, 0, &stage->in_pass);
    draws(drawing, stage->red, 0, 1);
    DO(drawing, draw, vkCmdDrawIndirectCount, buffer.handle, offsetof(Arguments, draws),
       buffer.handle, offsetof(Arguments, count), 3, sizeof((Arguments){0}.draws[0]));
    end(drawing);
    begin_secondary(computing, 0, NULL);
    bind_compute(computing, stage->idle);
    DO(computing, dispatch, vkCmdDispatchIndirect, buffer.handle, 0);
    end(computing);

    Commands *commands = new_primary(stage, 0);
    begin(commands, 0);
    write_groups(commands, buffer.handle, 3);
    bind_compute(commands, stage->accumulate);
    DO(commands, dispatch, vkCmdDispatchIndirect, buffer.handle, 0);
    write_groups(commands, buffer.handle, 4);
    EXECUTE(commands, computing);
    write_groups(commands, buffer.handle, 5);
    begin_pass(commands, SECONDARIES);
    EXECUTE(commands, drawing);
    end_pass(commands);
    end(commands);
    for (uint32_t i = 0; i < 3; i++) {
        ((Arguments *)buffer.mapped)->count = i < 2 ? i : 5;
        run(commands);
    }
    stage_finish(stage);
}
