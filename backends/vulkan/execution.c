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

/* The ticks of the inserts come first: the batch's start and end, then those between. */
static uint32_t get_insert_tick(const DrtVkExecution *execution, uint32_t index)
{
    return index == 0                             ? DRT_TICK_START
           : index == execution->insert_count - 1 ? DRT_TICK_END
                                                  : index + 1;
}

static DrtVkRange get_own_range(const DrtVkExecution *execution, bool has_spares)
{
    return (DrtVkRange){execution->queries, execution->insert_count * (has_spares ? 2 : 1)};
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

static bool is_host_only(const DrtVkSlotKind *kind)
{
    return kind->type == VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR;
}

static void read_on_host(const DrtVkDevice *device, const DrtVkRange *range, uint64_t *ticks)
{
    const DrtVkChunk *chunk = range->block.chunk;
    size_t stride = chunk->kind->words * TICK_BYTES;
    if (chunk->mapped.buffer)
        memcpy(ticks, (uint64_t *)chunk->mapped.data + range->block.first, range->used * stride);
    else
        device->vk.GetQueryPoolResults(device->handle, chunk->pool, range->block.first, range->used,
                                       range->used * stride, ticks, stride,
                                       is_host_only(chunk->kind) ? 0 : VK_QUERY_RESULT_64_BIT);
}

/* Walks the ranges that a recording has used, with the offset of each among its results. */
typedef struct {
    const DrtVkRecording *recording;
    int list;
    size_t next;
    const DrtVkRange *range;
    uint32_t offset;
} Walk;

static bool step(Walk *walk)
{
    if (walk->range)
        walk->offset += walk->range->used * walk->range->block.chunk->kind->words;
    for (; walk->list < DRT_VK_LISTS; walk->list++, walk->next = 0) {
        const DrtVkQueries *queries = &walk->recording->queries[walk->list];
        while (walk->next < queries->ranges.count) {
            walk->range = &queries->ranges.at[walk->next++];
            if (walk->range->used)
                return true;
        }
    }
    return false;
}

/* Reads a recording's last results, if nobody has. They are complete: it is not for simultaneous
 * use, and is being submitted again or has been seen to finish. */
static void read_unread(DrtVkRecording *recording)
{
    for (Walk walk = {recording}; recording->unread_ticks && step(&walk);) {
        if (recording->is_all_unread || is_host_only(walk.range->block.chunk->kind))
            read_on_host(recording->device, walk.range, recording->unread_ticks + walk.offset);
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
        if (part->first_tick == DRT_NO_SLOT || !part->recording->state.has_marks)
            continue;
        uint64_t last = ticks[part->first_tick + get_recording(part)->last_mark];
        if (((last - start) & mask) > ((ticks[DRT_TICK_END] - start) & mask))
            ticks[DRT_TICK_END] = last;
    }
}

static void reset(DrtVkExecution *execution, VkCommandBuffer own, const DrtVkRange *range)
{
    const DrtVkDevice *device = get_queue(execution)->device;
    const DrtVkBlock *block = &range->block;
    if (block->chunk->mapped.buffer)
        return;
    if (execution->is_on_host || is_host_only(block->chunk->kind))
        device->vk.ResetQueryPool(device->handle, block->chunk->pool, block->first, range->used);
    else
        device->vk.CmdResetQueryPool(own, block->chunk->pool, block->first, range->used);
}

static void copy(DrtVkExecution *execution, VkCommandBuffer own, const DrtVkRange *range,
                 uint32_t first_tick)
{
    const DrtVkChunk *chunk = range->block.chunk;
    const DrtVkBlock *results = &execution->results;
    if (chunk->mapped.buffer)
        get_queue(execution)->device->vk.CmdCopyBuffer(
            own, chunk->mapped.buffer, results->chunk->mapped.buffer, 1,
            &(VkBufferCopy){(VkDeviceSize)range->block.first * TICK_BYTES,
                            (VkDeviceSize)(results->first + first_tick) * TICK_BYTES,
                            (VkDeviceSize)range->used * TICK_BYTES});
    else if (!is_host_only(chunk->kind))
        get_queue(execution)->device->vk.CmdCopyQueryPoolResults(
            own, chunk->pool, range->block.first, range->used, results->chunk->mapped.buffer,
            (VkDeviceSize)(results->first + first_tick) * TICK_BYTES,
            chunk->kind->words * TICK_BYTES, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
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
        recording->is_all_unread = execution->is_on_host;
        if (execution->is_on_host || recording->queries[DRT_VK_PERFORMANCE].count)
            recording->unread_ticks = execution->ticks + part->first_tick;
        pthread_mutex_unlock(&recording->unread_lock);
        for (Walk walk = {recording}; step(&walk);)
            reset(execution, own, walk.range);
    }
}

static void copy_part(DrtVkExecution *execution, VkCommandBuffer own, const DrtPart *part)
{
    const DrtVkRecording *recording = get_recording(part);
    size_t skipped = 0;
    for (Walk walk = {recording}; part->first_tick != DRT_NO_SLOT && step(&walk);) {
        DrtVkRange rest = *walk.range;
        uint32_t offset = walk.offset;
        while (skipped < recording->skips.count &&
               recording->skips.at[skipped].slot < offset + rest.used) {
            DrtVkSkip skip = recording->skips.at[skipped++];
            uint32_t passed = skip.slot + skip.count - offset;
            copy(execution, own, &(DrtVkRange){rest.block, skip.slot - offset},
                 part->first_tick + offset);
            rest.block.first += passed;
            rest.used -= passed;
            offset += passed;
        }
        if (rest.used)
            copy(execution, own, &rest, part->first_tick + offset);
    }
}

static void write_own(DrtVkExecution *execution, VkCommandBuffer own, uint32_t tick)
{
    uint32_t query = execution->queries.first + tick;
    drt_vk_write_mark(get_queue(execution)->device, own, execution->queries.chunk->pool, query,
                      query + execution->insert_count, false);
}

/* Copies the parts since the insert before it, and resets those up to the next. */
static void record_read_back(DrtVkExecution *execution, const DrtVkInsert *insert, bool is_first,
                             bool is_last)
{
    VkCommandBuffer own = insert->handle;
    DrtVkRange marks = get_own_range(execution, false);
    DrtVkRange with_spares = get_own_range(execution, true);
    if (is_first)
        reset(execution, own, &with_spares);
    else
        for (size_t i = insert[-1].first_part; i < insert->first_part; i++)
            copy_part(execution, own, &execution->base.parts.at[i]);
    if (!is_last) {
        reset_parts(execution, own, insert->first_part, insert[1].first_part);
        return;
    }
    copy(execution, own, &marks, 0);
    const DrtVkBlock *results = &execution->results;
    VkBufferMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .buffer = results->chunk->mapped.buffer,
        .offset = (VkDeviceSize)results->first * TICK_BYTES,
        .size = (VkDeviceSize)results->size * TICK_BYTES,
    };
    get_queue(execution)->device->vk.CmdPipelineBarrier(own, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                                        VK_PIPELINE_STAGE_HOST_BIT |
                                                            VK_PIPELINE_STAGE_TRANSFER_BIT,
                                                        0, 0, NULL, 1, &barrier, 0, NULL);
}

