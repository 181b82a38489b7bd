#include "backends/vulkan/read-back.h"

#define TICK_BYTES sizeof(uint64_t)

static DrtVkRange get_own_range(const DrtVkExecution *execution, bool has_spares)
{
    return (DrtVkRange){execution->queries, execution->insert_count * (has_spares ? 2 : 1)};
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
        DrtVkRecording *recording = drt_vk_recording_of(part);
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
        uint64_t last = ticks[part->first_tick + drt_vk_recording_of(part)->last_mark];
        if (((last - start) & mask) > ((ticks[DRT_TICK_END] - start) & mask))
            ticks[DRT_TICK_END] = last;
    }
}

static void reset(DrtVkExecution *execution, VkCommandBuffer own, const DrtVkRange *range)
{
    const DrtVkDevice *device = drt_vk_queue_of(execution)->device;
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
        drt_vk_queue_of(execution)->device->vk.CmdCopyBuffer(
            own, chunk->mapped.buffer, results->chunk->mapped.buffer, 1,
            &(VkBufferCopy){(VkDeviceSize)range->block.first * TICK_BYTES,
                            (VkDeviceSize)(results->first + first_tick) * TICK_BYTES,
                            (VkDeviceSize)range->used * TICK_BYTES});
    else if (!is_host_only(chunk->kind))
        drt_vk_queue_of(execution)->device->vk.CmdCopyQueryPoolResults(
            own, chunk->pool, range->block.first, range->used, results->chunk->mapped.buffer,
            (VkDeviceSize)(results->first + first_tick) * TICK_BYTES,
            chunk->kind->words * TICK_BYTES, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

static void reset_parts(DrtVkExecution *execution, VkCommandBuffer own, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const DrtPart *part = &execution->base.parts.at[i];
        DrtVkRecording *recording = drt_vk_recording_of(part);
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
    const DrtVkRecording *recording = drt_vk_recording_of(part);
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
    drt_vk_write_mark(drt_vk_queue_of(execution)->device, own, execution->queries.chunk->pool,
                      query, query + execution->insert_count, false);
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
    drt_vk_queue_of(execution)->device->vk.CmdPipelineBarrier(own, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                                              VK_PIPELINE_STAGE_HOST_BIT |
                                                                  VK_PIPELINE_STAGE_TRANSFER_BIT,
                                                              0, 0, NULL, 1, &barrier, 0, NULL);
}

static bool record_insert(DrtVkExecution *execution, uint32_t index)
{
    static const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    DrtVkQueue *queue = drt_vk_queue_of(execution);
    const DrtVkDeviceTable *vk = &queue->device->vk;
    DrtVkInsert *insert = &execution->inserts.at[index];
    bool is_last = index == execution->insert_count - 1;
    if (!insert->handle)
        insert->handle = drt_vk_make_own_buffer(queue->device, &queue->pool, queue->family);
    if (!insert->handle || vk->BeginCommandBuffer(insert->handle, &info))
        return false;
    if (index > 0)
        write_own(execution, insert->handle, drt_vk_get_insert_tick(execution, index));
    if (!execution->is_on_host)
        record_read_back(execution, insert, index == 0, is_last);
    if (index == 0)
        write_own(execution, insert->handle, DRT_TICK_START);
    return !vk->EndCommandBuffer(insert->handle);
}

/* A result that never arrives must not look like the last one that did. */
static bool make_room_for_ticks(DrtVkExecution *execution, uint32_t count)
{
    DrtVkDevice *device = drt_vk_queue_of(execution)->device;
    if (execution->is_on_host) {
        execution->ticks = drt_array_add(&execution->host_ticks, count);
    } else {
        DrtVkBlock block = drt_vk_take_slots(device, drt_vk_queue_of(execution)->results, count);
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
                           : drt_vk_count_words(drt_vk_recording_of(part), DRT_VK_LISTS);
        for (uint32_t word = drt_vk_count_words(drt_vk_recording_of(part), DRT_VK_STATISTICS);
             word < end; word++)
            execution->ticks[part->first_tick + word] = DRT_VK_MISSING;
    }
    return true;
}

bool drt_vk_read_back_arrange(DrtVkExecution *execution, uint32_t tick_count)
{
    if (!make_room_for_ticks(execution, tick_count))
        return false;
    if (execution->is_on_host)
        reset_parts(execution, VK_NULL_HANDLE, 0, execution->base.parts.count);
    if (!execution->insert_count)
        return true;

    DrtVkDevice *device = drt_vk_queue_of(execution)->device;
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

void drt_vk_read_back_abandon(DrtVkExecution *execution)
{
    if (execution->ticks && !execution->base.ticks)
        settle_on_host(execution, false);
    drt_vk_return_slots(drt_vk_queue_of(execution)->device, &execution->results);
    drt_array_clear(&execution->host_ticks);
    execution->ticks = NULL;
    execution->insert_count = 0;
    execution->last_marked = NULL;
}

VkResult drt_vk_read_back_poll(DrtVkExecution *execution)
{
    DrtVkRecording *recording = drt_vk_recording_of(execution->last_marked);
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

void drt_vk_read_back_collect(DrtVkExecution *execution)
{
    settle_on_host(execution, true);
    if (execution->is_on_host) {
        DrtVkRange marks = get_own_range(execution, false);
        if (execution->insert_count)
            read_on_host(drt_vk_queue_of(execution)->device, &marks, execution->ticks);
        else
            find_own_ticks(execution);
    }
}
