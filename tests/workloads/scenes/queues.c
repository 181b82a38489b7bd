/* Several queues and threads, and work that ends late or never. */
#include "tests/workloads/extensions.h"
#include "tests/workloads/scenes.h"

#include <pthread.h>
#include <unistd.h>

#define THREADS 8

typedef struct {
    Stage *stage;
    uint32_t transfer;
    uint32_t compute;
} Queues;

static Queues open_queues(bool modern)
{
    Stage *stage = STAGE_OPEN({.every_queue_family = true}, .modern = modern);
    return (Queues){
        stage,
        stage_find_queue(stage, VK_QUEUE_TRANSFER_BIT,
                         VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT),
        stage_find_queue(stage, VK_QUEUE_COMPUTE_BIT, VK_QUEUE_GRAPHICS_BIT),
    };
}

/* Passes the results between families. Both queues record it. */
static void hand_over(Commands *commands, uint32_t from, uint32_t to)
{
    const VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkBufferMemoryBarrier buffer = {VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                    NULL,
                                    VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    commands->kit->queues[from].family,
                                    commands->kit->queues[to].family,
                                    commands->stage->results.handle,
                                    0,
                                    VK_WHOLE_SIZE};
    DO(commands, barrier, vkCmdPipelineBarrier, everything, everything, 0, 0, NULL, 1, &buffer, 0,
       NULL);
}

/* In each frame the results go from the main queue to a transfer-only one, to a compute-only one,
 * and back, with a semaphore at each step. */
static void play_relay(bool timeline, uint64_t shortfall, bool apart)
{
    Queues queues = open_queues(timeline);
    Stage *stage = queues.stage;
    const uint32_t route[] = {0, queues.transfer, queues.compute, 0};
    const uint32_t last = KIT_COUNT(route) - 1;
    Commands *legs[KIT_COUNT(route)];
    VkSemaphore semaphores[KIT_COUNT(route)];
    for (uint32_t i = 0; i <= last; i++) {
        Commands *commands = legs[i] = new_primary(stage, route[i]);
        begin(commands, 0);
        if (i > 0)
            hand_over(commands, route[i - 1], route[i]);
        if (route[i] == 0)
            paint(commands, i, 2);
        if (route[i] != queues.transfer)
            accumulate(commands, 1 + i);
        VkBufferCopy region = {0, 4096 * (i + 1), 256};
        DO(commands, transfer, vkCmdCopyBuffer, stage->results.handle, stage->results.handle, 1,
           &region);
        if (i < last)
            hand_over(commands, route[i], route[i + 1]);
        else
            barrier(commands);
        end(commands);
        semaphores[i] = timeline && i > 0 ? semaphores[0] : stage_semaphore(stage, timeline);
    }

    uint64_t value = 0;
    for (uint32_t frame = 0; frame < 6; frame++) {
        for (uint32_t i = 0; i <= last; i++) {
            Batch batch = {{legs[i]},
                           .wait = i > 0 ? semaphores[i - 1] : NULL,
                           .signal = i < last ? semaphores[i] : NULL};
            if (timeline) {
                batch.wait_value = i > 0 ? value - shortfall : 0;
                batch.signal_value = i < last ? value += 2 : 0;
            }
            Batch parts[] = {{.wait = batch.wait, .wait_value = batch.wait_value},
                             {{legs[i]}},
                             {.signal = batch.signal, .signal_value = batch.signal_value}};
            uint32_t count = apart ? KIT_COUNT(parts) : 1;
            for (uint32_t part = 0; part < count; part++) {
                /* By then the profiler has seen the work finish, or has not. */
                if (part == 2 && frame % 3 == 0)
                    KIT_CHECK(vkQueueWaitIdle(stage->kit.queues[route[i]].handle));
                SUBMIT(stage, {apart ? parts[part] : batch}, .queue = route[i],
                       .submit2 = timeline && frame % 2,
                       .fence = i == last && part + 1 == count ? stage->fence : NULL);
            }
            if (i > 0)
                printf("link\t%u\t%u\n", route[i - 1], route[i]);
        }
        kit_wait_and_reset(&stage->kit, stage->fence);
    }
    stage_finish(stage);
}

SCENE(queues)
{
    play_relay(false, 0, false);
}

SCENE(queues_timeline)
{
    play_relay(true, 0, false);
}

