#include "tests/bench/load.h"

#include "engine/agent/clock.h"
#include "engine/wire/each.h"
#include "tests/bench/median.h"
#include "tests/bench/rig.h"

#include <math.h>
#include <pthread.h>

#define LONG_RUN_FRAMES 10000

typedef struct {
    VkCommandBuffer *buffers;
    VkQueryPool queries; /* a start, then the end of each command */
    VkFence done;
    bool in_flight;
    bool measured;
} Slot;

typedef struct {
    Load *load;
    GThread *thread;
    VkCommandPool pools[WORKLOAD_FRAMES_IN_FLIGHT];
    uint32_t first_buffer, buffer_count;
    int64_t busy_ns; /* in the last frame */
} Worker;

struct Load {
    const Kit *kit;
    const Shape *shape;
    uint32_t cost;

    Rig rig;
    Screen *screen;
    uint64_t frame;

    Slot slots[WORKLOAD_FRAMES_IN_FLIGHT];
    uint32_t current;
    uint64_t *ticks;
    GArray *heavy_ns;

    Worker *workers; /* the first is the calling thread */
    uint32_t worker_count;
    pthread_barrier_t rendezvous; /* before and after the recording of each frame */
    bool stopping;
};

static void record_command(const Load *load, VkCommandBuffer commands, uint32_t index)
{
    const Shape *shape = load->shape;
    if (index % shape->bind_every == 0)
        vkCmdBindPipeline(commands,
                          shape->is_compute ? VK_PIPELINE_BIND_POINT_COMPUTE
                                            : VK_PIPELINE_BIND_POINT_GRAPHICS,
                          load->rig.pipelines[(load->frame * shape->commands + index) /
                                              shape->bind_every % load->rig.pipeline_count]);

    const WorkloadConstants constants = workload_get_constants(shape, index, load->cost);
    vkCmdPushConstants(commands, load->rig.layout, VK_SHADER_STAGE_ALL, 0, sizeof constants,
                       &constants);
    if (shape->is_compute)
        vkCmdDispatch(commands, 1, 1, 1);
    else
        vkCmdDraw(commands, 3, 1, 0, 0);
}

static void record_buffer(const Load *load, uint32_t buffer)
{
    const Shape *shape = load->shape;
    const Slot *slot = &load->slots[load->current];
    const VkPipelineStageFlagBits end = VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
    VkCommandBuffer commands = slot->buffers[buffer];

    kit_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    if (slot->queries && buffer == 0) {
        vkCmdResetQueryPool(commands, slot->queries, 0, shape->commands + 1);
        vkCmdWriteTimestamp(commands, end, slot->queries, 0);
    }
    if (shape->is_compute) {
        kit_barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, load->rig.layout, 0, 1,
                                &load->rig.set.handle, 0, NULL);
    } else {
        rig_begin_pass(&load->rig, commands);
        kit_set_viewport(commands, (VkRect2D){.extent = load->rig.target.extent});
    }

    uint32_t count = shape->commands / shape->buffers;
    for (uint32_t index = buffer * count; index < (buffer + 1) * count; index++) {
        if (shape->has_new_labels) {
            char text[48];
            g_snprintf(text, sizeof text, "Object %" G_GUINT64_FORMAT,
                       load->frame * shape->commands + index);
            kit_begin_label(load->kit, commands, text);
        }
        record_command(load, commands, index);
        if (shape->has_new_labels)
            kit_end_label(load->kit, commands);
        if (slot->queries)
            vkCmdWriteTimestamp(commands, end, slot->queries, index + 1);
    }

    if (!shape->is_compute)
        vkCmdEndRenderPass(commands);
    KIT_CHECK(vkEndCommandBuffer(commands));
}

static void record_share(Worker *worker)
{
    const Load *load = worker->load;
    int64_t start_ns = drt_now_ns();
    KIT_CHECK(vkResetCommandPool(load->kit->device, worker->pools[load->current], 0));
    for (uint32_t i = 0; i < worker->buffer_count; i++)
        record_buffer(load, worker->first_buffer + i);
    worker->busy_ns = drt_now_ns() - start_ns;
}

static void meet(Load *load)
{
    if (load->worker_count > 1)
        pthread_barrier_wait(&load->rendezvous);
}

static void *work(void *data)
{
    Worker *worker = data;
    for (meet(worker->load); !worker->load->stopping; meet(worker->load)) {
        record_share(worker);
        meet(worker->load);
    }
    return NULL;
}

/* Waits for the slot's last frame. Its timestamps are then ready, so reading them stalls nothing.
 */
