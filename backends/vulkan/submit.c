/* vkQueueSubmit and vkQueueSubmit2: makes an execution of each batch, passes on a copy of the call
 * with the agent's command buffers and its signal in it, and hands the executions to the stream.
 * If any of that fails, the program's own call goes through untouched. */
#include "backends/vulkan/boundaries.h"
#include "backends/vulkan/execution.h"
#include "backends/vulkan/semaphores.h"
#include "engine/wire/each.h"

#define MAX_UNSIGNALLED_CALLS 32

typedef struct {
    DrtVkExecution *execution; /* NULL if it has no command buffers */
    const void *chain;
    size_t sync_end; /* among the queue's, where its waits and then its signals end */
} Batch;

typedef struct Call Call;

/* How the two commands differ. */
typedef struct {
    uint8_t command;
    size_t info_bytes;
    DrtVkBatch (*get_buffers)(const void *info);
    bool (*rewrite)(Call *call, Batch *batch, void *info);
    /* Adds the timeline's signal to the batch if it can; to an empty one it always can. */
    bool (*add_signal)(Call *call, void *info);
    VkResult (*issue)(const DrtVkDevice *device, VkQueue queue, uint32_t count, const void *infos,
                      VkFence fence);
    VkStructureType type;
} Form;

struct Call {
    const Form *form;
    DrtVkQueue *queue;
    uint64_t serial;
    Batch *batches;
    uint32_t batch_count;
    char *infos;
    uint32_t info_count;
    bool is_blocked;
    bool is_signalled;
};

static void *copy(Call *call, const void *data, size_t copied_bytes, size_t size_bytes)
{
    return drt_vk_scratch_copy(&call->queue->scratch, data, copied_bytes, size_bytes);
}

/* A copy of an array with an item for each of the program's command buffers, and `own` where the
 * agent's go. If the items hold a handle, that is `handle_offset` bytes in; else it is -1. */
static void *splice(Call *call, const DrtVkExecution *execution, const void *items, uint32_t count,
                    const void *own, size_t item_bytes, ptrdiff_t handle_offset)
{
    char *spliced = copy(call, NULL, 0, (count + execution->insert_count) * item_bytes);
    char *out = spliced;
    uint32_t position = 0;
    for (uint32_t i = 0; spliced && i < execution->insert_count; i++) {
        const DrtVkInsert *insert = &execution->inserts.at[i];
        out = mempcpy(out, (const char *)items + position * item_bytes,
                      (insert->position - position) * item_bytes);
        memcpy(out, own, item_bytes);
        if (handle_offset >= 0)
            memcpy(out + handle_offset, &insert->handle, sizeof insert->handle);
        out += item_bytes;
        position = insert->position;
    }
    return spliced;
}

/* Before the call is made: once it is, the semaphore may be destroyed. */
static void add_sync(Call *call, VkSemaphore handle, uint64_t value, bool is_signal)
{
    DrtVkQueue *queue = call->queue;
    DrtSemaphore *semaphore = drt_vk_find_semaphore(queue->device, handle);
    if (!semaphore)
        return;
    DrtSyncPoint point = (is_signal ? drt_semaphore_signal : drt_semaphore_wait)(semaphore, value);
    call->is_blocked |= point.value > semaphore->promised;
    if (queue->device->queue_count > 1)
        drt_array_push(&queue->syncs, (DrtSyncItem){&queue->base, point, is_signal});
}

static DrtVkBatch get_buffers1(const void *data)
{
    const VkSubmitInfo *info = data;
    return (DrtVkBatch){info->pCommandBuffers, sizeof(VkCommandBuffer), info->commandBufferCount};
}

static DrtVkBatch get_buffers2(const void *data)
{
    const VkSubmitInfo2 *info = data;
    uint32_t count = info->commandBufferInfoCount;
    return (DrtVkBatch){count ? &info->pCommandBufferInfos->commandBuffer : NULL,
                        sizeof *info->pCommandBufferInfos, count};
}

static bool prepare(Call *call, Batch *batch, const void *info, bool may_insert)
{
    DrtVkQueue *queue = call->queue;
    DrtStream *stream = &queue->device->stream;
    batch->execution = drt_vk_execution_prepare(queue, call->form->get_buffers(info), may_insert);
    if (!batch->execution)
        return false;
    if (!batch->execution->ticks)
        drt_stream_note_incident(
            stream,
            "%s: some submits are counted but not timed, as the queue has no usable "
            "timestamps, the work is protected, or the driver ran out of memory.",
            queue->base.default_name);

    DrtSubmission *submission = &batch->execution->base;
    const char *label = drt_vk_queue_get_label(queue);
    submission->name = label ? drt_bytes_add_text(&submission->text, label) : 0;
    drt_stream_name_submission(stream, submission);
    return true;
}