/* Each waits for less than was signalled, which is as good. */
SCENE(queues_lower_waits)
{
    play_relay(true, 1, false);
}

/* Waits and signals in calls of their own, as Direct3D 12 has them. */
SCENE(queues_apart)
{
    play_relay(true, 0, true);
}

/* A transfer-only queue cannot reset queries, and here the host gets no chance to either: one
 * buffer is in flight many times. */
SCENE(transfer_repeats)
{
    Queues queues = open_queues(false);
    Stage *stage = queues.stage;
    Commands *again = record_transfer(stage, queues.transfer, SIMULTANEOUS);
    for (uint32_t frame = 0; frame < 8; frame++)
        SUBMIT(stage, {{{again}}}, .queue = queues.transfer);
    SUBMIT(stage, {{{again, again}}, {{again}}}, 2, .queue = queues.transfer);
    KIT_CHECK(vkDeviceWaitIdle(stage->kit.device));
    stage_finish(stage);
}

typedef struct {
    pthread_t thread;
    Commands *commands;
    uint32_t number;
    VkBuffer buffer;
} Worker;

static void run_workers(Worker *workers, uint32_t count, void *(*work)(void *))
{
    for (uint32_t i = 0; i < count; i++) {
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            kit_fail("cannot start a thread");
    }
    for (uint32_t i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
}

static void *feed_queue(void *data)
{
    Worker *worker = data;
    Commands *commands = worker->commands;
    VkFence fence = kit_create_fence(commands->kit, false);
    for (uint32_t i = 0; i < 20; i++) {
        begin(commands, ONCE);
        if (worker->number == 0)
            paint(commands, i, 2);
        VkBufferCopy region = {0, 256, 4 * (i + 1)};
        DO(commands, transfer, vkCmdCopyBuffer, worker->buffer, worker->buffer, 1, &region);
        barrier(commands);
        end(commands);
        SUBMIT(commands->stage, {{{commands}}}, .queue = worker->number, .fence = fence);
        kit_wait_and_reset(commands->kit, fence);
    }
    vkDestroyFence(commands->kit->device, fence, NULL);
    return NULL;
}

/* A thread for each queue, with no lock: nobody else may touch a queue, a profiler included. */
SCENE(queue_threads)
{
    Queues queues = open_queues(false);
    Stage *stage = queues.stage;
    Worker workers[] = {{.number = 0}, {.number = queues.transfer}, {.number = queues.compute}};
    for (uint32_t i = 0; i < KIT_COUNT(workers); i++) {
        const VkBufferUsageFlags usage =
            VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
        workers[i].commands = new_primary(stage, workers[i].number);
        workers[i].buffer = stage_buffer(stage, 512, usage, NULL).handle;
    }
    run_workers(workers, KIT_COUNT(workers), feed_queue);
    stage_finish(stage);
}

static void *record_share(void *data)
{
    Worker *worker = data;
    Commands *commands = worker->commands;
    char name[32];
    snprintf(name, sizeof name, "Worker %u", worker->number);
    pthread_setname_np(pthread_self(), name);
    KIT_NAME(commands->kit, COMMAND_BUFFER, commands->vk, name);

    begin_secondary(commands, 0, &commands->stage->in_pass);
    for (uint32_t i = 0; i < 8; i++) {
        snprintf(name, sizeof name, "Part %u of %u", i, worker->number);
        begin_label(commands, name);
        draws(commands, i % 2 ? commands->stage->red : commands->stage->blue,
              100 * worker->number + 5 * i, 5);
        end_label(commands);
    }
    end(commands);
    return NULL;
}

/* New threads record each frame's secondaries, and are gone before it is submitted. */
SCENE(recording_threads)
{
    Stage *stage = STAGE_OPEN(0);
    Commands *secondaries[THREADS + 1] = {0};
    Worker workers[THREADS];
    for (uint32_t i = 0; i < THREADS; i++)
        workers[i] = (Worker){.commands = secondaries[i] = new_secondary(stage), .number = i};
    for (uint32_t frame = 0; frame < 3; frame++) {
        run_workers(workers, THREADS, record_share);
        begin(stage->commands, ONCE);
        begin_pass(stage->commands, SECONDARIES);
        execute(stage->commands, secondaries);
        end_pass(stage->commands);
        end_and_run(stage->commands);
    }
    stage_finish(stage);
}

/* The queue is held up until the program has submitted much more, so it hangs if anything makes it
 * wait for the GPU. */
SCENE(late_signal)
{
    Stage *stage = STAGE_OPEN(.modern = true);
    VkSemaphore semaphore = stage_semaphore(stage, VK_SEMAPHORE_TYPE_TIMELINE);
    Commands *again = record_frame(new_primary(stage, 0), SIMULTANEOUS, 1);
    SUBMIT(stage, {{{again}, .wait = semaphore, .wait_value = 1}});
    for (uint32_t frame = 0; frame < 40; frame++)
        SUBMIT(stage, {{{frame % 4 ? again : record_frame(new_primary(stage, 0), ONCE, frame)}}});
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, semaphore, 1};
    KIT_CHECK(vkSignalSemaphore(stage->kit.device, &signal));
    KIT_CHECK(vkDeviceWaitIdle(stage->kit.device));
    stage_finish(stage);
}

