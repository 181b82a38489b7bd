/* Every form of draw and dispatch, each with arguments that no other has. */
#include "tests/workloads/scenes.h"

#include "paint.mesh.h"

typedef struct {
    uint32_t count;
    uint32_t unused[3];
    VkDrawIndirectCommand plain[4];
    VkDrawIndexedIndirectCommand indexed[4];
    VkDispatchIndirectCommand groups[4]; /* for mesh draws too */
    uint32_t byte_count;
    uint32_t indices[16];
} Arguments;

#define AT(member) offsetof(Arguments, member)
#define STRIDE(member) sizeof((Arguments){0}.member[0])

static VkBuffer create_arguments(Stage *stage)
{
    static const Arguments arguments = {
        .count = 2,
        .plain = {{3, 1, 30}, {6, 2, 60}, {3, 3, 90}, {3, 1, 120}},
        .indexed = {{3, 1, 0, 150}, {6, 2, 3, 180}, {3, 1, 6, 210}, {3, 1, 0, 240}},
        .groups = {{2, 1, 1}, {3, 2, 1}, {4, 1, 1}, {1, 1, 1}},
        .byte_count = 4 + 6 * 12,
        .indices = {3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17},
    };
    return stage_buffer(stage, sizeof arguments,
                        VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT,
                        &arguments)
        .handle;
}

static Commands *begin_draws(Stage *stage, Pipeline pipeline, VkBuffer arguments)
{
    Commands *commands = stage->commands;
    begin(commands, ONCE);
    begin_pass(commands, 0);
    bind_graphics(commands, pipeline);
    vkCmdBindIndexBuffer(commands->vk, arguments, AT(indices), VK_INDEX_TYPE_UINT32);
    return commands;
}

static void finish_draws(Commands *commands)
{
    end_pass(commands);
    end_and_run(commands);
    stage_finish(commands->stage);
}

static const VkPhysicalDeviceFeatures multi_draw = {.multiDrawIndirect = VK_TRUE};

SCENE(draws)
{
    Stage *stage = STAGE_OPEN({.features = &multi_draw}, .modern = true, .dynamic_rendering = true);
    VkBuffer buffer = create_arguments(stage);
    Commands *commands = begin_draws(stage, stage->red, buffer);
    DO(commands, draw, vkCmdDraw, 6, 2, 9, 4);
    note_arguments(commands, "vertexCount=6 instanceCount=2 firstVertex=9 firstInstance=4");
    DO(commands, draw, vkCmdDrawIndexed, 9, 2, 6, -3, 5);
    note_arguments(commands, "indexCount=9 instanceCount=2 firstIndex=6 vertexOffset=-3 "
                             "firstInstance=5");
    DO(commands, draw, vkCmdDraw, 0, 0, 0, 0);
    note_arguments(commands, "vertexCount=0 instanceCount=0");
    DO(commands, draw, vkCmdDrawIndirect, buffer, AT(plain), 3, STRIDE(plain));
    note_arguments(commands, "drawCount=3 stride=16 offset=16");
    DO(commands, draw, vkCmdDrawIndexedIndirect, buffer, AT(indexed), 2, STRIDE(indexed));
    note_arguments(commands, "drawCount=2 stride=20");
    DO(commands, draw, vkCmdDrawIndirectCount, buffer, AT(plain), buffer, AT(count), 4,
       STRIDE(plain));
    note_arguments(commands, "maxDrawCount=4");
    DO(commands, draw, vkCmdDrawIndexedIndirectCount, buffer, AT(indexed), buffer, AT(count), 3,
       STRIDE(indexed));
    note_arguments(commands, "maxDrawCount=3");

    VkClearAttachment color = {VK_IMAGE_ASPECT_COLOR_BIT, 0, {.color = {{0.5f}}}};
    VkClearRect corner = {{.extent = {8, 8}}, 0, 1};
    DO(commands, transfer, vkCmdClearAttachments, 1, &color, 1, &corner);
    draw(commands, 1);
    finish_draws(commands);
}

/* Vulkan 1.0, calling by their extensions' names what later became core. */
SCENE(draws_by_extension)
{
    Stage *stage =
        STAGE_OPEN({.features = &multi_draw,
                    .instance_extensions = NAMES(VK_KHR_DEVICE_GROUP_CREATION_EXTENSION_NAME),
                    .device_extensions = NAMES(VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME,
                                               VK_KHR_DEVICE_GROUP_EXTENSION_NAME)});
    VkBuffer buffer = create_arguments(stage);
    Commands *commands = begin_draws(stage, stage->red, buffer);
    DO_PROC(commands, draw, vkCmdDrawIndirectCount, KHR, buffer, AT(plain), buffer, AT(count), 4,
            STRIDE(plain));
    DO_PROC(commands, draw, vkCmdDrawIndexedIndirectCount, KHR, buffer, AT(indexed), buffer,
            AT(count), 3, STRIDE(indexed));
    end_pass(commands);
    bind_compute(commands, stage->idle);
    DO_PROC(commands, dispatch, vkCmdDispatchBase, KHR, 0, 0, 0, 2, 1, 1);
    end_and_run(commands);
    stage_finish(stage);
}

