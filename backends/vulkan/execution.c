#include "backends/vulkan/execution.h"

#include "backends/vulkan/buffers.h"

#define TICK_BYTES sizeof(uint64_t)

static DrtVkQueue *get_queue(const DrtVkExecution *execution)
{
    return (DrtVkQueue *)execution->base.queue;
}

static DrtVkRecording *get_recording(const DrtPart *part)
{
    return (DrtVkRecording *)part->recording;
}

static DrtVkExecution *take_execution(DrtVkQueue *queue)
{
    if (!queue->spare)
        queue->spare = atomic_exchange(&queue->released, NULL);
    DrtVkExecution *execution = queue->spare;
    if (execution) {
        queue->spare = execution->next_spare;
    } else if ((execution = calloc(1, sizeof *execution))) {
        execution->base.queue = &queue->base;
        execution->next_made = queue->executions;
        queue->executions = execution;
    }
    return execution;
}

/* Has the host read a recording's last timestamps, if nobody has. They are complete: it is not
 * for simultaneous use, and is being submitted again or has been seen to finish. */
static void read_on_host(DrtVkDevice *device, DrtVkRecording *recording)
{
    uint64_t *ticks = recording->unread_ticks;
    for (size_t i = 0; ticks && i < recording->ranges.count; i++) {
        const DrtVkRange *range = &recording->ranges.at[i];
        if (range->used)
            device->vk.GetQueryPoolResults(
                device->handle, range->block.chunk->pool, range->block.first, range->used,
                range->used * TICK_BYTES, ticks, TICK_BYTES, VK_QUERY_RESULT_64_BIT);
        ticks += range->used;
    }
    recording->unread_ticks = NULL;
}

/* Reads what the execution is still owed, or only gives it up. */
static void settle_on_host(DrtVkExecution *execution, bool wants_ticks)
{
    DrtVkDevice *device = get_queue(execution)->device;
    pthread_mutex_lock(&device->host_lock);
    for (size_t i = 0; i < execution->base.parts.count; i++) {
        const DrtPart *part = &execution->base.parts.at[i];
        DrtVkRecording *recording = get_recording(part);
        if (part->first_tick == DRT_NO_SLOT ||
            recording->unread_ticks != execution->ticks + part->first_tick)
            continue;
        if (wants_ticks)
            read_on_host(device, recording);
        recording->unread_ticks = NULL;
    }
    pthread_mutex_unlock(&device->host_lock);
    if (wants_ticks)
        device->vk.GetQueryPoolResults(device->handle, execution->queries.chunk->pool,
                                       execution->queries.first, DRT_TICK_FIRST_PART,
                                       DRT_TICK_FIRST_PART * TICK_BYTES, execution->ticks,
                                       TICK_BYTES, VK_QUERY_RESULT_64_BIT);
}

static void reset(DrtVkExecution *execution, VkCommandBuffer own, const DrtVkBlock *block,
                  uint32_t count)
{
    const DrtVkQueue *queue = get_queue(execution);
    const DrtVkDevice *device = queue->device;
    if (count && queue->timing == DRT_VK_READ_ON_GPU)
        device->vk.CmdResetQueryPool(own, block->chunk->pool, block->first, count);
    else if (count)
        device->vk.ResetQueryPool(device->handle, block->chunk->pool, block->first, count);
}

