/* Command buffers that are used more than once, several at a time, or inside one another. */
#include "tests/workloads/extensions.h"
#include "tests/workloads/scenes.h"

/* Recorded once, and submitted again the moment that it has ended. */
SCENE(prerecorded)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *even = record_frame(new_primary(stage, 0), 0, 1);
    Commands *odd = record_frame(new_primary(stage, 0), 0, 2);
    for (uint32_t frame = 0; frame < 24; frame++)
        run(frame % 3 == 2 ? odd : even);
    stage_finish(stage);
}

/* Every way to start a buffer afresh, with more or less in it than before. */
SCENE(rerecorded)
{
    Stage *stage = STAGE_OPEN(0);
    const Kit *kit = &stage->kit;
    Commands *commands = new_primary(stage, 0);
    const uint32_t sizes[] = {3, 300, 1, 0, 40};
    for (uint32_t frame = 0; frame < 12; frame++) {
        /* This recording is abandoned, ended or not. */
        begin(commands, 0);
        begin_label(commands, "Abandoned");
        paint(commands, 0, 2);
        if (frame % 4 == 0) {
            end_label(commands);
            end(commands);
        } else if (frame % 4 == 1) {
            KIT_CHECK(vkResetCommandBuffer(commands->vk, 0));
        } else if (frame % 4 == 2) {
            KIT_CHECK(vkResetCommandPool(kit->device, commands->pool,
                                         VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT));
        } else {
            free_commands(commands);
            commands->vk =
                kit_allocate_commands(kit, commands->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        }
        begin(commands, frame % 2 ? ONCE : 0);
        paint(commands, frame, sizes[frame % KIT_COUNT(sizes)]);
        end_and_run(commands);
    }
    stage_finish(stage);
}

/* One buffer in flight many times: in successive calls, in several batches, twice in a batch. */
SCENE(simultaneous)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *again = record_frame(new_primary(stage, 0), SIMULTANEOUS, 1);
    Commands *other = record_frame(new_primary(stage, 0), ONCE, 2);
    for (uint32_t frame = 0; frame < 12; frame++)
        SUBMIT(stage, {{{again}}});
    SUBMIT(stage, {{{again, again}}});
    SUBMIT(stage, {{{again}}, {{again, other, again, again}}, {{again}}}, 3);
    KIT_CHECK(vkQueueWaitIdle(stage->kit.queue));
    stage_finish(stage);
}

static void play_batches(Stage *stage, bool submit2)
{
    Commands *frames[4];
    for (uint32_t i = 0; i < KIT_COUNT(frames); i++)
        frames[i] = record_frame(new_primary(stage, 0), 0, i);
    Commands *empty = new_primary(stage, 0);
    begin(empty, 0);
    end(empty);
    VkSemaphore first = stage_semaphore(stage, VK_SEMAPHORE_TYPE_BINARY);
    VkSemaphore second = stage_semaphore(stage, VK_SEMAPHORE_TYPE_BINARY);

    for (uint32_t round = 0; round < 2; round++) {
        SUBMIT(stage,
               {{{frames[0], empty, frames[1]}, .signal = first},
                {.wait = first, .signal = second},
                {{frames[2]}, .wait = second}},
               3, .submit2 = submit2);
        SUBMIT(stage, {{{frames[3]}}, {.signal = first}}, 2, .submit2 = submit2);
        SUBMIT(stage, {{.wait = first}}, .submit2 = submit2);
        KIT_CHECK(vkQueueSubmit(stage->kit.queue, 0, NULL, stage->fence));
        kit_wait_and_reset(&stage->kit, stage->fence);
    }
    run(empty);
    stage_finish(stage);
}

/* Several batches in a call, and batches and calls that have no command buffers. */
SCENE(batches)
{
    play_batches(STAGE_OPEN(0), false);
}

SCENE(batches2)
{
    play_batches(STAGE_OPEN(.modern = true), true);
}

static Commands *record_work_outside(Stage *stage, VkCommandBufferUsageFlags usage)
{
    Commands *commands = new_secondary(stage);
    begin_secondary(commands, usage, NULL);
    begin_label(commands, "Outside");
    accumulate(commands, 2);
    end_label(commands);
    fill(commands, stage->results.handle, 9);
    end(commands);
    return commands;
}

/* Inside and outside a pass; kept while the primary is recorded again; freed before it, at once. */
SCENE(secondaries)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *kept = record_draws(stage, 0, 0, 3);
    Commands *outside = record_work_outside(stage, 0);
    Commands *commands = stage->commands;
    for (uint32_t frame = 0; frame < 4; frame++) {
        Commands *fresh = record_draws(stage, 0, 10 * frame, frame * frame * 20);
        begin(commands, 0);
        accumulate(commands, 1);
        EXECUTE(commands, outside);
        begin_label(commands, "Around");
        begin_pass(commands, SECONDARIES);
        EXECUTE(commands, kept, fresh);
        end_pass(commands);
        end_label(commands);
        paint(commands, 5, 1);
        end_and_run(commands);
        run(commands);
        free_commands(fresh);
    }
    stage_finish(stage);
}

/* Several times in one primary, and in two primaries that are in flight together. */
SCENE(secondaries_repeated)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *again = record_draws(stage, SIMULTANEOUS, 0, 2);
    Commands *outside = record_work_outside(stage, SIMULTANEOUS);
    Commands *primaries[2];
    for (uint32_t i = 0; i < KIT_COUNT(primaries); i++) {
        Commands *commands = primaries[i] = new_primary(stage, 0);
        begin(commands, i ? SIMULTANEOUS : 0);
        begin_pass(commands, SECONDARIES);
        EXECUTE(commands, again, again);
        EXECUTE(commands, again);
        end_pass(commands);
        EXECUTE(commands, outside, outside);
        paint(commands, 7, 2);
        end(commands);
    }
    SUBMIT(stage, {{{primaries[0], primaries[1], primaries[1]}}});
    run(primaries[1]);
    stage_finish(stage);
}

/* Three deep, between inline draws; the innermost is freed first. */
SCENE(secondaries_nested)
{
    Features features = {NESTED_FEATURES, NULL, {VK_TRUE, VK_TRUE, VK_TRUE}};
    Stage *stage =
        STAGE_OPEN({.device_extensions = NAMES(NESTED_EXTENSION), .device_next = &features},
                   .modern = true, .dynamic_rendering = true);
    stage->inherited_rendering.flags = RENDERING_CONTENTS_INLINE;
    Commands *innermost = record_draws(stage, 0, 0, 2);
    Commands *repeated = record_draws(stage, SIMULTANEOUS, 5, 1);
    Commands *inner = innermost;
    for (uint32_t level = 1; level < 3; level++) {
        Commands *outer = new_secondary(stage);
        begin_secondary(outer, 0, &stage->in_pass);
        draws(outer, stage->red, 10 * level, 1);
        begin_label(outer, "Deeper");
        EXECUTE(outer, inner, repeated);
        end_label(outer);
        draws(outer, stage->red, 10 * level + 1, 1);
        end(outer);
        inner = outer;
    }
    Commands *commands = stage->commands;
    begin(commands, 0);
    begin_pass(commands, SECONDARIES | RENDERING_CONTENTS_INLINE);
    draws(commands, stage->red, 40, 1);
    EXECUTE(commands, inner);
    draws(commands, stage->red, 41, 1);
    end_pass(commands);
    end_and_run(commands);
    run(commands);
    free_commands(innermost);
    stage_finish(stage);
}
