/* Work without pipelines, and work that the device makes for itself. */
#include "tests/workloads/extensions.h"
#include "tests/workloads/scenes.h"

static uint64_t create_shader(Stage *stage, const char *name, VkShaderStageFlagBits kind,
                              KitCode code)
{
    const Kit *kit = &stage->kit;
    ShaderCreateInfo info = {
        SHADER_CREATE_INFO,
        .stage = kind,
        .next_stage = kind == VK_SHADER_STAGE_VERTEX_BIT ? VK_SHADER_STAGE_FRAGMENT_BIT : 0,
        .code_type = SHADER_CODE_SPIRV,
        .code_bytes = code.size_bytes,
        .code = code.words,
        .entry_point = "main",
        .set_layout_count = 1,
        .set_layouts = &stage->set.layout,
        .push_range_count = 1,
        .push_ranges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, 2 * sizeof(uint32_t)},
    };
    uint64_t shader;
    KIT_CHECK(((CreateShaders)kit_get_proc(kit, "vkCreateShadersEXT"))(kit->device, 1, &info, NULL,
                                                                       &shader));
    OWN(stage, kit_get_proc(kit, "vkDestroyShaderEXT"), shader);
    kit_name(kit, SHADER_OBJECT_TYPE, shader, name);
    return shader;
}

static void bind_shader(Commands *commands, VkShaderStageFlagBits kind, uint64_t shader)
{
    ((BindShaders)kit_get_proc(commands->kit, "vkCmdBindShadersEXT"))(commands->vk, 1, &kind,
                                                                      &shader);
}

/* All that a pipeline would have held. */
static void set_graphics_state(Commands *commands)
{
    const Kit *kit = commands->kit;
    VkCommandBuffer vk = commands->vk;
    vkCmdSetViewportWithCount(vk, 1, &(VkViewport){0, 0, STAGE_SIZE, STAGE_SIZE, 0, 1});
    vkCmdSetScissorWithCount(vk, 1, &(VkRect2D){.extent = {STAGE_SIZE, STAGE_SIZE}});
    vkCmdSetPrimitiveTopology(vk, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    vkCmdSetPrimitiveRestartEnable(vk, VK_FALSE);
    vkCmdSetRasterizerDiscardEnable(vk, VK_FALSE);
    vkCmdSetCullMode(vk, VK_CULL_MODE_NONE);
    vkCmdSetFrontFace(vk, VK_FRONT_FACE_COUNTER_CLOCKWISE);
    vkCmdSetDepthTestEnable(vk, VK_FALSE);
    vkCmdSetDepthWriteEnable(vk, VK_FALSE);
    vkCmdSetDepthBiasEnable(vk, VK_FALSE);
    vkCmdSetStencilTestEnable(vk, VK_FALSE);
    KIT_PROC(kit, vkCmdSetVertexInputEXT)(vk, 0, NULL, 0, NULL);
    KIT_PROC(kit, vkCmdSetPolygonModeEXT)(vk, VK_POLYGON_MODE_FILL);
    KIT_PROC(kit, vkCmdSetRasterizationSamplesEXT)(vk, VK_SAMPLE_COUNT_1_BIT);
    KIT_PROC(kit, vkCmdSetSampleMaskEXT)(vk, VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){1});
    KIT_PROC(kit, vkCmdSetAlphaToCoverageEnableEXT)(vk, VK_FALSE);
    KIT_PROC(kit, vkCmdSetColorBlendEnableEXT)(vk, 0, 1, &(VkBool32){VK_FALSE});
    KIT_PROC(kit, vkCmdSetColorWriteMaskEXT)(vk, 0, 1, &(VkColorComponentFlags){0xf});
}

/* Shader objects take the place of a pipeline, and a pipeline takes theirs. */
SCENE(shader_objects)
{
    Features features = {SHADER_OBJECT_FEATURES, NULL, {VK_TRUE}};
    Stage *stage =
        STAGE_OPEN({.device_extensions = NAMES(SHADER_OBJECT_EXTENSION), .device_next = &features},
                   .modern = true, .dynamic_rendering = true);
    KitGraphicsInfo codes = stage_describe_pipeline(stage, NULL);
    uint64_t vertex = create_shader(stage, "Corners", VK_SHADER_STAGE_VERTEX_BIT, codes.vertex);
    uint64_t fragment = create_shader(stage, "Tint", VK_SHADER_STAGE_FRAGMENT_BIT, codes.fragment);
    uint64_t compute =
        create_shader(stage, "Sums", VK_SHADER_STAGE_COMPUTE_BIT, stage_get_compute_code());

    Commands *commands = stage->commands;
    begin(commands, ONCE);
    begin_pass(commands, 0);
    draws(commands, stage->red, 0, 1);
    note(commands, "bind\tdraw\t?");
    bind_shader(commands, VK_SHADER_STAGE_VERTEX_BIT, vertex);
    bind_shader(commands, VK_SHADER_STAGE_FRAGMENT_BIT, fragment);
    bind_shader(commands, VK_SHADER_STAGE_GEOMETRY_BIT, 0);
    set_graphics_state(commands);
    draw(commands, 1);
    draw(commands, 2);
    draws(commands, stage->blue, 3, 1);
    end_pass(commands);
    accumulate(commands, 1);
    note(commands, "bind\tdispatch\t?");
    bind_shader(commands, VK_SHADER_STAGE_COMPUTE_BIT, compute);
    DO(commands, dispatch, vkCmdDispatch, 2, 1, 1);
    end_and_run(commands);
    stage_finish(stage);
}