static void copy(DrtVkExecution *execution, VkCommandBuffer own, const DrtVkBlock *block,
                 uint32_t count, uint32_t first_tick)
{
    const DrtVkQueue *queue = get_queue(execution);
    const DrtVkBlock *results = &execution->results;
    if (count && queue->timing == DRT_VK_READ_ON_GPU)
        queue->device->vk.CmdCopyQueryPoolResults(
            own, block->chunk->pool, block->first, count, results->chunk->buffer,
            (VkDeviceSize)(results->first + first_tick) * TICK_BYTES, TICK_BYTES,
            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

static void reset_part(DrtVkExecution *execution, VkCommandBuffer own, const DrtPart *part)
{
    DrtVkQueue *queue = get_queue(execution);
    DrtVkRecording *recording = get_recording(part);
    if (part->first_tick == DRT_NO_SLOT)
        return;
    if (queue->timing == DRT_VK_READ_ON_HOST) {
        pthread_mutex_lock(&queue->device->host_lock);
        read_on_host(queue->device, recording);
        recording->unread_ticks = execution->ticks + part->first_tick;
        pthread_mutex_unlock(&queue->device->host_lock);
    }
    for (size_t i = 0; i < recording->ranges.count; i++)
        reset(execution, own, &recording->ranges.at[i].block, recording->ranges.at[i].used);
}

static void copy_part(DrtVkExecution *execution, VkCommandBuffer own, const DrtPart *part)
{
    const DrtVkRecording *recording = get_recording(part);
    uint32_t tick = part->first_tick;
    for (size_t i = 0; part->first_tick != DRT_NO_SLOT && i < recording->ranges.count; i++) {
        copy(execution, own, &recording->ranges.at[i].block, recording->ranges.at[i].used, tick);
        tick += recording->ranges.at[i].used;
    }
}

static void write_own(DrtVkExecution *execution, VkCommandBuffer own, uint32_t tick)
{
    get_queue(execution)->device->vk.CmdWriteTimestamp(own, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                                       execution->queries.chunk->pool,
                                                       execution->queries.first + tick);
}

static void show_to_host(DrtVkExecution *execution, VkCommandBuffer own)
{
    const DrtVkQueue *queue = get_queue(execution);
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    if (queue->timing == DRT_VK_READ_ON_GPU)
        queue->device->vk.CmdPipelineBarrier(own, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                             VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
                                             NULL);
}

/* Records the insert that stands between the parts before `first` and those from it to `end`. */
static bool record_insert(DrtVkExecution *execution, uint32_t index, size_t previous, size_t first,
                          size_t end)
{
    const DrtVkDeviceTable *vk = &get_queue(execution)->device->vk;
    const DrtPart *parts = execution->base.parts.at;
    VkCommandBuffer own = execution->inserts.at[index].handle;
    bool is_last = index == execution->insert_count - 1;
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (vk->BeginCommandBuffer(own, &info))
        return false;

    if (is_last) {
        write_own(execution, own, DRT_TICK_END);
        copy(execution, own, &execution->queries, DRT_TICK_FIRST_PART, 0);
    }
    for (size_t i = previous; i < first; i++)
        copy_part(execution, own, &parts[i]);
    for (size_t i = first; i < end; i++)
        reset_part(execution, own, &parts[i]);
    if (index == 0) {
        reset(execution, own, &execution->queries, DRT_TICK_FIRST_PART);
        write_own(execution, own, DRT_TICK_START);
    }
    if (is_last)
        show_to_host(execution, own);
    return !vk->EndCommandBuffer(own);
}

static VkCommandBuffer make_buffer(DrtVkQueue *queue)
{
    const DrtVkDevice *device = queue->device;
    VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                         VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                         queue->family};
    VkCommandPool pool = queue->pool;
    if (!pool && device->vk.CreateCommandPool(device->handle, &pool_info, NULL, &pool))
        return VK_NULL_HANDLE;
    queue->pool = pool;

    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer handle;
    return device->vk.AllocateCommandBuffers(device->handle, &info, &handle) ||
                   device->set_loader_data(device->handle, handle)
               ? VK_NULL_HANDLE
               : handle;
}

static bool add_insert(DrtVkExecution *execution, uint32_t position)
{
    if (execution->insert_count == execution->inserts.count) {
        DrtVkInsert insert = {make_buffer(get_queue(execution))};
        if (!insert.handle || !drt_array_push(&execution->inserts, insert))
            return false;
    }
    DrtVkInsert *insert = &execution->inserts.at[execution->insert_count++];
    insert->position = position;
    insert->first_part = execution->base.parts.count;
    return true;
}

/* Notes where a buffer for simultaneous use is pending. Returns whether it is in this segment of
 * the batch already. */
static bool repeats(DrtVkQueue *queue, DrtVkRecording *recording, uint64_t segment)
{
    DrtVkQueue *other = atomic_exchange(&recording->last_queue, queue);
    uint64_t serial = atomic_exchange(&recording->last_serial, queue->progress.submitted + 1);
    if (other && other != queue && !drt_vk_progress_poll(queue->device, &other->progress, serial))
        recording->is_contended = true;
    return atomic_exchange(&recording->segment, segment) == segment;
}

static bool add_buffers(DrtVkExecution *execution, const char *handles, size_t stride,
                        uint32_t count, bool is_timed)
{
    static _Atomic uint64_t segment_count;
    uint64_t segment = ++segment_count;
    if (is_timed && !add_insert(execution, 0))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        DrtVkRecording *recording =
            drt_vk_get_buffer(*(const VkCommandBuffer *)(handles + i * stride))->recording;
        if (!recording)
            continue;
        if (is_timed && recording->slot_count && recording->base.state.options.is_simultaneous &&
            repeats(get_queue(execution), recording, segment)) {
            recording->segment = segment = ++segment_count;
            if (!add_insert(execution, i))
                return false;
        }
        if (!drt_submission_add(&execution->base, &recording->base))
            return false;
    }
    return !is_timed || add_insert(execution, count);
}