static bool insert_buffers(Call *call, Batch *batch, VkSubmitInfo *info)
{
    const VkProtectedSubmitInfo *protection =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    /* This has a mask for each command buffer, so it must grow with them. */
    const VkStructureType type = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO;
    VkDeviceGroupSubmitInfo *group = drt_vk_chain_edit(&call->queue->scratch, &info->pNext, type);
    uint32_t count = info->commandBufferCount;
    if ((!group && drt_vk_chain_find(info->pNext, type)) ||
        !prepare(call, batch, info, !(protection && protection->protectedSubmit)))
        return false;
    if (!batch->execution->insert_count)
        return true;

    info->commandBufferCount += batch->execution->insert_count;
    info->pCommandBuffers = splice(call, batch->execution, info->pCommandBuffers, count,
                                   &(VkCommandBuffer){0}, sizeof(VkCommandBuffer), 0);
    if (group && group->commandBufferCount == count) {
        group->commandBufferCount = info->commandBufferCount;
        group->pCommandBufferDeviceMasks =
            splice(call, batch->execution, group->pCommandBufferDeviceMasks, count, &(uint32_t){1},
                   sizeof(uint32_t), -1);
        return info->pCommandBuffers && group->pCommandBufferDeviceMasks;
    }
    return info->pCommandBuffers;
}

static uint64_t get_value(const uint64_t *values, uint32_t count, uint32_t index)
{
    return values && index < count ? values[index] : 0;
}

static bool rewrite1(Call *call, Batch *batch, void *data)
{
    static const VkTimelineSemaphoreSubmitInfo none = {0};
    VkSubmitInfo *info = data;
    if (info->commandBufferCount && !insert_buffers(call, batch, info))
        return false;
    const VkTimelineSemaphoreSubmitInfo *values =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    values = values ? values : &none;
    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
        add_sync(call, info->pWaitSemaphores[i],
                 get_value(values->pWaitSemaphoreValues, values->waitSemaphoreValueCount, i),
                 false);
    for (uint32_t i = 0; i < info->signalSemaphoreCount; i++)
        add_sync(call, info->pSignalSemaphores[i],
                 get_value(values->pSignalSemaphoreValues, values->signalSemaphoreValueCount, i),
                 true);
    return true;
}

static bool rewrite2(Call *call, Batch *batch, void *data)
{
    static const VkCommandBufferSubmitInfo own = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO};
    VkSubmitInfo2 *info = data;
    uint32_t count = info->commandBufferInfoCount;
    if (count && !prepare(call, batch, info, !(info->flags & VK_SUBMIT_PROTECTED_BIT)))
        return false;
    if (count && batch->execution->insert_count) {
        info->commandBufferInfoCount += batch->execution->insert_count;
        info->pCommandBufferInfos =
            splice(call, batch->execution, info->pCommandBufferInfos, count, &own, sizeof own,
                   offsetof(VkCommandBufferSubmitInfo, commandBuffer));
    }
    for (uint32_t i = 0; i < info->waitSemaphoreInfoCount; i++)
        add_sync(call, info->pWaitSemaphoreInfos[i].semaphore, info->pWaitSemaphoreInfos[i].value,
                 false);
    for (uint32_t i = 0; i < info->signalSemaphoreInfoCount; i++)
        add_sync(call, info->pSignalSemaphoreInfos[i].semaphore,
                 info->pSignalSemaphoreInfos[i].value, true);
    return !count || info->pCommandBufferInfos;
}

/* Other structures may have an item for each semaphore, so a batch with a chain is left alone. */
static bool add_signal1(Call *call, void *data)
{
    VkSubmitInfo *info = data;
    uint32_t count = info->signalSemaphoreCount;
    VkSemaphore *semaphores = copy(call, info->pSignalSemaphores, count * sizeof(VkSemaphore),
                                   (count + 1) * sizeof(VkSemaphore));
    uint64_t *values = copy(call, NULL, 0, (count + 1) * sizeof *values);
    VkTimelineSemaphoreSubmitInfo *timeline = copy(call, NULL, 0, sizeof *timeline);
    if (info->pNext || !semaphores || !values || !timeline)
        return false;
    memset(values, 0, count * sizeof *values);
    semaphores[count] = call->queue->progress.timeline;
    values[count] = call->serial;
    *timeline = (VkTimelineSemaphoreSubmitInfo){VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                .signalSemaphoreValueCount = count + 1,
                                                .pSignalSemaphoreValues = values};
    info->pNext = timeline;
    info->signalSemaphoreCount++;
    info->pSignalSemaphores = semaphores;
    return true;
}

