/* Work whose counters are known, and programs that count for themselves. */
#include "tests/workloads/scenes.h"
#include "tests/workloads/sizes.h"

#include <stdlib.h>

bool draw_sized(Commands *commands, uint32_t seed)
{
    if (!getenv(SIZED_DRAWS))
        return false;
    /* They cover the target as heavy draws do, but without the rounds of work. */
    const uint32_t rounds = 0;
    vkCmdPushConstants(commands->vk, commands->stage->layout, VK_SHADER_STAGE_ALL, sizeof rounds,
                       sizeof rounds, &rounds);
    vkCmdSetScissor(commands->vk, 0, 1,
                    &(VkRect2D){.extent = {SIZED_WIDTH(seed), SIZED_HEIGHT(seed)}});
    uint32_t vertices = 3 * (1 + seed % 3), instances = 1 + seed % 4;
    DO(commands, draw, vkCmdDraw, vertices, instances, HEAVY_VERTEX, seed);
    char arguments[128];
    snprintf(arguments, sizeof arguments,
             "vertexCount=%u instanceCount=%u firstVertex=%u firstInstance=%u", vertices, instances,
             HEAVY_VERTEX, seed);
    note_arguments(commands, arguments);
    return true;
}

/* Two draws are in every frame. Between them stands one that is in no other. */
SCENE(changing_draws)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *commands = stage->commands;
    for (uint32_t frame = 0; frame < CHANGING_FRAMES; frame++) {
        begin(commands, ONCE);
        begin_pass(commands, 0);
        draws(commands, stage->red, 1, 1);
        draw(commands, CHANGING_SEED + frame);
        draw(commands, 2);
        end_pass(commands);
        end_and_run(commands);
    }
    stage_finish(stage);
}

SCENE(many_draws)
{
    Stage *stage = STAGE_OPEN(0);
    for (uint32_t frame = 0; frame < 2; frame++) {
        begin(stage->commands, ONCE);
        paint(stage->commands, 0, MANY_DRAWS);
        end_and_run(stage->commands);
    }
    stage_finish(stage);
}

/* New buffers with nothing in them: alone in a submit, and before one with work. */
SCENE(empty_buffers)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *empty = new_primary(stage, 0);
    for (uint32_t frame = 0; frame < 2; frame++) {
        begin(empty, ONCE);
        end(empty);
        SUBMIT(stage, {{{empty, frame ? record_frame(stage->commands, ONCE, 1) : NULL}}},
               .fence = stage->fence);
        kit_wait_and_reset(&stage->kit, stage->fence);
    }
    stage_finish(stage);
}

/* Each queue has work of its own, submitted twice. It sets no push constants, with which lavapipe
 * 22 needs a graphics pipeline even on the test layer's compute queue. */
SCENE(every_queue)
{
    Stage *stage = STAGE_OPEN({.every_queue_family = true});
    const uint32_t queues[] = {
        0,
        stage_find_queue(stage, VK_QUEUE_COMPUTE_BIT, VK_QUEUE_GRAPHICS_BIT),
        stage_find_queue(stage, VK_QUEUE_TRANSFER_BIT,
                         VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT),
    };
    for (uint32_t i = 0; i < KIT_COUNT(queues); i++) {
        Commands *commands = new_primary(stage, queues[i]);
        begin(commands, 0);
        for (uint32_t groups = 5 + i; i < 2 && groups < 20; groups += 10) {
            note(commands, "bind\tdispatch\t%s", stage->idle.name);
            vkCmdBindPipeline(commands->vk, VK_PIPELINE_BIND_POINT_COMPUTE, stage->idle.handle);
            DO(commands, dispatch, vkCmdDispatch, groups, 1, 1);
            note(commands, "argument\tgroupCountX\t%u", groups);
        }
        VkBuffer buffer =
            stage_buffer(stage, 512,
                         VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, NULL)
                .handle;
        barrier(commands);
        DO(commands, transfer, vkCmdCopyBuffer, buffer, buffer, 1, &(VkBufferCopy){0, 256, 256});
        end(commands);
        for (uint32_t frame = 0; frame < 2; frame++) {
            SUBMIT(stage, {{{commands}}}, .queue = queues[i], .fence = stage->fence);
            kit_wait_and_reset(&stage->kit, stage->fence);
        }
    }
    stage_finish(stage);
}

typedef struct {
    const char *label;
    VkQueryPool pool;
    VkQueryControlFlags flags;
    uint32_t used;
} OwnQueries;

static OwnQueries make_own(Commands *commands, VkQueryType type)
{
    const uint32_t count = 4;
    bool is_occlusion = type == VK_QUERY_TYPE_OCCLUSION;
    OwnQueries own = {is_occlusion ? OWN_OCCLUSION : OWN_STATISTICS,
                      stage_queries(commands->stage, type, count),
                      is_occlusion ? VK_QUERY_CONTROL_PRECISE_BIT : 0};
    DO(commands, other, vkCmdResetQueryPool, own.pool, 0, count);
    return own;
}

static void begin_own(Commands *commands, const OwnQueries *own)
{
    begin_label(commands, own->label);
    vkCmdBeginQuery(commands->vk, own->pool, own->used, own->flags);
}