static void retire(Load *load, Slot *slot)
{
    const Kit *kit = load->kit;
    if (!slot->in_flight)
        return;
    slot->in_flight = false;
    kit_wait_and_reset(kit, slot->done);
    if (!slot->queries)
        return;

    uint32_t count = load->shape->commands + 1, heavy = load->shape->heavy_index;
    KIT_CHECK(vkGetQueryPoolResults(kit->device, slot->queries, 0, count,
                                    count * sizeof *load->ticks, load->ticks, sizeof *load->ticks,
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    if (heavy && slot->measured) {
        uint64_t valid = UINT64_MAX >> (64 - kit->queues[0].timestamp_bits);
        double duration_ns = (double)((load->ticks[heavy + 1] - load->ticks[heavy]) & valid) *
                             kit->properties.limits.timestampPeriod;
        g_array_append_val(load->heavy_ns, duration_ns);
    }
}

/* Returns the time spent in recording and submitting. */
static int64_t draw_frame(Load *load, bool measured)
{
    const Shape *shape = load->shape;
    load->current = (load->current + 1) % WORKLOAD_FRAMES_IN_FLIGHT;
    Slot *slot = &load->slots[load->current];
    retire(load, slot);

    meet(load);
    record_share(&load->workers[0]);
    meet(load);

    int64_t start_ns = drt_now_ns();
    uint32_t each = shape->buffers / shape->submits;
    for (uint32_t i = 0; i < shape->submits; i++)
        kit_submit(load->kit->queue, each, &slot->buffers[i * each],
                   i + 1 == shape->submits ? slot->done : VK_NULL_HANDLE);
    int64_t busy_ns = drt_now_ns() - start_ns;
    if (load->screen)
        screen_present(load->screen);
    load->frame++;
    slot->in_flight = true;
    slot->measured = measured;

    for (uint32_t i = 0; i < load->worker_count; i++)
        busy_ns += load->workers[i].busy_ns;
    return busy_ns;
}

LoadTimes load_run(Load *load, uint32_t cost, uint32_t warm_up, uint32_t frames)
{
    load->cost = cost;
    g_array_set_size(load->heavy_ns, 0);
    for (uint32_t i = 0; i < warm_up; i++)
        draw_frame(load, false);

    /* As much work is in flight when the clock starts as when it stops. */
    int64_t start_ns = drt_now_ns(), busy_ns = 0;
    double early_rss_bytes = NAN;
    for (uint32_t i = 0; i < frames; i++) {
        if (i == frames / 10 && frames >= LONG_RUN_FRAMES)
            early_rss_bytes = workload_get_peak_rss_bytes();
        busy_ns += draw_frame(load, true);
    }
    int64_t elapsed_ns = drt_now_ns() - start_ns;

    for (int i = 0; i < WORKLOAD_FRAMES_IN_FLIGHT; i++)
        retire(load, &load->slots[i]);
    return (LoadTimes){
        .frame_ms = elapsed_ns / 1e6 / frames,
        .cpu_ms = busy_ns / 1e6 / frames,
        .heavy_ns = median((double *)load->heavy_ns->data, load->heavy_ns->len),
        .rss_growth_bytes = workload_get_peak_rss_bytes() - early_rss_bytes,
    };
}

static void create_slots(Load *load, bool timestamps)
{
    const Kit *kit = load->kit;
    if (timestamps && !kit->queues[0].timestamp_bits)
        kit_unsupported("%s has no timestamps", kit->properties.deviceName);
    VkQueryPoolCreateInfo queries = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = load->shape->commands + 1,
    };
    load->ticks = g_new(uint64_t, queries.queryCount);
    load->heavy_ns = g_array_new(FALSE, FALSE, sizeof(double));
    for (Slot *slot = load->slots; slot < load->slots + WORKLOAD_FRAMES_IN_FLIGHT; slot++) {
        slot->buffers = g_new(VkCommandBuffer, load->shape->buffers);
        slot->done = kit_create_fence(kit, false);
        if (timestamps)
            KIT_CHECK(vkCreateQueryPool(kit->device, &queries, NULL, &slot->queries));
    }
}

static void create_workers(Load *load)
{
    const Kit *kit = load->kit;
    load->worker_count = load->shape->threaded ? load->shape->buffers : 1;
    load->workers = g_new0(Worker, load->worker_count);
    pthread_barrier_init(&load->rendezvous, NULL, load->worker_count);

    uint32_t share = load->shape->buffers / load->worker_count;
    for (uint32_t i = 0; i < load->worker_count; i++) {
        Worker *worker = &load->workers[i];
        *worker = (Worker){.load = load, .first_buffer = i * share, .buffer_count = share};
        for (int slot = 0; slot < WORKLOAD_FRAMES_IN_FLIGHT; slot++) {
            worker->pools[slot] = kit_create_command_pool(kit, kit->queues[0].family);
            for (uint32_t buffer = i * share; buffer < (i + 1) * share; buffer++)
                load->slots[slot].buffers[buffer] = kit_allocate_commands(
                    kit, worker->pools[slot], VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        }
        if (i > 0)
            worker->thread = g_thread_new("recording", work, worker);
    }
}

Load *load_new(const Kit *kit, const Shape *shape, Screen *screen, bool timestamps)
{
    Load *load = g_new0(Load, 1);
    load->kit = kit;
    load->shape = shape;
    load->screen = screen;
    rig_init(&load->rig, kit, shape->is_compute, MAX(shape->pipelines, WORKLOAD_MATERIALS));
    create_slots(load, timestamps);
    create_workers(load);
    return load;
}

void load_free(Load *load)
{
    const Kit *kit = load->kit;
    load->stopping = true;
    meet(load);
    DRT_FOR_EACH (Worker, worker, load->workers, load->worker_count) {
        if (worker->thread)
            g_thread_join(worker->thread);
        for (int slot = 0; slot < WORKLOAD_FRAMES_IN_FLIGHT; slot++)
            vkDestroyCommandPool(kit->device, worker->pools[slot], NULL);
    }
    pthread_barrier_destroy(&load->rendezvous);

    for (Slot *slot = load->slots; slot < load->slots + WORKLOAD_FRAMES_IN_FLIGHT; slot++) {
        vkDestroyQueryPool(kit->device, slot->queries, NULL);
        vkDestroyFence(kit->device, slot->done, NULL);
        g_free(slot->buffers);
    }
    rig_finish(&load->rig);
    g_array_unref(load->heavy_ns);
    g_free(load->ticks);
    g_free(load->workers);
    g_free(load);
}
