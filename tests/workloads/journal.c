#include "tests/workloads/journal.h"

#include "tests/workloads/stage.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void note(Commands *commands, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vfprintf(commands->journal, format, args);
    va_end(args);
    fputc('\n', commands->journal);
}

void note_arguments(Commands *commands, const char *pairs)
{
    while (*pairs) {
        int name = strcspn(pairs, "=");
        int pair = strcspn(pairs, " ");
        note(commands, "argument\t%.*s\t%.*s", name, pairs, pair - name - 1, pairs + name + 1);
        pairs += pair + (pairs[pair] == ' ');
    }
}

void print_fact(const char *name, uint64_t value)
{
    printf("fact\t%s\t%" PRIu64 "\n", name, value);
}

void print_value(const char *name, int64_t value)
{
    printf("value\t%s\t%" PRId64 "\n", name, value);
}

/* Each has a pool of its own, so that any thread may record it. */
static Commands *new_commands(Stage *stage, uint32_t queue, VkCommandBufferLevel level)
{
    Commands *commands = kit_alloc(1, sizeof *commands);
    commands->stage = stage;
    commands->kit = &stage->kit;
    commands->pool = kit_create_command_pool(&stage->kit, stage->kit.queues[queue].family);
    commands->vk = kit_allocate_commands(&stage->kit, commands->pool, level);
    commands->next = stage->all_commands;
    stage->all_commands = commands;
    return commands;
}

