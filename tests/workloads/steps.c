#include "tests/workloads/steps.h"

#include "tests/workloads/sizes.h"

#include <string.h>

void barrier(Commands *commands)
{
    note(commands, "command\tbarrier\tvkCmdPipelineBarrier");
    kit_barrier(commands->vk, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

void transition(Commands *commands, const KitImage *image, VkImageLayout from, VkImageLayout to)
{
    note(commands, "command\tbarrier\tvkCmdPipelineBarrier");
    kit_transition(commands->vk, image->handle, image->aspect, from, to);
}

void begin_pass(Commands *commands, VkRenderingFlags flags)
{
    const Stage *stage = commands->stage;
    const VkRect2D whole_target = {.extent = stage->target.extent};
    if (stage->options.dynamic_rendering) {
        VkRenderingAttachmentInfo color = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL,
                                           stage->target.view, VK_IMAGE_LAYOUT_GENERAL};
        VkRenderingInfo info = {VK_STRUCTURE_TYPE_RENDERING_INFO,     .flags = flags,
                                .renderArea = whole_target,           .layerCount = 1,
                                .viewMask = stage->options.view_mask, .colorAttachmentCount = 1,
                                .pColorAttachments = &color};
        if (!(flags & VK_RENDERING_RESUMING_BIT))
            barrier(commands);
        vkCmdBeginRendering(commands->vk, &info);
    } else {
        VkRenderPassBeginInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, stage->pass,
                                      stage->framebuffer, whole_target};
        vkCmdBeginRenderPass(commands->vk, &info,
                             flags & SECONDARIES ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                                 : VK_SUBPASS_CONTENTS_INLINE);
    }
    note(commands, "pass");
}

void end_pass(Commands *commands)
{
    if (commands->stage->options.dynamic_rendering)
        vkCmdEndRendering(commands->vk);
    else
        vkCmdEndRenderPass(commands->vk);
    note(commands, "end-pass");
}

void push_seed(Commands *commands, uint32_t seed)
{
    /* Some milliseconds on a CPU, and some hundred microseconds on a GPU. */
    bool is_cpu = strstr(commands->kit->properties.deviceName, "llvmpipe");
    uint32_t scale = commands->stage->target.extent.width / STAGE_SIZE;
    const uint32_t push[] = {seed, is_cpu ? 4000 / scale / scale : 60000};
    vkCmdPushConstants(commands->vk, commands->stage->layout, VK_SHADER_STAGE_ALL, 0, sizeof push,
                       push);
}

void bind_graphics(Commands *commands, Pipeline pipeline)
{
    note(commands, "bind\tdraw\t%s", pipeline.name);
    vkCmdBindPipeline(commands->vk, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline.handle);
    kit_set_viewport(commands->vk, (VkRect2D){.extent = commands->stage->target.extent});
    push_seed(commands, 0);
}

void bind_compute(Commands *commands, Pipeline pipeline)
{
    const Stage *stage = commands->stage;
    note(commands, "bind\tdispatch\t%s", pipeline.name);
    vkCmdBindPipeline(commands->vk, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
    vkCmdBindDescriptorSets(commands->vk, VK_PIPELINE_BIND_POINT_COMPUTE, stage->layout, 0, 1,
                            &stage->set.handle, 0, NULL);
    push_seed(commands, 0);
}

void draw(Commands *commands, uint32_t seed)
{
    if (draw_sized(commands, seed))
        return;
    DO(commands, draw, vkCmdDraw, 3, 1, 0, seed);
    note(commands, "argument\tfirstInstance\t%u", seed);
}

void draws(Commands *commands, Pipeline pipeline, uint32_t first_seed, uint32_t count)
{
    bind_graphics(commands, pipeline);
    for (uint32_t i = 0; i < count; i++)
        draw(commands, first_seed + i);
}

void heavy_draw(Commands *commands)
{
    DO(commands, draw, vkCmdDraw, 3, 1, HEAVY_VERTEX, 0);
    note(commands, "heavy");
}

void paint(Commands *commands, uint32_t first_seed, uint32_t count)
{
    begin_pass(commands, 0);
    draws(commands, commands->stage->red, first_seed, count);
    end_pass(commands);
}

void accumulate(Commands *commands, uint32_t groups)
{
    bind_compute(commands, commands->stage->accumulate);
    DO(commands, dispatch, vkCmdDispatch, groups, 1, 1);
    note(commands, "argument\tgroupCountX\t%u", groups);
    if (groups == HEAVY_GROUPS)
        note(commands, "heavy");
    barrier(commands);
}

void fill(Commands *commands, VkBuffer buffer, uint32_t value)
{
    DO(commands, transfer, vkCmdFillBuffer, buffer, 1024, 256, value);
    barrier(commands);
}

void clear(Commands *commands, const KitImage *image, float value)
{
    VkClearColorValue color = {{value, value / 2, value / 4, 0}};
    VkImageSubresourceRange everything = {image->aspect, 0, 1, 0, image->layers};
    DO(commands, transfer, vkCmdClearColorImage, image->handle, VK_IMAGE_LAYOUT_GENERAL, &color, 1,
       &everything);
    barrier(commands);
}

Commands *record_draws(Stage *stage, VkCommandBufferUsageFlags usage, uint32_t first_seed,
                       uint32_t count)
{
    Commands *commands = new_secondary(stage);
    begin_secondary(commands, usage, &stage->in_pass);
    draws(commands, stage->blue, first_seed, count);
    end(commands);
    return commands;
}

Commands *record_frame(Commands *commands, VkCommandBufferUsageFlags usage, uint32_t seed)
{
    begin(commands, usage);
    begin_label(commands, "Frame");
    paint(commands, seed * 3, 3);
    end_label(commands);
    accumulate(commands, 1 + seed % 8);
    end(commands);
    return commands;
}

Commands *record_transfer(Stage *stage, uint32_t queue, VkCommandBufferUsageFlags usage)
{
    KitBuffer buffer = stage_buffer(
        stage, 512, VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, NULL);
    Commands *commands = new_primary(stage, queue);
    begin(commands, usage);
    DO(commands, transfer, vkCmdCopyBuffer, buffer.handle, buffer.handle, 1,
       &(VkBufferCopy){0, 256, 256});
    barrier(commands);
    end(commands);
    return commands;
}

void run_frames(Stage *stage, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        run(record_frame(stage->commands, ONCE, i));
}