static bool add_signal2(Call *call, void *data)
{
    VkSubmitInfo2 *info = data;
    uint32_t count = info->signalSemaphoreInfoCount;
    VkSemaphoreSubmitInfo *signals = copy(call, info->pSignalSemaphoreInfos,
                                          count * sizeof *signals, (count + 1) * sizeof *signals);
    if (!signals)
        return false;
    signals[count] = (VkSemaphoreSubmitInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL,
                                             call->queue->progress.timeline, call->serial,
                                             VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    info->signalSemaphoreInfoCount++;
    info->pSignalSemaphoreInfos = signals;
    return true;
}

static VkResult issue1(const DrtVkDevice *device, VkQueue queue, uint32_t count, const void *infos,
                       VkFence fence)
{
    return device->vk.QueueSubmit(queue, count, infos, fence);
}

static VkResult issue2(const DrtVkDevice *device, VkQueue queue, uint32_t count, const void *infos,
                       VkFence fence)
{
    return device->vk.QueueSubmit2(queue, count, infos, fence);
}

/* The signal takes the driver some microseconds, so a call goes without it if it can. One still
 * comes now and then, in case a timestamp never arrives. */
static bool needs_signal(const Call *call)
{
    const DrtVkQueue *queue = call->queue;
    bool is_needed = queue->unsignalled_calls >= MAX_UNSIGNALLED_CALLS || call->is_blocked ||
                     queue->blocked_serial > queue->progress.reached ||
                     queue->device->stream.settings[DRT_SETTING_SYNC_MODE] != DRT_SYNC_NONE;
    DRT_FOR_EACH (const Batch, batch, call->batches, call->batch_count)
        is_needed |= batch->execution && !batch->execution->last_marked;
    return is_needed;
}

static bool rewrite_call(Call *call, uint32_t count, const void *infos)
{
    const Form *form = call->form;
    DrtVkQueue *queue = call->queue;
    drt_vk_scratch_reset(&queue->scratch);
    drt_array_clear(&queue->syncs);
    call->serial = queue->progress.submitted + 1;
    call->batches = copy(call, NULL, 0, count * sizeof *call->batches);
    call->infos =
        copy(call, drt_vk_remove_boundaries(&queue->scratch, infos, count, form->info_bytes),
             count * form->info_bytes, (count + 1) * form->info_bytes);
    call->info_count = count;
    if (!call->batches || !call->infos || !drt_vk_progress_prepare(queue->device, &queue->progress))
        return false;

    for (uint32_t i = 0; i < count; i++) {
        const VkBaseInStructure *given = (const void *)((const char *)infos + i * form->info_bytes);
        Batch *batch = &call->batches[call->batch_count++];
        *batch = (Batch){.chain = given->pNext};
        if (!form->rewrite(call, batch, call->infos + i * form->info_bytes))
            return false;
        batch->sync_end = queue->syncs.count;
    }

    char *end = call->infos + count * form->info_bytes;
    call->is_signalled = needs_signal(call);
    if (!call->is_signalled || !queue->progress.timeline ||
        form->add_signal(call, end - form->info_bytes))
        return true;
    memset(end, 0, form->info_bytes);
    memcpy(end, &form->type, sizeof form->type);
    call->info_count++;
    return form->add_signal(call, end);
}

/* Returns whether there was any work. */
static bool hand_over(Call *call, int64_t submitted_ns, int64_t own_ns)
{
    DrtVkDevice *device = call->queue->device;
    const DrtSyncItem *syncs = call->queue->syncs.at;
    size_t sync = 0;
    bool has_work = false;
    DRT_FOR_EACH (const Batch, batch, call->batches, call->batch_count) {
        bool ends_frame = drt_vk_offer_boundary(device, batch->chain);
        while (sync < batch->sync_end && !syncs[sync].is_signal)
            drt_stream_add_sync(&device->stream, &syncs[sync++]);
        if (batch->execution) {
            batch->execution->base.submitted_ns = submitted_ns;
            batch->execution->is_signalled = call->is_signalled;
            drt_stream_add_submission(&device->stream, &batch->execution->base,
                                      has_work ? 0 : own_ns);
            has_work = true;
        }
        while (sync < batch->sync_end)
            drt_stream_add_sync(&device->stream, &syncs[sync++]);
        if (ends_frame)
            drt_stream_add_boundary(&device->stream, DRT_DELIMITER_BOUNDARY);
    }
    return has_work;
}

/* Buffers that have queries in them need those reset even when nobody reads them. */
static bool has_queries(const Form *form, uint32_t count, const char *infos)
{
    for (uint32_t i = 0; i < count; i++) {
        if (drt_vk_batch_has_queries(form->get_buffers(infos + i * form->info_bytes)))
            return true;
    }
    return false;
}

/* Only frames are counted, for the list of programs. */
static VkResult submit_dormant(const Form *form, DrtVkDevice *device, VkQueue handle,
                               uint32_t count, const char *infos, VkFence fence)
{
    bool has_work = false;
    for (uint32_t i = 0; i < count; i++) {
        const VkBaseInStructure *info = (const void *)(infos + i * form->info_bytes);
        has_work |= form->get_buffers(info).count != 0;
        if (drt_vk_offer_boundary(device, info->pNext))
            drt_stream_add_boundary(&device->stream, DRT_DELIMITER_BOUNDARY);
    }
    if (has_work)
        drt_stream_add_boundary(&device->stream, DRT_DELIMITER_SUBMIT);
    DrtVkScratch scratch = {0};
    VkResult result =
        form->issue(device, handle, count,
                    drt_vk_remove_boundaries(&scratch, infos, count, form->info_bytes), fence);
    drt_vk_scratch_finish(&scratch);
    return result;
}

static VkResult submit(const Form *form, VkQueue handle, uint32_t count, const void *infos,
                       VkFence fence)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtStream *stream = &device->stream;
    DrtVkQueue *queue = drt_vk_find_queue(device, handle);
    if (!queue || !count)
        return form->issue(device, handle, count, infos, fence);
    if (!drt_stream_is_timing(stream) && !(device->slots.chunks && has_queries(form, count, infos)))
        return submit_dormant(form, device, handle, count, infos, fence);

    int64_t start_ns = drt_stream_begin_span(stream);
    Call call = {form, queue};
    pthread_mutex_lock(&queue->lock);
    bool is_rewritten = rewrite_call(&call, count, infos);
    int64_t submitted_ns = drt_now_ns();
    VkResult result = is_rewritten ? form->issue(device, handle, call.info_count, call.infos, fence)
                                   : form->issue(device, handle, count, infos, fence);
    atomic_store_explicit(&device->presenting.last_submit_ns, submitted_ns, memory_order_relaxed);
    bool has_work = false;
    if (is_rewritten && result == VK_SUCCESS) {
        queue->unsignalled_calls = call.is_signalled ? 0 : queue->unsignalled_calls + 1;
        if (call.is_signalled)
            drt_vk_progress_step(device, &queue->progress, handle);
        if (call.is_blocked)
            queue->blocked_serial = call.serial;
        has_work = hand_over(&call, submitted_ns, start_ns ? submitted_ns - start_ns : 0);
    } else {
        for (uint32_t i = 0; i < call.batch_count; i++) {
            if (call.batches[i].execution)
                drt_vk_execution_release(&call.batches[i].execution->base);
        }
    }
    pthread_mutex_unlock(&queue->lock);

    if (!is_rewritten)
        drt_stream_note_incident(stream,
                                 "Some submits are missing: memory ran out, or they came with "
                                 "structures that are newer than this build of Drawtime.");
    if (result == VK_ERROR_DEVICE_LOST)
        drt_vk_progress_lose(device, &queue->progress);
    if (stream->settings[DRT_SETTING_SYNC_MODE] == DRT_SYNC_SUBMIT)
        drt_vk_wait_idle(device, queue);
    drt_stream_end_span(stream, start_ns, DRT_KIND_CPU_SUBMIT, form->command, count);
    if (has_work)
        drt_stream_add_boundary(stream, DRT_DELIMITER_SUBMIT);
    return result;
}

VkResult drt_vk_QueueSubmit(VkQueue handle, uint32_t count, const VkSubmitInfo *infos,
                            VkFence fence)
{
    static const Form form = {
        DRT_VK_QueueSubmit,           sizeof *infos, get_buffers1, rewrite1, add_signal1, issue1,
        VK_STRUCTURE_TYPE_SUBMIT_INFO};
    return submit(&form, handle, count, infos, fence);
}

VkResult drt_vk_QueueSubmit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *infos,
                             VkFence fence)
{
    static const Form form = {DRT_VK_QueueSubmit2,
                              sizeof *infos,
                              get_buffers2,
                              rewrite2,
                              add_signal2,
                              issue2,
                              VK_STRUCTURE_TYPE_SUBMIT_INFO_2};
    return submit(&form, handle, count, infos, fence);
}