static void end_own(Commands *commands, OwnQueries *own)
{
    vkCmdEndQuery(commands->vk, own->pool, own->used++);
    end_label(commands);
}

static void print_own(const Stage *stage, const OwnQueries *own)
{
    for (uint32_t i = 0; i < own->used; i++) {
        uint64_t result;
        KIT_CHECK(vkGetQueryPoolResults(stage->kit.device, own->pool, i, 1, sizeof result, &result,
                                        sizeof result,
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
        if (!result)
            kit_fail("%s %u counted nothing", own->label, i);
        print_fact(own->label, result);
    }
}

static void play_own_queries(bool inherits)
{
    VkPhysicalDeviceFeatures features = {.occlusionQueryPrecise = VK_TRUE,
                                         .pipelineStatisticsQuery = VK_TRUE,
                                         .inheritedQueries = inherits};
    Stage *stage = STAGE_OPEN({.features = &features});
    Commands *commands = stage->commands;
    begin(commands, 0);
    OwnQueries samples = make_own(commands, VK_QUERY_TYPE_OCCLUSION);
    OwnQueries vertices = make_own(commands, VK_QUERY_TYPE_PIPELINE_STATISTICS);

    /* In the middle of one pipeline's draws, alone and one within the other. */
    begin_pass(commands, 0);
    draws(commands, stage->red, 0, 2);
    begin_own(commands, &samples);
    draw(commands, 2);
    end_own(commands, &samples);
    draw(commands, 3);
    begin_own(commands, &vertices);
    draw(commands, 4);
    begin_own(commands, &samples);
    draw(commands, 5);
    end_own(commands, &samples);
    end_own(commands, &vertices);
    draws(commands, stage->blue, 6, 2);
    end_pass(commands);

    /* Around a whole pass, begun and ended among dispatches. */
    for (OwnQueries *own = &samples; own; own = own == &samples ? &vertices : NULL) {
        accumulate(commands, 1);
        begin_own(commands, own);
        accumulate(commands, 2);
        if (inherits) {
            stage->in_pass.occlusionQueryEnable = own == &samples;
            stage->in_pass.queryFlags = own->flags;
            stage->in_pass.pipelineStatistics =
                own == &vertices ? VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT : 0;
            begin_pass(commands, SECONDARIES);
            EXECUTE(commands, record_draws(stage, 0, 10, 2));
            end_pass(commands);
        } else {
            paint(commands, 10, 2);
        }
        end_own(commands, own);
    }
    accumulate(commands, 3);
    paint(commands, 20, 2);
    end(commands);

    for (uint32_t frame = 0; frame < 2; frame++) {
        run(commands);
        print_own(stage, &samples);
        print_own(stage, &vertices);
    }
    stage_finish(stage);
}

SCENE(labelled_queries)
{
    play_own_queries(false);
}

SCENE(inherited_queries)
{
    play_own_queries(true);
}

/* It reads the driver's first counter for a frame, under the profiling lock. */
SCENE(own_counters)
{
    VkPhysicalDeviceHostQueryResetFeatures reset = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES, .hostQueryReset = VK_TRUE};
    VkPhysicalDevicePerformanceQueryFeaturesKHR features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR, &reset, VK_TRUE};
    Stage *stage = STAGE_OPEN({.api_version = VK_API_VERSION_1_2,
                               .device_extensions = NAMES(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME),
                               .device_next = &features});
    const Kit *kit = &stage->kit;
    /* The validation layer learns of the counters only from this call. */
    VkPerformanceCounterKHR first = {VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR};
    KIT_CHECK(
        ((PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)vkGetInstanceProcAddr(
            kit->instance, "vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR"))(
            kit->physical_device, kit->queues[0].family, &(uint32_t){1}, &first, NULL));
    VkQueryPoolPerformanceCreateInfoKHR counters = {
        VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, NULL, kit->queues[0].family, 1,
        &(uint32_t){0}};
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, &counters, 0,
                                  VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR, 1};
    VkQueryPool pool;
    KIT_CHECK(vkCreateQueryPool(kit->device, &info, NULL, &pool));
    OWN(stage, vkDestroyQueryPool, pool);
    vkResetQueryPool(kit->device, pool, 0, 1);

    VkAcquireProfilingLockInfoKHR lock = {VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
    if (KIT_PROC(kit, vkAcquireProfilingLockKHR)(kit->device, &lock) != VK_SUCCESS)
        kit_fail("somebody else holds the profiling lock");
    Commands *commands = stage->commands;
    begin(commands, ONCE);
    vkCmdBeginQuery(commands->vk, pool, 0, 0);
    paint(commands, 0, 3);
    vkCmdEndQuery(commands->vk, pool, 0);
    end_and_run(commands);
    VkPerformanceCounterResultKHR result;
    KIT_CHECK(
        vkGetQueryPoolResults(kit->device, pool, 0, 1, sizeof result, &result, sizeof result, 0));
    print_fact("counter", result.uint64);
    KIT_CHECK(vkResetCommandBuffer(commands->vk, 0));
    KIT_PROC(kit, vkReleaseProfilingLockKHR)(kit->device);
    stage_finish(stage);
}