static bool make_room_for_ticks(DrtVkExecution *execution)
{
    DrtVkQueue *queue = get_queue(execution);
    uint32_t count = DRT_TICK_FIRST_PART;
    for (size_t i = 0; i < execution->base.parts.count; i++) {
        DrtPart *part = &execution->base.parts.at[i];
        const DrtVkRecording *recording = get_recording(part);
        if (recording->slot_count && !recording->is_outdated) {
            part->first_tick = count;
            count += recording->slot_count;
        }
    }
    if (!execution->queries.chunk)
        execution->queries = drt_vk_take_slots(queue->device, DRT_VK_QUERIES, DRT_TICK_FIRST_PART);
    if (!execution->queries.chunk)
        return false;

    /* A result that never arrives must not look like the last one that did. */
    if (queue->timing == DRT_VK_READ_ON_HOST) {
        execution->ticks = drt_array_add(&execution->host_ticks, count);
    } else {
        DrtVkBlock block = drt_vk_take_slots(queue->device, DRT_VK_RESULTS, count);
        execution->results = block;
        execution->ticks = block.chunk ? block.chunk->ticks + block.first : NULL;
        count = DRT_TICK_FIRST_PART;
    }
    return execution->ticks && memset(execution->ticks, 0, count * TICK_BYTES);
}

static bool record_inserts(DrtVkExecution *execution)
{
    const DrtVkInsert *inserts = execution->inserts.at;
    uint32_t last = execution->insert_count - 1;
    for (uint32_t i = 0; i <= last; i++) {
        if (!record_insert(execution, i, inserts[i - (i > 0)].first_part, inserts[i].first_part,
                           inserts[i + (i < last)].first_part))
            return false;
    }
    return true;
}

DrtVkExecution *drt_vk_execution_prepare(DrtVkQueue *queue, const void *handles, size_t stride,
                                         uint32_t count, bool may_insert)
{
    DrtVkExecution *execution = take_execution(queue);
    if (!execution)
        return NULL;
    bool is_timed = may_insert && queue->timing != DRT_VK_UNTIMED;
    if (!add_buffers(execution, handles, stride, count, is_timed) ||
        (is_timed && !(make_room_for_ticks(execution) && record_inserts(execution)))) {
        drt_vk_execution_release(&execution->base);
        return NULL;
    }
    execution->serial = queue->progress.submitted + 1;
    return execution;
}

bool drt_vk_execution_poll(DrtSubmission *submission)
{
    DrtVkExecution *execution = (DrtVkExecution *)submission;
    DrtVkQueue *queue = get_queue(execution);
    if (!drt_vk_progress_poll(queue->device, &queue->progress, execution->serial))
        return queue->progress.is_lost;
    if (submission->ticks || !execution->ticks)
        return true;

    if (queue->timing == DRT_VK_READ_ON_HOST)
        settle_on_host(execution, true);
    for (size_t i = 0; i < submission->parts.count; i++) {
        if (get_recording(&submission->parts.at[i])->is_contended)
            submission->parts.at[i].first_tick = DRT_NO_SLOT;
    }
    submission->ticks = execution->ticks;
    return true;
}

void drt_vk_execution_release(DrtSubmission *submission)
{
    DrtVkExecution *execution = (DrtVkExecution *)submission;
    DrtVkQueue *queue = get_queue(execution);
    if (queue->timing == DRT_VK_READ_ON_HOST && execution->ticks && !submission->ticks)
        settle_on_host(execution, false);
    drt_submission_clear(submission);
    drt_vk_return_slots(queue->device, &execution->results);
    drt_array_clear(&execution->host_ticks);
    execution->ticks = NULL;
    execution->insert_count = 0;

    execution->next_spare = queue->released;
    while (!atomic_compare_exchange_weak(&queue->released, &execution->next_spare, execution))
        continue;
}

void drt_vk_free_executions(DrtVkQueue *queue)
{
    for (DrtVkExecution *execution = queue->executions, *next; execution; execution = next) {
        next = execution->next_made;
        drt_submission_finish(&execution->base);
        drt_array_finish(&execution->inserts);
        drt_array_finish(&execution->host_ticks);
        free(execution);
    }
    if (queue->pool)
        queue->device->vk.DestroyCommandPool(queue->device->handle, queue->pool, NULL);
}
