/* Labels and names at their worst. */
#include "tests/workloads/scenes.h"

#include <stdlib.h>
#include <string.h>

static void name_anyhow(const Stage *stage, VkObjectType type, uint64_t handle, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                          type, handle, name};
    KIT_CHECK(stage->kit.set_name(stage->kit.device, &info));
}

/* Each text names a label, a pass, a buffer, a queue and a pipeline, for one frame. The journal
 * cannot hold these texts, so it leaves the labels out. */
SCENE(odd_names)
{
    const size_t huge_bytes = 1 << 20;
    char *huge = kit_alloc(huge_bytes + 1, 1);
    /* The first byte puts every later character across a round number of bytes. */
    huge[0] = 'h';
    for (size_t i = 1; i + 2 <= huge_bytes; i += 2)
        memcpy(huge + i, "\xc3\xa9", 2); // NOLINT(bugprone-not-null-terminated-result)
    const char *const texts[] = {
        "", huge, "bad \xff\xfe\xc3 bytes", "a,\"b\"\n<i>%s%n\033[2J", "Überlicht 影", NULL};

    Stage *stage = STAGE_OPEN(0);
    Commands *commands = stage->commands;
    Pipeline pipeline = {stage->red.handle, "?"};
    for (uint32_t i = 0; i < KIT_COUNT(texts); i++) {
        name_anyhow(stage, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline.handle, texts[i]);
        name_anyhow(stage, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)stage->pass, texts[i]);
        name_anyhow(stage, VK_OBJECT_TYPE_COMMAND_BUFFER, (uint64_t)commands->vk, texts[i]);
        name_anyhow(stage, VK_OBJECT_TYPE_QUEUE, (uint64_t)stage->kit.queue, texts[i]);
        begin(commands, ONCE);
        kit_begin_label(&stage->kit, commands->vk, texts[i]);
        begin_pass(commands, 0);
        draws(commands, pipeline, i, 1);
        end_pass(commands);
        kit_end_label(&stage->kit, commands->vk);
        end_and_run(commands);
    }
    stage_finish(stage);
    free(huge);
}

/* Deeper than a tree can be, with a draw at each level on the way down and up. */
SCENE(deep_labels)
{
    const uint32_t depth = 150;
    Stage *stage = STAGE_OPEN(0);
    Commands *commands = stage->commands;
    begin(commands, ONCE);
    begin_pass(commands, 0);
    for (uint32_t i = 0; i < depth; i++) {
        begin_label(commands, "Level");
        draws(commands, stage->red, i, 1);
    }
    for (uint32_t i = 0; i < depth; i++) {
        end_label(commands);
        draw(commands, depth + i);
    }
    end_pass(commands);
    end_and_run(commands);
    stage_finish(stage);
}

/* Labels that cross into and out of passes, command buffers and submits. */
SCENE(spanning_labels)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *parts[3];
    for (uint32_t i = 0; i < KIT_COUNT(parts); i++) {
        parts[i] = new_primary(stage, 0);
        begin(parts[i], 0);
    }
    begin_label(parts[0], "Across submits");
    accumulate(parts[0], 1);
    begin_label(parts[0], "Across buffers");
    paint(parts[0], 0, 1);

    begin_pass(parts[1], 0);
    draws(parts[1], stage->red, 1, 1);
    end_label(parts[1]);
    draw(parts[1], 2);
    begin_label(parts[1], "Out of the pass");
    draw(parts[1], 3);
    end_pass(parts[1]);
    accumulate(parts[1], 2);
    end_label(parts[1]);

    accumulate(parts[2], 3);
    end_label(parts[2]);
    accumulate(parts[2], 4);
    for (uint32_t i = 0; i < KIT_COUNT(parts); i++)
        end(parts[i]);

    for (uint32_t frame = 0; frame < 2; frame++) {
        SUBMIT(stage, {{{parts[0], parts[1]}}});
        run(parts[2]);
    }
    stage_finish(stage);
}

/* Two frames under a label of the queue, and one after it. */
SCENE(queue_labels)
{
    Stage *stage = STAGE_OPEN(0);
    const Kit *kit = &stage->kit;
    VkDebugUtilsLabelEXT label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, "Level"};
    KIT_PROC(kit, vkQueueBeginDebugUtilsLabelEXT)(kit->queue, &label);
    run_frames(stage, 2);
    KIT_PROC(kit, vkQueueEndDebugUtilsLabelEXT)(kit->queue);
    run_frames(stage, 1);
    stage_finish(stage);
}

/* Closed too often, and then left open in every frame. A label that is begun again takes the place
 * of the forgotten one, or each frame would be deeper than the last. */
SCENE(unbalanced_labels)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *commands = stage->commands;
    begin(commands, ONCE);
    end_label(commands);
    paint(commands, 0, 1);
    begin_label(commands, "Closed twice");
    paint(commands, 1, 1);
    end_label(commands);
    end_label(commands);
    paint(commands, 2, 1);
    end_and_run(commands);
    for (uint32_t frame = 0; frame < 3; frame++) {
        begin(commands, ONCE);
        if (frame > 0)
            note(commands, "end-label");
        begin_label(commands, "Left open");
        paint(commands, frame, 1);
        end_and_run(commands);
    }
    stage_finish(stage);
}

/* Pipelines that get their names after all their work is done. */
SCENE(late_names)
{
    Stage *stage = STAGE_OPEN(0);
    KitGraphicsInfo info = stage_describe_pipeline(stage, NULL);
    Pipeline unnamed = {stage_pipeline(stage, &info).handle, "Named late"};
    Pipeline renamed = {stage->blue.handle, "Renamed"};
    Commands *commands = stage->commands;
    begin(commands, ONCE);
    begin_pass(commands, 0);
    draws(commands, unnamed, 0, 2);
    draws(commands, renamed, 2, 2);
    end_pass(commands);
    end_and_run(commands);
    gate_pass("name");
    KIT_NAME(&stage->kit, PIPELINE, unnamed.handle, unnamed.name);
    KIT_NAME(&stage->kit, PIPELINE, renamed.handle, renamed.name);
    stage_finish(stage);
}

/* Each frame's pipeline is destroyed at once, so that the next may get its handle. Every other one
 * has no name, and must not inherit one. */
SCENE(reused_handles)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *commands = stage->commands;
    for (uint32_t frame = 0; frame < 16; frame++) {
        char name[32];
        snprintf(name, sizeof name, "Generation %u", frame);
        KitGraphicsInfo info = stage_describe_pipeline(stage, frame % 2 ? NULL : name);
        Pipeline pipeline = {kit_create_graphics_pipeline(&stage->kit, &info),
                             frame % 2 ? "?" : name};
        begin(commands, ONCE);
        begin_pass(commands, 0);
        draws(commands, pipeline, frame, 1);
        end_pass(commands);
        end_and_run(commands);
        vkDestroyPipeline(stage->kit.device, pipeline.handle, NULL);
    }
    stage_finish(stage);
}
