#include "backends/vulkan/execution.h"

#include "backends/vulkan/buffers.h"

#define TICK_BYTES sizeof(uint64_t)
#define OWN_QUERIES (2 * DRT_TICK_FIRST_PART) /* with a spare for each */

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

static void read_on_host(const DrtVkDevice *device, const DrtVkBlock *block, uint32_t count,
                         uint64_t *ticks)
{
    if (count)
        device->vk.GetQueryPoolResults(device->handle, block->chunk->pool, block->first, count,
                                       count * TICK_BYTES, ticks, TICK_BYTES,
                                       VK_QUERY_RESULT_64_BIT);
}

/* Reads a recording's last timestamps, if nobody has. They are complete: it is not for
 * simultaneous use, and is being submitted again or has been seen to finish. */
static void read_unread(DrtVkRecording *recording)
{
    uint64_t *ticks = recording->unread_ticks;
    for (size_t i = 0; ticks && i < recording->ranges.count; i++) {
        const DrtVkRange *range = &recording->ranges.at[i];
        read_on_host(recording->device, &range->block, range->used, ticks);
        ticks += range->used;
    }
    recording->unread_ticks = NULL;
}

/* Reads what the execution is still owed, or only gives it up. */
static void settle_on_host(DrtVkExecution *execution, bool wants_ticks)
{
    for (size_t i = 0; i < execution->base.parts.count; i++) {
        const DrtPart *part = &execution->base.parts.at[i];
        DrtVkRecording *recording = get_recording(part);
        if (part->first_tick == DRT_NO_SLOT)
            continue;
        pthread_mutex_lock(&recording->unread_lock);
        if (recording->unread_ticks == execution->ticks + part->first_tick) {
            if (!wants_ticks)
                recording->unread_ticks = NULL;
            read_unread(recording);
        }
        pthread_mutex_unlock(&recording->unread_lock);
    }
}

/* Without inserts, the batch lasts from its first mark to its latest. */
static void find_own_ticks(DrtVkExecution *execution)
{
    uint64_t *ticks = execution->ticks;
    uint64_t mask = execution->base.queue->clock.mask;
    uint64_t start = ticks[DRT_TICK_START] = ticks[DRT_TICK_END] = ticks[DRT_TICK_FIRST_PART];
    for (size_t i = 0; i < execution->base.parts.count; i++) {
        const DrtPart *part = &execution->base.parts.at[i];
        if (part->first_tick == DRT_NO_SLOT)
            continue;
        uint64_t last = ticks[part->first_tick + get_recording(part)->last_slot];
        if (((last - start) & mask) > ((ticks[DRT_TICK_END] - start) & mask))
            ticks[DRT_TICK_END] = last;
    }
}

static void reset(DrtVkExecution *execution, VkCommandBuffer own, const DrtVkBlock *block,
                  uint32_t count)
{
    const DrtVkDevice *device = get_queue(execution)->device;
    if (count && execution->is_on_host)
        device->vk.ResetQueryPool(device->handle, block->chunk->pool, block->first, count);
    else if (count)
        device->vk.CmdResetQueryPool(own, block->chunk->pool, block->first, count);
}

static void copy(DrtVkExecution *execution, VkCommandBuffer own, const DrtVkBlock *block,
                 uint32_t count, uint32_t first_tick)
{
    const DrtVkBlock *results = &execution->results;
    if (count)
        get_queue(execution)->device->vk.CmdCopyQueryPoolResults(
            own, block->chunk->pool, block->first, count, results->chunk->buffer,
            (VkDeviceSize)(results->first + first_tick) * TICK_BYTES, TICK_BYTES,
            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

static void reset_parts(DrtVkExecution *execution, VkCommandBuffer own, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const DrtPart *part = &execution->base.parts.at[i];
        DrtVkRecording *recording = get_recording(part);
        if (part->first_tick == DRT_NO_SLOT)
            continue;
        pthread_mutex_lock(&recording->unread_lock);
        read_unread(recording);
        if (execution->is_on_host)
            recording->unread_ticks = execution->ticks + part->first_tick;
        pthread_mutex_unlock(&recording->unread_lock);
        for (size_t j = 0; j < recording->ranges.count; j++)
            reset(execution, own, &recording->ranges.at[j].block, recording->ranges.at[j].used);
    }
}

static void copy_parts(DrtVkExecution *execution, VkCommandBuffer own, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const DrtVkRecording *recording = get_recording(&execution->base.parts.at[i]);
        uint32_t tick = execution->base.parts.at[i].first_tick;
        for (size_t j = 0; tick != DRT_NO_SLOT && j < recording->ranges.count; j++) {
            copy(execution, own, &recording->ranges.at[j].block, recording->ranges.at[j].used,
                 tick);
            tick += recording->ranges.at[j].used;
        }
    }
}