Commands *new_primary(Stage *stage, uint32_t queue)
{
    return new_commands(stage, queue, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

Commands *new_secondary(Stage *stage)
{
    return new_commands(stage, 0, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
}

void free_commands(Commands *commands)
{
    vkFreeCommandBuffers(commands->kit->device, commands->pool, 1, &commands->vk);
    commands->vk = VK_NULL_HANDLE;
}

static void begin_with(Commands *commands, VkCommandBufferUsageFlags usage,
                       const VkCommandBufferInheritanceInfo *inheritance)
{
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage,
                                     .pInheritanceInfo = inheritance};
    KIT_CHECK(vkBeginCommandBuffer(commands->vk, &info));
    if (commands->journal)
        fclose(commands->journal);
    free(commands->text);
    commands->journal = open_memstream(&commands->text, &commands->text_bytes);
    note(commands, "buffer\t%s",
         usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT ? "simultaneous" : "single");
}

void begin(Commands *commands, VkCommandBufferUsageFlags usage)
{
    begin_with(commands, usage, NULL);
}

void begin_secondary(Commands *commands, VkCommandBufferUsageFlags usage,
                     const VkCommandBufferInheritanceInfo *inheritance)
{
    const VkCommandBufferInheritanceInfo outside = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    if (inheritance)
        usage |= VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    begin_with(commands, usage, inheritance ? inheritance : &outside);
}

void end(Commands *commands)
{
    KIT_CHECK(vkEndCommandBuffer(commands->vk));
    note(commands, "end-buffer");
    fclose(commands->journal);
    commands->journal = NULL;
}

void begin_label(Commands *commands, const char *text)
{
    note(commands, "label\t%s", text);
    kit_begin_label(commands->kit, commands->vk, text);
}

void end_label(Commands *commands)
{
    note(commands, "end-label");
    kit_end_label(commands->kit, commands->vk);
}

static uint32_t list_handles(Commands *const *buffers, VkCommandBuffer *handles)
{
    uint32_t count = 0;
    for (; buffers[count]; count++)
        handles[count] = buffers[count]->vk;
    return count;
}

void execute(Commands *commands, Commands *const *secondaries)
{
    VkCommandBuffer handles[MAX_BUFFERS];
    uint32_t count = list_handles(secondaries, handles);
    for (uint32_t i = 0; i < count; i++)
        fputs(secondaries[i]->text, commands->journal);
    vkCmdExecuteCommands(commands->vk, count, handles);
}

static void submit_1(VkQueue queue, const Batch *batches, uint32_t count, VkFence fence)
{
    const VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkCommandBuffer handles[MAX_BATCHES][MAX_BUFFERS];
    VkTimelineSemaphoreSubmitInfo values[MAX_BATCHES];
    VkSubmitInfo infos[MAX_BATCHES];
    for (uint32_t i = 0; i < count; i++) {
        const Batch *batch = &batches[i];
        uint32_t waits = batch->wait ? 1 : 0;
        uint32_t signals = batch->signal ? 1 : 0;
        values[i] = (VkTimelineSemaphoreSubmitInfo){
            VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
            batch->next,
            waits,
            &batch->wait_value,
            signals,
            &batch->signal_value,
        };
        infos[i] = (VkSubmitInfo){
            VK_STRUCTURE_TYPE_SUBMIT_INFO,
            batch->wait_value || batch->signal_value ? &values[i] : batch->next,
            waits,
            &batch->wait,
            &everything,
            list_handles(batch->buffers, handles[i]),
            handles[i],
            signals,
            &batch->signal,
        };
    }
    KIT_CHECK(vkQueueSubmit(queue, count, infos, fence));
}

static VkSemaphoreSubmitInfo describe_semaphore(VkSemaphore semaphore, uint64_t value)
{
    return (VkSemaphoreSubmitInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, semaphore, value,
                                   VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

static void submit_2(VkQueue queue, const Batch *batches, uint32_t count, VkFence fence)
{
    VkCommandBufferSubmitInfo buffers[MAX_BATCHES][MAX_BUFFERS];
    VkSemaphoreSubmitInfo waits[MAX_BATCHES];
    VkSemaphoreSubmitInfo signals[MAX_BATCHES];
    VkSubmitInfo2 infos[MAX_BATCHES];
    for (uint32_t i = 0; i < count; i++) {
        const Batch *batch = &batches[i];
        uint32_t used = 0;
        for (; batch->buffers[used]; used++)
            buffers[i][used] = (VkCommandBufferSubmitInfo){
                VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, batch->buffers[used]->vk};
        waits[i] = describe_semaphore(batch->wait, batch->wait_value);
        signals[i] = describe_semaphore(batch->signal, batch->signal_value);
        infos[i] = (VkSubmitInfo2){
            VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
            .pNext = batch->next,
            .waitSemaphoreInfoCount = batch->wait ? 1 : 0,
            .pWaitSemaphoreInfos = &waits[i],
            .commandBufferInfoCount = used,
            .pCommandBufferInfos = buffers[i],
            .signalSemaphoreInfoCount = batch->signal ? 1 : 0,
            .pSignalSemaphoreInfos = &signals[i],
        };
    }
    KIT_CHECK(vkQueueSubmit2(queue, count, infos, fence));
}

void submit(Stage *stage, const Submission *submission)
{
    const KitQueue *queue = &stage->kit.queues[submission->queue];
    uint32_t count = submission->batch_count ? submission->batch_count : 1;
    (submission->submit2 ? submit_2 : submit_1)(queue->handle, submission->batches, count,
                                                submission->fence);

    bool has_buffers = false;
    flockfile(stdout);
    for (uint32_t i = 0; i < count; i++) {
        Commands *const *buffers = submission->batches[i].buffers;
        if (*buffers)
            printf("submit\t%u\t%u\t%s\n", stage->number, submission->queue,
                   queue->timestamp_bits && !submission->never_ends ? "timed" : "untimed");
        for (; *buffers; buffers++) {
            fputs((*buffers)->text, stdout);
            has_buffers = true;
        }
    }
    if (has_buffers)
        puts("call");
    funlockfile(stdout);
}

void run(Commands *commands)
{
    Stage *stage = commands->stage;
    SUBMIT(stage, {{{commands}}}, .fence = stage->fence);
    kit_wait_and_reset(&stage->kit, stage->fence);
}

void end_and_run(Commands *commands)
{
    end(commands);
    run(commands);
}