/* It destroys the device as soon as its own last signal has come, with no fence and no idling. */
SCENE(last_signal)
{
    Stage *stage = STAGE_OPEN(.modern = true);
    VkSemaphore semaphore = stage_semaphore(stage, VK_SEMAPHORE_TYPE_TIMELINE);
    stage_print_output(stage);
    /* A profiler that is still following earlier work would see this one finish too. */
    usleep(20000);
    const uint64_t value = 1;
    SUBMIT(stage, {{.signal = semaphore, .signal_value = value}});
    VkSemaphoreWaitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                &semaphore, &value};
    KIT_CHECK(vkWaitSemaphores(stage->kit.device, &wait, UINT64_MAX));
    stage_close(stage);
}

/* It exits while its last submit still waits. */
SCENE(never_signalled)
{
    Stage *stage = STAGE_OPEN(.modern = true);
    stage_require_software(stage);
    VkSemaphore semaphore = stage_semaphore(stage, VK_SEMAPHORE_TYPE_TIMELINE);
    run_frames(stage, 3);
    stage_print_output(stage);
    gate_pass("hang");
    SUBMIT(stage, {{{record_frame(stage->commands, ONCE, 9)}, .wait = semaphore, .wait_value = 1}},
           .never_ends = true);
    stage_abandon(stage);
}

/* Needs the test layer, whose extension and command no profiler can know. */
SCENE(lost_device)
{
    Stage *stage = STAGE_OPEN({.device_extensions = NAMES(FAULT_EXTENSION)});
    VkDevice device = stage->kit.device;
    run_frames(stage, 3);
    stage_print_output(stage);
    gate_pass("lose");

    ((void (*)(VkDevice))kit_get_proc(&stage->kit, FAULT_LOSE_DEVICE_COMMAND))(device);
    SUBMIT(stage, {{{record_frame(stage->commands, ONCE, 9)}}}, .fence = stage->fence,
           .never_ends = true);
    print_fact("wait", -vkWaitForFences(device, 1, &stage->fence, VK_TRUE, UINT64_MAX));
    VkSubmitInfo refused = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                            .pCommandBuffers = &record_frame(new_primary(stage, 0), 0, 1)->vk};
    print_fact("submit", -vkQueueSubmit(stage->kit.queue, 1, &refused, NULL));
    print_fact("idle", -vkDeviceWaitIdle(device));
    stage_close(stage);
}

/* One buffer that is pending on two queues at once, beside new ones that are not. */
SCENE(twin_queues)
{
    Stage *stage = STAGE_OPEN({.twin_queue = true}, .modern = true);
    VkSemaphore semaphore = stage_semaphore(stage, VK_SEMAPHORE_TYPE_TIMELINE);
    Commands *shared = new_primary(stage, 0);
    begin(shared, SIMULTANEOUS);
    barrier(shared);
    barrier(shared);
    end(shared);
    for (uint64_t round = 1; round <= 4; round++) {
        for (uint32_t i = 0; i < 4; i++)
            SUBMIT(stage, {{{shared}, .wait = semaphore, .wait_value = round}}, .queue = i % 2);
        VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, semaphore,
                                        round};
        KIT_CHECK(vkSignalSemaphore(stage->kit.device, &signal));
        KIT_CHECK(vkDeviceWaitIdle(stage->kit.device));
        run_frames(stage, 1);
    }
    stage_finish(stage);
}