static void write_own(DrtVkExecution *execution, VkCommandBuffer own, uint32_t tick)
{
    uint32_t query = execution->queries.first + tick;
    drt_vk_write_mark(get_queue(execution)->device, own, execution->queries.chunk->pool, query,
                      query + DRT_TICK_FIRST_PART);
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

/* Copies the parts since the insert before it, and resets those up to the next. */
static void record_read_back(DrtVkExecution *execution, const DrtVkInsert *insert, bool is_first,
                             bool is_last)
{
    static const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                            VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    VkCommandBuffer own = insert->handle;
    if (is_first)
        reset(execution, own, &execution->queries, OWN_QUERIES);
    else
        copy_parts(execution, own, insert[-1].first_part, insert->first_part);
    if (!is_last) {
        reset_parts(execution, own, insert->first_part, insert[1].first_part);
        return;
    }
    copy(execution, own, &execution->queries, DRT_TICK_FIRST_PART, 0);
    get_queue(execution)->device->vk.CmdPipelineBarrier(own, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                                        VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier,
                                                        0, NULL, 0, NULL);
}

static bool record_insert(DrtVkExecution *execution, uint32_t index)
{
    static const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    const DrtVkDeviceTable *vk = &get_queue(execution)->device->vk;
    DrtVkInsert *insert = &execution->inserts.at[index];
    bool is_last = index == execution->insert_count - 1;
    if (!insert->handle)
        insert->handle = make_buffer(get_queue(execution));
    if (!insert->handle || vk->BeginCommandBuffer(insert->handle, &info))
        return false;
    if (is_last)
        write_own(execution, insert->handle, DRT_TICK_END);
    if (!execution->is_on_host)
        record_read_back(execution, insert, index == 0, is_last);
    if (index == 0)
        write_own(execution, insert->handle, DRT_TICK_START);
    return !vk->EndCommandBuffer(insert->handle);
}

static bool add_insert(DrtVkExecution *execution, uint32_t position)
{
    if (execution->insert_count == execution->inserts.count &&
        !drt_array_push(&execution->inserts, (DrtVkInsert){0}))
        return false;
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

/* Gives each part its place among the ticks, and chooses how they come back. Returns how many. */
static uint32_t plan_ticks(DrtVkExecution *execution)
{
    const DrtVkQueue *queue = get_queue(execution);
    uint32_t count = DRT_TICK_FIRST_PART;
    bool is_new = queue->device->prefers_host;
    bool spans_itself = true;
    size_t next_primary = 0;
    for (size_t i = 0; i < execution->base.parts.count; i++) {
        DrtPart *part = &execution->base.parts.at[i];
        DrtVkRecording *recording = get_recording(part);
        const struct DrtRecordingState *state = &recording->base.state;
        if (i == next_primary) {
            next_primary += state->part_count;
            spans_itself &= !state->has_work || (drt_recording_times_itself(&recording->base) &&
                                                 !state->options.is_opaque);
        }
        if (recording->is_outdated) {
            spans_itself = false;
        } else if (recording->slot_count) {
            is_new &= !state->options.is_simultaneous &&
                      !atomic_exchange(&recording->was_submitted, true);
            part->first_tick = count;
            count += recording->slot_count;
        }
    }
    execution->is_on_host = is_new || queue->timing == DRT_VK_READ_ON_HOST;
    if (execution->is_on_host && spans_itself && count > DRT_TICK_FIRST_PART)
        execution->insert_count = 0;
    return count;
}

/* A result that never arrives must not look like the last one that did. Stale ones from inside
 * the batch give themselves away by lying outside its span. */
static bool make_room_for_ticks(DrtVkExecution *execution, uint32_t count)
{
    if (execution->is_on_host) {
        execution->ticks = drt_array_add(&execution->host_ticks, count);
    } else {
        DrtVkBlock block = drt_vk_take_slots(get_queue(execution)->device, DRT_VK_RESULTS, count);
        execution->results = block;
        execution->ticks = block.chunk ? block.chunk->ticks + block.first : NULL;
        count = DRT_TICK_FIRST_PART;
    }
    return execution->ticks && memset(execution->ticks, 0, count * TICK_BYTES);
}

static bool arrange_read_back(DrtVkExecution *execution)
{
    if (!make_room_for_ticks(execution, plan_ticks(execution)))
        return false;
    if (execution->is_on_host)
        reset_parts(execution, VK_NULL_HANDLE, 0, execution->base.parts.count);
    if (!execution->insert_count)
        return true;

    if (!execution->queries.chunk)
        execution->queries =
            drt_vk_take_slots(get_queue(execution)->device, DRT_VK_QUERIES, OWN_QUERIES);
    if (!execution->queries.chunk)
        return false;
    if (execution->is_on_host)
        reset(execution, VK_NULL_HANDLE, &execution->queries, OWN_QUERIES);
    if (execution->is_on_host && execution->has_plain_inserts)
        return true;

    execution->has_plain_inserts = false;
    for (uint32_t i = 0; i < execution->insert_count; i++) {
        if (!record_insert(execution, i))
            return false;
    }
    execution->has_plain_inserts = execution->is_on_host;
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
        (is_timed && !arrange_read_back(execution))) {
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

    if (execution->is_on_host) {
        settle_on_host(execution, true);
        if (execution->insert_count)
            read_on_host(queue->device, &execution->queries, DRT_TICK_FIRST_PART, execution->ticks);
        else
            find_own_ticks(execution);
    }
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
    if (execution->is_on_host && execution->ticks && !submission->ticks)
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