/* Nothing but multi-draws, as from zink. */
SCENE(multi_draws)
{
    VkPhysicalDeviceMultiDrawFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT, .multiDraw = VK_TRUE};
    Stage *stage = STAGE_OPEN(
        {.device_extensions = NAMES(VK_EXT_MULTI_DRAW_EXTENSION_NAME), .device_next = &features},
        .modern = true, .dynamic_rendering = true);
    Commands *commands = begin_draws(stage, stage->red, create_arguments(stage));
    const VkMultiDrawInfoEXT plain[] = {{0, 3}, {9, 6}, {30, 3}};
    const VkMultiDrawIndexedInfoEXT indexed[] = {{0, 3, 60}, {3, 6, 90}};
    DO_PROC(commands, draw, vkCmdDrawMultiEXT, , 3, plain, 2, 5, sizeof *plain);
    note_arguments(commands, "drawCount=3 vertexCount=12 instanceCount=2");
    DO_PROC(commands, draw, vkCmdDrawMultiIndexedEXT, , 2, indexed, 4, 7, sizeof *indexed, NULL);
    note_arguments(commands, "drawCount=2 indexCount=9 instanceCount=4");
    DO_PROC(commands, draw, vkCmdDrawMultiEXT, , 0, NULL, 1, 0, sizeof *plain);
    note_arguments(commands, "drawCount=0");
    finish_draws(commands);
}

SCENE(byte_count_draw)
{
    VkPhysicalDeviceTransformFeedbackFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT,
        .transformFeedback = VK_TRUE};
    Stage *stage = STAGE_OPEN({.device_extensions = NAMES(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME),
                               .device_next = &features},
                              .modern = true);
    VkBuffer buffer = create_arguments(stage);
    Commands *commands = begin_draws(stage, stage->red, buffer);
    DO_PROC(commands, draw, vkCmdDrawIndirectByteCountEXT, , 2, 3, buffer, AT(byte_count), 4, 12);
    note_arguments(commands, "instanceCount=2 firstInstance=3 vertexStride=12");
    finish_draws(commands);
}

SCENE(mesh_draws)
{
    VkPhysicalDeviceMeshShaderFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, .meshShader = VK_TRUE};
    Stage *stage = STAGE_OPEN({.device_extensions = NAMES(VK_EXT_MESH_SHADER_EXTENSION_NAME),
                               .device_next = &features,
                               .features = &multi_draw},
                              .modern = true, .dynamic_rendering = true);
    KitGraphicsInfo info = stage_describe_pipeline(stage, "Meshlets");
    info.vertex = (KitCode){0};
    info.mesh = (KitCode)KIT_CODE(paint_mesh);
    VkBuffer buffer = create_arguments(stage);
    Commands *commands = begin_draws(stage, stage_pipeline(stage, &info), buffer);
    DO_PROC(commands, draw, vkCmdDrawMeshTasksEXT, , 5, 3, 2);
    note_arguments(commands, "groupCountX=5 groupCountY=3 groupCountZ=2");
    push_seed(commands, 1);
    DO_PROC(commands, draw, vkCmdDrawMeshTasksIndirectEXT, , buffer, AT(groups), 3, STRIDE(groups));
    note_arguments(commands, "drawCount=3 stride=12");
    push_seed(commands, 2);
    DO_PROC(commands, draw, vkCmdDrawMeshTasksIndirectCountEXT, , buffer, AT(groups), buffer,
            AT(count), 4, STRIDE(groups));
    note_arguments(commands, "maxDrawCount=4");
    draws(commands, stage->red, 0, 1);
    finish_draws(commands);
}

SCENE(dispatches)
{
    Stage *stage = STAGE_OPEN(.modern = true);
    VkBuffer buffer = create_arguments(stage);
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        NULL,
        VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
        {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
         .module = kit_create_shader(&stage->kit, stage_get_compute_code()), .pName = "main"},
        stage->layout};
    Pipeline based = {.name = "?"};
    KIT_CHECK(vkCreateComputePipelines(stage->kit.device, NULL, 1, &info, NULL, &based.handle));
    OWN(stage, vkDestroyPipeline, based.handle);
    vkDestroyShaderModule(stage->kit.device, info.stage.module, NULL);

    Commands *commands = stage->commands;
    begin(commands, ONCE);
    /* A graphics pipeline, bound later, must not be taken for the dispatch's. */
    bind_compute(commands, stage->accumulate);
    bind_graphics(commands, stage->red);
    DO(commands, dispatch, vkCmdDispatch, 2, 3, 4);
    note_arguments(commands, "groupCountX=2 groupCountY=3 groupCountZ=4");
    barrier(commands);
    DO(commands, dispatch, vkCmdDispatchIndirect, buffer, AT(groups));
    barrier(commands);
    bind_compute(commands, based);
    DO(commands, dispatch, vkCmdDispatchBase, 1, 2, 3, 4, 5, 6);
    note_arguments(commands, "groupCountX=4 groupCountY=5 groupCountZ=6 baseGroupX=1");
    begin_pass(commands, 0);
    draw(commands, 1);
    end_pass(commands);
    end_and_run(commands);
    stage_finish(stage);
}