static VkDeviceAddress create_scratch(Stage *stage, const VkMemoryRequirements *needs)
{
    if (needs->size == 0)
        return 0;
    VkDevice device = stage->kit.device;
    BufferUsage2 usage = {BUFFER_USAGE_2, NULL,
                          BUFFER_USAGE_2_PREPROCESS | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &usage, .size = needs->size};
    VkBuffer buffer;
    KIT_CHECK(vkCreateBuffer(device, &info, NULL, &buffer));

    VkMemoryRequirements own;
    vkGetBufferMemoryRequirements(device, buffer, &own);
    VkMemoryAllocateFlagsInfo addressable = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                             VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressable,
                                       own.size,
                                       __builtin_ctz(own.memoryTypeBits & needs->memoryTypeBits)};
    VkDeviceMemory memory;
    KIT_CHECK(vkAllocateMemory(device, &allocation, NULL, &memory));
    KIT_CHECK(vkBindBufferMemory(device, buffer, memory, 0));
    OWN(stage, vkFreeMemory, memory);
    OWN(stage, vkDestroyBuffer, buffer);
    return stage_address(stage, buffer);
}

/* Three draws or three dispatches: the same words serve as either. */
static GeneratedInfo describe_generated(Stage *stage, uint32_t token_type, VkFlags flags,
                                        const GeneratedPipelineInfo *pipeline)
{
    static const uint32_t sequences[3][4] = {{3, 1, 3}, {6, 2, 3}, {3, 3, 6}};
    const Kit *kit = &stage->kit;
    VkShaderStageFlags stages = token_type == GENERATED_TOKEN_DRAW
                                    ? VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT
                                    : VK_SHADER_STAGE_COMPUTE_BIT;
    GeneratedToken token = {GENERATED_TOKEN, .token_type = token_type};
    GeneratedLayoutInfo layout_info = {GENERATED_LAYOUT_INFO, NULL,          flags, stages,
                                       sizeof *sequences,     stage->layout, 1,     &token};
    uint64_t layout;
    KIT_CHECK(((CreateGeneratedLayout)kit_get_proc(kit, "vkCreateIndirectCommandsLayoutEXT"))(
        kit->device, &layout_info, NULL, &layout));
    OWN(stage, kit_get_proc(kit, "vkDestroyIndirectCommandsLayoutEXT"), layout);

    GeneratedNeedsInfo question = {GENERATED_NEEDS_INFO, pipeline, 0, layout, KIT_COUNT(sequences)};
    VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    ((GetGeneratedNeeds)kit_get_proc(kit, "vkGetGeneratedCommandsMemoryRequirementsEXT"))(
        kit->device, &question, &needs);
    KitBuffer input = stage_buffer(
        stage, sizeof sequences,
        VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, sequences);
    return (GeneratedInfo){GENERATED_INFO,
                           pipeline,
                           stages,
                           .layout = layout,
                           .input = stage_address(stage, input.handle),
                           .input_bytes = sizeof sequences,
                           .scratch = create_scratch(stage, &needs.memoryRequirements),
                           .scratch_bytes = needs.memoryRequirements.size,
                           .max_sequences = KIT_COUNT(sequences)};
}

SCENE(generated_commands)
{
    Features maintenance = {MAINTENANCE_5_FEATURES, NULL, {VK_TRUE}};
    Features features = {GENERATED_FEATURES, &maintenance, {VK_TRUE}};
    Stage *stage =
        STAGE_OPEN({.device_extensions = NAMES(GENERATED_EXTENSION, MAINTENANCE_5_EXTENSION),
                    .device_next = &features},
                   .modern = true, .dynamic_rendering = true);
    GeneratedPipelineInfo graphics = {GENERATED_PIPELINE_INFO, NULL, stage->red.handle};
    GeneratedPipelineInfo compute = {GENERATED_PIPELINE_INFO, NULL, stage->accumulate.handle};
    GeneratedInfo drawing = describe_generated(stage, GENERATED_TOKEN_DRAW, 0, &graphics);
    GeneratedInfo computing = describe_generated(stage, GENERATED_TOKEN_DISPATCH,
                                                 GENERATED_EXPLICIT_PREPROCESS, &compute);
    PreprocessGenerated preprocess =
        (PreprocessGenerated)kit_get_proc(&stage->kit, "vkCmdPreprocessGeneratedCommandsEXT");
    ExecuteGenerated generate =
        (ExecuteGenerated)kit_get_proc(&stage->kit, "vkCmdExecuteGeneratedCommandsEXT");

    Commands *commands = stage->commands;
    begin(commands, ONCE);
    begin_pass(commands, 0);
    bind_graphics(commands, stage->red);
    note(commands, "command\tdraw\tvkCmdExecuteGeneratedCommandsEXT");
    note_arguments(commands, "maxSequenceCount=3");
    generate(commands->vk, VK_FALSE, &drawing);
    end_pass(commands);

    bind_compute(commands, stage->accumulate);
    note(commands, "command\tother\tvkCmdPreprocessGeneratedCommandsEXT");
    preprocess(commands->vk, &computing, commands->vk);
    barrier(commands);
    note(commands, "command\tdispatch\tvkCmdExecuteGeneratedCommandsEXT");
    note_arguments(commands, "maxSequenceCount=3");
    generate(commands->vk, VK_TRUE, &computing);
    end_and_run(commands);
    stage_finish(stage);
}
