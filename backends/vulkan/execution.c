#include "backends/vulkan/read-back.h"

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
        if (only && working == 1 && drt_submission_brackets(submission, only->recording)) {
            only->is_bracketed = true;
            only->start_tick = drt_vk_get_insert_tick(execution, i);
            only->end_tick = drt_vk_get_insert_tick(execution, i + 1);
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
            repeats(drt_vk_queue_of(execution), recording, segment)) {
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
        const DrtVkRecording *recording = drt_vk_recording_of(part);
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
    const DrtVkQueue *queue = drt_vk_queue_of(execution);
    uint32_t count = execution->insert_count;
    bool is_new = queue->device->prefers_host;
    bool spans_itself = true;
    size_t next_primary = 0;
    for (size_t i = 0; i < execution->base.parts.count; i++) {
        DrtPart *part = &execution->base.parts.at[i];
        DrtVkRecording *recording = drt_vk_recording_of(part);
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
    if (is_timed && !drt_vk_read_back_arrange(execution, plan_ticks(execution)))
        drt_vk_read_back_abandon(execution);
    execution->serial = queue->progress.submitted + 1;
    return execution;
}

static bool has_finished(DrtVkExecution *execution)
{
    DrtVkQueue *queue = drt_vk_queue_of(execution);
    /* A later call's signal covers this one too. */
    if (execution->is_signalled || queue->progress.submitted >= execution->serial) {
        bool is_reached = drt_vk_progress_poll(queue->device, &queue->progress, execution->serial);
        if (is_reached || execution->is_signalled)
            return is_reached;
    }
    VkResult result = queue->progress.is_lost ? VK_NOT_READY : drt_vk_read_back_poll(execution);
    if (result == VK_ERROR_DEVICE_LOST)
        drt_vk_progress_lose(queue->device, &queue->progress);
    return result == VK_SUCCESS;
}

bool drt_vk_execution_poll(DrtSubmission *submission)
{
    DrtVkExecution *execution = (DrtVkExecution *)submission;
    DrtVkQueue *queue = drt_vk_queue_of(execution);
    if (!has_finished(execution))
        return queue->progress.is_lost;
    if (submission->ticks || !execution->ticks)
        return true;

    drt_vk_read_back_collect(execution);
    for (size_t i = 0; i < submission->parts.count; i++) {
        DrtVkRecording *recording = drt_vk_recording_of(&submission->parts.at[i]);
        drt_vk_readings_end_execution(recording);
        if (recording->is_contended)
            submission->parts.at[i].first_tick = DRT_NO_SLOT;
    }
    submission->ticks = execution->ticks;
    return true;
}

void drt_vk_execution_release(DrtSubmission *submission)
{
    DrtVkExecution *execution = (DrtVkExecution *)submission;
    DrtVkQueue *queue = drt_vk_queue_of(execution);
    drt_vk_read_back_abandon(execution);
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
