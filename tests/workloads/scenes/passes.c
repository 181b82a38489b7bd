/* Passes that leave a profiler little room for commands of its own. */
#include "tests/workloads/scenes.h"

#define SUBPASSES 3
#define SUSPENDS VK_RENDERING_SUSPENDING_BIT
#define RESUMES VK_RENDERING_RESUMING_BIT

static VkRenderPassBeginInfo create_subpasses(Stage *stage, const uint32_t *view_masks)
{
    const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    const VkPipelineStageFlags output = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    const VkAccessFlags access =
        VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
    VkAttachmentDescription2 attachment = {VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2,
                                           .format = STAGE_FORMAT, .samples = 1,
                                           .initialLayout = general, .finalLayout = general};
    VkAttachmentReference2 color = {VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2, .layout = general};
    VkSubpassDescription2 subpasses[SUBPASSES];
    VkSubpassDependency2 dependencies[SUBPASSES];
    for (uint32_t i = 0; i < SUBPASSES; i++) {
        subpasses[i] = (VkSubpassDescription2){VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
                                               .viewMask = view_masks[i], .colorAttachmentCount = 1,
                                               .pColorAttachments = &color};
        dependencies[i] = (VkSubpassDependency2){VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2,
                                                 NULL,
                                                 i ? i - 1 : VK_SUBPASS_EXTERNAL,
                                                 i,
                                                 output,
                                                 output,
                                                 access,
                                                 access};
    }
    VkRenderPassCreateInfo2 info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
                                    .attachmentCount = 1,
                                    .pAttachments = &attachment,
                                    .subpassCount = SUBPASSES,
                                    .pSubpasses = subpasses,
                                    .dependencyCount = SUBPASSES,
                                    .pDependencies = dependencies};
    VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .renderArea.extent = stage->target.extent};
    KIT_CHECK(vkCreateRenderPass2(stage->kit.device, &info, NULL, &pass.renderPass));
    pass.framebuffer = kit_create_framebuffer(&stage->kit, pass.renderPass, stage->target.extent, 1,
                                              &stage->target.view);
    OWN(stage, vkDestroyRenderPass, pass.renderPass);
    OWN(stage, vkDestroyFramebuffer, pass.framebuffer);
    return pass;
}

static void fill_subpass(Commands *commands, VkRenderPass pass, uint32_t subpass, Pipeline pipeline,
                         bool by_secondary)
{
    if (!by_secondary) {
        draws(commands, pipeline, 10 * subpass, 2);
        return;
    }
    VkCommandBufferInheritanceInfo inheritance = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                  NULL, pass, subpass};
    Commands *secondary = new_secondary(commands->stage);
    begin_secondary(secondary, 0, &inheritance);
    draws(secondary, pipeline, 10 * subpass, 2);
    end(secondary);
    EXECUTE(commands, secondary);
}

/* Inline subpasses alternate with those that allow only secondaries: first one way round, with
 * the original commands, and then the other, with their second forms. */
static void play_subpasses(Stage *stage, const uint32_t *view_masks)
{
    static const char *const names[SUBPASSES] = {"First", "Second", "Third"};
    VkRenderPassBeginInfo pass = create_subpasses(stage, view_masks);
    Pipeline pipelines[SUBPASSES];
    for (uint32_t i = 0; i < SUBPASSES; i++) {
        KitGraphicsInfo info = stage_describe_pipeline(stage, names[i]);
        info.render_pass = pass.renderPass;
        info.subpass = i;
        pipelines[i] = stage_pipeline(stage, &info);
    }

    Commands *commands = stage->commands;
    const VkSubpassEndInfo ending = {VK_STRUCTURE_TYPE_SUBPASS_END_INFO};
    begin(commands, 0);
    for (uint32_t second_form = 0; second_form < 2; second_form++) {
        barrier(commands);
        note(commands, "pass");
        for (uint32_t i = 0; i < SUBPASSES; i++) {
            bool by_secondary = (i + second_form) % 2;
            VkSubpassBeginInfo next = {VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO, NULL,
                                       by_secondary ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                                    : VK_SUBPASS_CONTENTS_INLINE};
            if (i == 0 && second_form)
                vkCmdBeginRenderPass2(commands->vk, &pass, &next);
            else if (i == 0)
                vkCmdBeginRenderPass(commands->vk, &pass, next.contents);
            else if (second_form)
                DO(commands, other, vkCmdNextSubpass2, &next, &ending);
            else
                DO(commands, other, vkCmdNextSubpass, next.contents);
            fill_subpass(commands, pass.renderPass, i, pipelines[i], by_secondary);
        }
        if (second_form)
            vkCmdEndRenderPass2(commands->vk, &ending);
        else
            vkCmdEndRenderPass(commands->vk);
        note(commands, "end-pass");
    }
    end_and_run(commands);
    run(commands);
}

SCENE(subpasses)
{
    Stage *stage = STAGE_OPEN(.modern = true);
    play_subpasses(stage, (uint32_t[SUBPASSES]){0});
    stage_finish(stage);
}

