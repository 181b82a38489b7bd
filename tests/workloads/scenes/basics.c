/* Simple frames, and those in which the right time of a command is known. */
#include "tests/workloads/scenes.h"

#define HEAVY_FRAMES 12
#define HEAVY_DRAWS 10

/* One frame with every sort of row. */
SCENE(known)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *secondary = record_draws(stage, 0, 20, 2);
    Commands *commands = stage->commands;
    KIT_NAME(&stage->kit, COMMAND_BUFFER, commands->vk, "Main");
    KIT_NAME(&stage->kit, COMMAND_BUFFER, secondary->vk, "Details");
    KIT_NAME(&stage->kit, QUEUE, stage->kit.queue, "Graphics");

    begin(commands, ONCE);
    barrier(commands);
    fill(commands, stage->results.handle, 7);
    fill(commands, stage->results.handle, 8);
    begin_label(commands, "Scene");
    begin_pass(commands, 0);
    draws(commands, stage->red, 0, 2);
    draws(commands, stage->red, 2, 1);
    bind_graphics(commands, stage->blue);
    begin_label(commands, "Sky");
    draws(commands, stage->blue, 3, 1);
    draws(commands, stage->red, 4, 1);
    end_label(commands);
    end_pass(commands);
    end_label(commands);
    begin_label(commands, "Nothing");
    end_label(commands);
    bind_compute(commands, stage->idle);
    DO(commands, dispatch, vkCmdDispatch, 1, 1, 1);
    note_arguments(commands, "groupCountX=1");
    DO(commands, dispatch, vkCmdDispatch, 2, 1, 1);
    note_arguments(commands, "groupCountX=2");
    accumulate(commands, 3);
    begin_label(commands, "Post");
    accumulate(commands, 4);
    end_label(commands);
    begin_pass(commands, SECONDARIES);
    EXECUTE(commands, secondary);
    end_pass(commands);
    end_and_run(commands);
    stage_finish(stage);
}

/* Five frames of Vulkan 1.0. */
SCENE(plain)
{
    Stage *stage = STAGE_OPEN(0);
    run_frames(stage, 5);
    stage_finish(stage);
}

static uint32_t heavy_index(uint32_t frame)
{
    return frame * 7 % HEAVY_DRAWS;
}

/* One draw of ten is heavy, and it is another one in each frame. */
static void play_heavy(Stage *stage)
{
    Commands *commands = stage->commands;
    for (uint32_t frame = 0; frame < HEAVY_FRAMES; frame++) {
        uint32_t before = heavy_index(frame);
        begin(commands, ONCE);
        begin_pass(commands, 0);
        draws(commands, stage->red, 0, before);
        heavy_draw(commands);
        draws(commands, stage->red, before + 1, HEAVY_DRAWS - before - 1);
        end_pass(commands);
        end_and_run(commands);
    }
    stage_finish(stage);
}

SCENE(heavy)
{
    play_heavy(STAGE_OPEN(0));
}

/* A driver on the CPU shares these among its threads. */
SCENE(heavy_tiles)
{
    play_heavy(STAGE_OPEN(.size = 8 * STAGE_SIZE));
}

/* The same from one recording, so that results left from its previous run would show. */
SCENE(heavy_prerecorded)
{
    Stage *stage = STAGE_OPEN(0);
    const size_t stride = sizeof(VkDrawIndirectCommand);
    KitBuffer arguments =
        stage_buffer(stage, HEAVY_DRAWS * stride, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, NULL);
    Commands *commands = stage->commands;
    begin(commands, 0);
    begin_pass(commands, 0);
    bind_graphics(commands, stage->red);
    for (uint32_t i = 0; i < HEAVY_DRAWS; i++)
        DO(commands, draw, vkCmdDrawIndirect, arguments.handle, i * stride, 1, stride);
    end_pass(commands);
    end(commands);

    VkDrawIndirectCommand *each = arguments.mapped;
    for (uint32_t frame = 0; frame < HEAVY_FRAMES; frame++) {
        for (uint32_t i = 0; i < HEAVY_DRAWS; i++)
            each[i] = (VkDrawIndirectCommand){3, 1, i == heavy_index(frame) ? HEAVY_VERTEX : 3 * i};
        run(commands);
        printf("heavy\t%u\n", heavy_index(frame));
    }
    stage_finish(stage);
}

SCENE(heavy_dispatch)
{
    Stage *stage = STAGE_OPEN(0);
    for (uint32_t frame = 0; frame < HEAVY_FRAMES; frame++) {
        begin(stage->commands, ONCE);
        for (uint32_t i = 0; i < HEAVY_DRAWS; i++)
            accumulate(stage->commands, i == heavy_index(frame) ? HEAVY_GROUPS : 1 + i);
        end_and_run(stage->commands);
    }
    stage_finish(stage);
}