static bool record_insert(DrtVkExecution *execution, uint32_t index)
{
    static const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    DrtVkQueue *queue = get_queue(execution);
    const DrtVkDeviceTable *vk = &queue->device->vk;
    DrtVkInsert *insert = &execution->inserts.at[index];
    bool is_last = index == execution->insert_count - 1;
    if (!insert->handle)
        insert->handle = drt_vk_make_own_buffer(queue->device, &queue->pool, queue->family);
    if (!insert->handle || vk->BeginCommandBuffer(insert->handle, &info))
        return false;
    if (index > 0)
        write_own(execution, insert->handle, get_insert_tick(execution, index));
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

static DrtVkRecording *get_batch_recording(DrtVkBatch batch, uint32_t index)
{
    const char *handle = (const char *)batch.handles + index * batch.stride_bytes;
    return drt_vk_get_buffer(*(const VkCommandBuffer *)handle)->recording;
}

static bool has_queries(const DrtRecording *recording)
{
    bool has_any = drt_vk_count_words((const DrtVkRecording *)recording, DRT_VK_LISTS);
    for (size_t i = 0; !has_any && i < recording->secondaries.count; i++)
        has_any = has_queries(recording->secondaries.at[i]);
    return has_any;
}

bool drt_vk_batch_has_queries(DrtVkBatch batch)
{
    for (uint32_t i = 0; i < batch.count; i++) {
        const DrtVkRecording *recording = get_batch_recording(batch, i);
        if (recording && has_queries(&recording->base))
            return true;
    }
    return false;
}

/* Each stretch between two inserts that holds one buffer's work and no more is that buffer's. */
static void bracket_parts(DrtVkExecution *execution)
{
    DrtSubmission *submission = &execution->base;
    for (uint32_t i = 0; i + 1 < execution->insert_count; i++) {
        const DrtVkInsert *insert = &execution->inserts.at[i];
        DrtPart *part = submission->parts.at + insert->first_part;
        DrtPart *only = NULL;
        uint32_t working = 0;
        for (; part < submission->parts.at + insert[1].first_part;
             part += part->recording->state.part_count) {
            only = part->recording->state.has_work ? part : only;
            working += part->recording->state.has_work;
        }
        if (working == 1 && drt_submission_brackets(submission, only->recording)) {
            only->is_bracketed = true;
            only->start_tick = get_insert_tick(execution, i);
            only->end_tick = get_insert_tick(execution, i + 1);
        }
    }
}

static bool add_buffers(DrtVkExecution *execution, DrtVkBatch batch, bool is_timed)
{
    static _Atomic uint64_t segment_count;
    uint64_t segment = ++segment_count;
    if (is_timed && !add_insert(execution, 0))
        return false;
    const DrtRecording *last = NULL; /* that had work */
    bool has_brackets = false;
    for (uint32_t i = 0; i < batch.count; i++) {
        DrtVkRecording *recording = get_batch_recording(batch, i);
        if (!recording)
            continue;
        const struct DrtRecordingState *state = &recording->base.state;
        bool is_bracketed = drt_submission_brackets(&execution->base, &recording->base);
        bool wants_insert = last && state->has_work && !state->starts_resumed &&
                            (is_bracketed || drt_submission_brackets(&execution->base, last));
        if (is_timed && state->options.is_simultaneous &&
            drt_vk_count_words(recording, DRT_VK_LISTS) &&
            repeats(get_queue(execution), recording, segment)) {
            recording->segment = segment = ++segment_count;
            wants_insert = true;
        }
        if ((is_timed && wants_insert && !add_insert(execution, i)) ||
            !drt_submission_add(&execution->base, &recording->base))
            return false;
        last = state->has_work ? &recording->base : last;
        has_brackets |= is_bracketed;
    }
    if (is_timed && !add_insert(execution, batch.count))
        return false;
    if (has_brackets)
        bracket_parts(execution);
    return true;
}

/* The part whose timestamp is the batch's last query of any kind to be written, if that is sure. */
static const DrtPart *find_last_marked(const DrtVkExecution *execution)
{
    const DrtPart *last = NULL;
    const DrtPart *end = execution->base.parts.at + execution->base.parts.count;
    for (const DrtPart *part = execution->base.parts.at; part < end; part++) {
        const DrtVkRecording *recording = get_recording(part);
        if (drt_vk_count_words(recording, DRT_VK_LISTS) >
                recording->queries[DRT_VK_TIMESTAMPS].count ||
            recording->skips.count)
            return NULL;
    }
    for (const DrtPart *part = execution->base.parts.at; part < end;
         part += part->recording->state.part_count)
        last = part->recording->state.has_work ? part : last;
    if (!last)
        return NULL;
    /* A secondary's timestamps may come after its primary's last. */
    const DrtRecording *recording = last->recording;
    for (size_t i = recording->records.count; i-- > 0;) {
        const DrtRecord *record = &recording->records.at[i];
        if (record->op == DRT_OP_EXECUTE && record->slot == DRT_NO_SLOT)
            return NULL;
        if (record->op != DRT_OP_PASS_BEGIN && record->slot != DRT_NO_SLOT)
            return last;
    }
    return NULL;
}

/* Gives each part its place among the ticks, and chooses how they come back. Returns how many. */
static uint32_t plan_ticks(DrtVkExecution *execution)
{
    const DrtVkQueue *queue = get_queue(execution);
    uint32_t count = execution->insert_count;
    bool is_new = queue->device->prefers_host;
    bool spans_itself = true;
    size_t next_primary = 0;
    for (size_t i = 0; i < execution->base.parts.count; i++) {
        DrtPart *part = &execution->base.parts.at[i];
        DrtVkRecording *recording = get_recording(part);
        const struct DrtRecordingState *state = &recording->base.state;
        uint32_t words = drt_vk_count_words(recording, DRT_VK_LISTS);
        if (i == next_primary) {
            next_primary += state->part_count;
            /* A buffer without work may still have a query, whose result is no time. */
            bool is_empty = !state->has_work && !words;
            spans_itself &= is_empty || (drt_recording_times_itself(&recording->base) &&
                                         !state->options.is_opaque);
        }
        if (recording->is_outdated) {
            spans_itself = false;
        } else if (words) {
            is_new &= !state->options.is_simultaneous && recording->base.submit_count == 1;
            execution->base.timestamp_count += recording->queries[DRT_VK_TIMESTAMPS].count;
            part->first_tick = count;
            count += words;
        }
    }
    execution->is_on_host = is_new || queue->timing == DRT_VK_READ_ON_HOST;
    if (execution->is_on_host && spans_itself && execution->insert_count == DRT_TICK_FIRST_PART &&
        count > DRT_TICK_FIRST_PART) {
        execution->insert_count = 0;
        execution->last_marked = find_last_marked(execution);
    }
    execution->base.timestamp_count += execution->insert_count * queue->device->queries_per_mark;
    return count;
}

/* A result that never arrives must not look like the last one that did. */
static bool make_room_for_ticks(DrtVkExecution *execution, uint32_t count)
{
    DrtVkDevice *device = get_queue(execution)->device;
    if (execution->is_on_host) {
        execution->ticks = drt_array_add(&execution->host_ticks, count);
    } else {
        DrtVkBlock block = drt_vk_take_slots(device, get_queue(execution)->results, count);
        execution->results = block;
        execution->ticks = block.chunk ? (uint64_t *)block.chunk->mapped.data + block.first : NULL;
    }
    if (!execution->ticks)
        return false;

    memset(execution->ticks, 0, count * TICK_BYTES);
    for (size_t i = 0; i < execution->base.parts.count; i++) {
        const DrtPart *part = &execution->base.parts.at[i];
        uint32_t end = part->first_tick == DRT_NO_SLOT
                           ? 0
                           : drt_vk_count_words(get_recording(part), DRT_VK_LISTS);
        for (uint32_t word = drt_vk_count_words(get_recording(part), DRT_VK_STATISTICS); word < end;
             word++)
            execution->ticks[part->first_tick + word] = DRT_VK_MISSING;
    }
    return true;
}

static bool arrange_read_back(DrtVkExecution *execution)
{
    if (!make_room_for_ticks(execution, plan_ticks(execution)))
        return false;
    if (execution->is_on_host)
        reset_parts(execution, VK_NULL_HANDLE, 0, execution->base.parts.count);
    if (!execution->insert_count)
        return true;

    DrtVkDevice *device = get_queue(execution)->device;
    uint32_t query_count = get_own_range(execution, true).used;
    if (execution->queries.size < query_count) {
        drt_vk_return_slots(device, &execution->queries);
        execution->queries = drt_vk_take_slots(device, device->slots.timestamps, query_count);
        execution->plain_inserts = 0;
    }
    if (!execution->queries.chunk)
        return false;
    if (execution->is_on_host)
        reset(execution, VK_NULL_HANDLE, &(DrtVkRange){execution->queries, query_count});
    if (execution->is_on_host && execution->plain_inserts == execution->insert_count)
        return true;

    execution->plain_inserts = 0;
    for (uint32_t i = 0; i < execution->insert_count; i++) {
        if (!record_insert(execution, i))
            return false;
    }
    execution->plain_inserts = execution->is_on_host ? execution->insert_count : 0;
    return true;
}

static void give_up_ticks(DrtVkExecution *execution)
{
    if (execution->ticks && !execution->base.ticks)
        settle_on_host(execution, false);
    drt_vk_return_slots(get_queue(execution)->device, &execution->results);
    drt_array_clear(&execution->host_ticks);
    execution->ticks = NULL;
    execution->insert_count = 0;
    execution->last_marked = NULL;
}

DrtVkExecution *drt_vk_execution_prepare(DrtVkQueue *queue, DrtVkBatch batch, bool may_insert)
{
    DrtVkExecution *execution = take_execution(queue);
    if (!execution)
        return NULL;
    bool is_timed = may_insert && queue->timing != DRT_VK_UNTIMED;
    drt_stream_begin_submission(&queue->device->stream, &execution->base);
    if (!add_buffers(execution, batch, is_timed)) {
        drt_vk_execution_release(&execution->base);
        return NULL;
    }
    if (is_timed && !arrange_read_back(execution))
        give_up_ticks(execution);
    execution->serial = queue->progress.submitted + 1;
    return execution;
}

static VkResult poll_last_mark(DrtVkExecution *execution)
{
    DrtVkRecording *recording = get_recording(execution->last_marked);
    const DrtVkQueries *marks = &recording->queries[DRT_VK_TIMESTAMPS];
    const DrtVkRange *range = &marks->ranges.at[marks->ranges.count - 1];
    const DrtVkDevice *device = recording->device;
    VkResult result = VK_SUCCESS;
    uint64_t tick;
    pthread_mutex_lock(&recording->unread_lock);
    if (recording->unread_ticks == execution->ticks + execution->last_marked->first_tick)
        result = device->vk.GetQueryPoolResults(
            device->handle, range->block.chunk->pool, range->block.first + range->used - 1, 1,
            sizeof tick, &tick, sizeof tick, VK_QUERY_RESULT_64_BIT);
    pthread_mutex_unlock(&recording->unread_lock);
    return result;
}

static bool has_finished(DrtVkExecution *execution)
{
    DrtVkQueue *queue = get_queue(execution);
    /* A later call's signal covers this one too. */
    if (execution->is_signalled || queue->progress.reached >= execution->serial)
        return drt_vk_progress_poll(queue->device, &queue->progress, execution->serial);
    VkResult result = queue->progress.is_lost ? VK_NOT_READY : poll_last_mark(execution);
    if (result == VK_ERROR_DEVICE_LOST)
        drt_vk_progress_lose(queue->device, &queue->progress);
    return result == VK_SUCCESS;
}

bool drt_vk_execution_poll(DrtSubmission *submission)
{
    DrtVkExecution *execution = (DrtVkExecution *)submission;
    DrtVkQueue *queue = get_queue(execution);
    if (!has_finished(execution))
        return queue->progress.is_lost;
    if (submission->ticks || !execution->ticks)
        return true;

    settle_on_host(execution, true);
    if (execution->is_on_host) {
        DrtVkRange marks = get_own_range(execution, false);
        if (execution->insert_count)
            read_on_host(queue->device, &marks, execution->ticks);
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
    give_up_ticks(execution);
    drt_submission_clear(submission);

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