/* Enough draws that their queries, one for each view, cross from one pool to the next. */
static void play_views(Stage *stage)
{
    Commands *secondary = record_draws(stage, 0, 500, 3);
    Commands *commands = stage->commands;
    begin(commands, 0);
    paint(commands, 0, 400);
    begin_pass(commands, SECONDARIES);
    EXECUTE(commands, secondary);
    end_pass(commands);
    barrier(commands);
    accumulate(commands, 1);
    end_and_run(commands);
    run(commands);
}

/* Three views, and then subpasses that each have another number of them. */
SCENE(multiview)
{
    Stage *stage = STAGE_OPEN(.modern = true, .view_mask = 0x7);
    play_views(stage);
    play_subpasses(stage, (uint32_t[SUBPASSES]){0x1, 0x7, 0x5});
    stage_finish(stage);
}

SCENE(multiview_dynamic)
{
    Stage *stage = STAGE_OPEN(.modern = true, .dynamic_rendering = true, .view_mask = 0xd);
    play_views(stage);
    stage_finish(stage);
}

static void paint_part(Commands *commands, VkRenderingFlags flags, uint32_t seed)
{
    begin_pass(commands, flags);
    draws(commands, commands->stage->red, seed, 2);
    end_pass(commands);
}

/* One pass in four parts and three buffers, with work before and after it. */
static void record_parts(Stage *stage, VkCommandBufferUsageFlags usage, Commands **parts)
{
    for (uint32_t i = 0; i < 3; i++) {
        parts[i] = new_primary(stage, 0);
        begin(parts[i], usage);
    }
    accumulate(parts[0], 1);
    paint_part(parts[0], SUSPENDS, 0);
    paint_part(parts[0], RESUMES | SUSPENDS, 10);
    paint_part(parts[1], RESUMES | SUSPENDS, 20);
    paint_part(parts[2], RESUMES, 30);
    accumulate(parts[2], 2);
    for (uint32_t i = 0; i < 3; i++)
        end(parts[i]);
}

SCENE(suspended)
{
    Stage *stage = STAGE_OPEN(.modern = true, .dynamic_rendering = true);
    Commands *parts[3];
    record_parts(stage, 0, parts);
    Commands *empty = new_primary(stage, 0);
    begin(empty, 0);
    end(empty);
    for (uint32_t frame = 0; frame < 2; frame++) {
        SUBMIT(stage, {{{parts[0], parts[1], parts[2]}}}, .submit2 = frame);
        KIT_CHECK(vkQueueWaitIdle(stage->kit.queue));
    }
    /* A buffer with nothing in it may stand between two parts. */
    SUBMIT(stage, {{{parts[0], empty, parts[2]}}}, .fence = stage->fence);
    kit_wait_and_reset(&stage->kit, stage->fence);
    stage_finish(stage);
}

/* The whole pass twice in a batch, the second time without its middle. */
SCENE(suspended_repeated)
{
    Stage *stage = STAGE_OPEN(.modern = true, .dynamic_rendering = true);
    Commands *parts[3];
    record_parts(stage, SIMULTANEOUS, parts);
    Commands *other[3];
    record_parts(stage, 0, other);
    SUBMIT(stage, {{{parts[0], parts[1], parts[2], parts[0], parts[2]}}});
    /* Only the last part repeats here, so its queries must be reset before the pass begins. */
    SUBMIT(stage, {{{parts[0], parts[2], other[0], parts[2]}}});
    KIT_CHECK(vkQueueWaitIdle(stage->kit.queue));
    stage_finish(stage);
}

static Commands *record_named(Commands *commands, const char *name, VkCommandBufferUsageFlags usage,
                              uint32_t draw_count)
{
    KIT_NAME(commands->kit, COMMAND_BUFFER, commands->vk, name);
    begin(commands, usage);
    begin_pass(commands, 0);
    draws(commands, commands->stage->red, 0, draw_count);
    if (!draw_count)
        heavy_draw(commands);
    end_pass(commands);
    end(commands);
    return commands;
}

/* Until the gate "stop", submits one buffer that is new each time among others that are recorded
 * once, the parts of a suspended pass among them. */
SCENE(lifetimes)
{
    Stage *stage = STAGE_OPEN(.modern = true, .dynamic_rendering = true);
    Commands *small = record_named(new_primary(stage, 0), "Small", 0, 3);
    Commands *heavy = record_named(new_primary(stage, 0), "Heavy", 0, 0);
    Commands *large = record_named(new_primary(stage, 0), "Large", SIMULTANEOUS, 100);
    Commands *parts[3];
    record_parts(stage, 0, parts);
    KIT_NAME(&stage->kit, COMMAND_BUFFER, parts[1]->vk, "Middle");
    print_fact("recorded", 1);
    do {
        Commands *new = record_named(stage->commands, "New", ONCE, 100);
        SUBMIT(stage, {{{small, heavy, new, parts[0], parts[1], parts[2], large}}},
               .fence = stage->fence);
        kit_wait_and_reset(&stage->kit, stage->fence);
    } while (!gate_is_open("stop"));
    stage_finish(stage);
}