/* Times a heavy draw with timestamps of its own, for long enough that a faulty clock wraps. */
SCENE(self_timed)
{
    Stage *stage = STAGE_OPEN(0);
    uint32_t bits = stage->kit.queues[0].timestamp_bits;
    if (bits == 0)
        kit_unsupported("the main queue has no timestamps");
    VkQueryPool pool = stage_queries(stage, VK_QUERY_TYPE_TIMESTAMP, 2);
    Commands *commands = stage->commands;

    int64_t until_ns = now_ns() + 400000000;
    for (uint32_t frame = 0; frame < HEAVY_FRAMES || now_ns() < until_ns; frame++) {
        begin(commands, ONCE);
        clear(commands, &stage->target, 0);
        DO(commands, other, vkCmdResetQueryPool, pool, 0, 2);
        begin_pass(commands, 0);
        draws(commands, stage->red, 0, 1);
        vkCmdWriteTimestamp(commands->vk, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
        heavy_draw(commands);
        vkCmdWriteTimestamp(commands->vk, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 1);
        end_pass(commands);
        end_and_run(commands);

        uint64_t ticks[2];
        KIT_CHECK(vkGetQueryPoolResults(stage->kit.device, pool, 0, 2, sizeof ticks, ticks,
                                        sizeof *ticks,
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
        uint64_t elapsed = (ticks[1] - ticks[0]) & (UINT64_MAX >> (64 - bits));
        print_value("heavy_ns", elapsed * (double)stage->kit.properties.limits.timestampPeriod);
        print_value("ticks", ticks[1]);
    }
    stage_finish(stage);
}

/* Looks whether a heavy frame is done the moment that its submit returns. */
SCENE(impatient)
{
    Stage *stage = STAGE_OPEN(0);
    begin(stage->commands, 0);
    accumulate(stage->commands, HEAVY_GROUPS);
    end(stage->commands);
    for (uint32_t frame = 0; frame < 4; frame++) {
        SUBMIT(stage, {{{stage->commands}}}, .fence = stage->fence);
        print_value("done", vkGetFenceStatus(stage->kit.device, stage->fence) == VK_SUCCESS);
        kit_wait_and_reset(&stage->kit, stage->fence);
    }
    stage_finish(stage);
}

/* More draws in one pass than any pool of queries would be made for. */
SCENE(huge_pass)
{
    Stage *stage = STAGE_OPEN(0);
    begin(stage->commands, ONCE);
    paint(stage->commands, 0, 17000);
    end_and_run(stage->commands);
    stage_finish(stage);
}

/* Queries of the program's own are active around its draws, and their results are facts. */
SCENE(own_queries)
{
    VkPhysicalDeviceFeatures features = {.occlusionQueryPrecise = VK_TRUE,
                                         .pipelineStatisticsQuery = VK_TRUE};
    Stage *stage = STAGE_OPEN({.features = &features});
    VkQueryPool samples = stage_queries(stage, VK_QUERY_TYPE_OCCLUSION, 1);
    VkQueryPool vertices = stage_queries(stage, VK_QUERY_TYPE_PIPELINE_STATISTICS, 1);
    Commands *commands = stage->commands;
    begin(commands, 0);
    DO(commands, other, vkCmdResetQueryPool, samples, 0, 1);
    DO(commands, other, vkCmdResetQueryPool, vertices, 0, 1);
    vkCmdBeginQuery(commands->vk, vertices, 0, 0);
    begin_pass(commands, 0);
    vkCmdBeginQuery(commands->vk, samples, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    draws(commands, stage->red, 0, 5);
    vkCmdEndQuery(commands->vk, samples, 0);
    draws(commands, stage->blue, 5, 2);
    end_pass(commands);
    accumulate(commands, 2);
    vkCmdEndQuery(commands->vk, vertices, 0);
    const VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
    DO(commands, other, vkCmdCopyQueryPoolResults, samples, 0, 1, stage->results.handle, 2048, 8,
       flags);
    barrier(commands);
    end(commands);

    for (uint32_t frame = 0; frame < 2; frame++) {
        run(commands);
        uint64_t result;
        KIT_CHECK(vkGetQueryPoolResults(stage->kit.device, samples, 0, 1, 8, &result, 8, flags));
        print_fact("samples", result);
        KIT_CHECK(vkGetQueryPoolResults(stage->kit.device, vertices, 0, 1, 8, &result, 8, flags));
        print_fact("vertices", result);
    }
    stage_finish(stage);
}

/* Leaves out a barrier, to show that synchronisation validation is watching. */
SCENE(hazard)
{
    Stage *stage = STAGE_OPEN(0);
    begin(stage->commands, ONCE);
    DO(stage->commands, transfer, vkCmdFillBuffer, stage->results.handle, 1024, 256, 1);
    fill(stage->commands, stage->results.handle, 1);
    end_and_run(stage->commands);
    stage_finish(stage);
}
