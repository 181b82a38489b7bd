#include "backends/vulkan/buffers.h"

#include "backends/vulkan/passes.h"

/* A recording's next range is this much larger than its last, up to the limit. */
#define RANGE_GROWTH 8
#define MAX_RANGE_SLOTS 16384

typedef struct DrtVkPool {
    DrtVkTiming timing;
    DrtVkBuffer *buffers;
} Pool;

DrtMap drt_vk_buffers = {.lock = PTHREAD_MUTEX_INITIALIZER};

static DrtVkRange *add_range(DrtVkRecording *recording, uint32_t needed)
{
    uint32_t wanted =
        recording->ranges.count ? recording->slot_count * RANGE_GROWTH : recording->expected_slots;
    wanted = DRT_MAX(DRT_MIN(wanted, MAX_RANGE_SLOTS), needed);
    DrtVkRange range = {drt_vk_take_slots(recording->device, DRT_VK_QUERIES, wanted)};
    if (range.block.chunk && drt_array_push(&recording->ranges, range))
        return &recording->ranges.at[recording->ranges.count - 1];
    drt_vk_return_slots(recording->device, &range.block);
    recording->base.state.options.is_opaque = true;
    return NULL;
}

static uint32_t write_timestamp(DrtRecording *base)
{
    DrtVkRecording *recording = (DrtVkRecording *)base;
    uint32_t needed = recording->view_count * recording->device->queries_per_mark;
    size_t count = recording->ranges.count;
    DrtVkRange *range = count ? &recording->ranges.at[count - 1] : NULL;
    if (!range || range->used + needed > range->block.size)
        range = add_range(recording, needed);
    if (!range)
        return DRT_NO_SLOT;

    recording->last_slot = recording->slot_count;
    uint32_t query = range->block.first + range->used;
    range->used += needed;
    recording->slot_count += needed;
    drt_vk_write_mark(recording->device, recording->handle, range->block.chunk->pool, query,
                      query + recording->view_count);
    return recording->last_slot;
}

static void return_ranges(DrtVkRecording *recording)
{
    while (recording->ranges.count)
        drt_vk_return_slots(recording->device,
                            &recording->ranges.at[--recording->ranges.count].block);
}

static void free_recording(DrtRecording *base)
{
    DrtVkRecording *recording = (DrtVkRecording *)base;
    return_ranges(recording);
    drt_array_finish(&recording->ranges);
    free(recording);
}

static DrtVkRecording *new_recording(const DrtVkBuffer *buffer)
{
    static const DrtRecordingClass class = {write_timestamp, free_recording};
    DrtVkRecording *recording = calloc(1, sizeof *recording);
    if (recording) {
        drt_recording_init(&recording->base, &class);
        recording->device = buffer->device;
        recording->handle = buffer->handle;
        recording->unread_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    }
    return recording;
}

static void retire(DrtVkRecording *recording)
{
    if (recording) {
        recording->is_outdated = true;
        drt_recording_unref(&recording->base);
    }
}

static bool is_free(const DrtVkRecording *recording)
{
    return recording && recording->base.references == 1;
}

/* A buffer takes turns between two recordings, so in a steady state it allocates nothing. */
static DrtVkRecording *take_recording(DrtVkBuffer *buffer)
{
    DrtVkRecording *last = buffer->recording;
    uint32_t expected_slots = last ? last->slot_count : 0;
    if (!is_free(last)) {
        if (last)
            last->is_outdated = true;
        if (!is_free(buffer->previous)) {
            retire(buffer->previous);
            buffer->previous = new_recording(buffer);
        }
        buffer->recording = buffer->previous;
        buffer->previous = last;
    }
    DrtVkRecording *recording = buffer->recording;
    if (!recording)
        return NULL;

    /* One range is the cheapest to reset and copy, so settle on one that fits. */
    DrtVkRange *range = recording->ranges.at;
    if (recording->ranges.count == 1 && range->block.size >= expected_slots &&
        range->block.size / 16 <= DRT_MAX(expected_slots, 1))
        range->used = 0;
    else
        return_ranges(recording);
    recording->expected_slots = expected_slots;
    recording->slot_count = 0;
    recording->view_count = 1;
    recording->render_pass = NULL;
    memset(recording->pipelines, 0, sizeof recording->pipelines);
    memset(recording->shaders, 0, sizeof recording->shaders);
    recording->is_outdated = false;
    recording->is_contended = false;
    recording->was_submitted = false;
    recording->last_queue = NULL;
    return recording;
}

VkResult drt_vk_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkDevice *device = buffer->device;
    int64_t began_ns = drt_stream_begin_span(&device->stream);
    VkResult result = device->vk.BeginCommandBuffer(handle, info);
    DrtVkRecording *recording = buffer->pool ? take_recording(buffer) : NULL;
    if (!recording)
        return result;

    DrtRecordingOptions options = {
        .level = drt_stream_get_mode(&device->stream),
        .times_edges = device->stream.settings[DRT_SETTING_PASS_BEGIN_END],
        .is_tiled = device->is_tiled,
        .is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
        .inherits_pass =
            buffer->is_secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
    };
    if (options.inherits_pass)
        recording->view_count = drt_vk_count_inherited_views(device, info->pInheritanceInfo);
    /* Queries must be reset between executions. That cannot be done between those of a secondary
     * within a pass, nor from the host while one is pending. */
    DrtVkTiming timing = buffer->pool->timing;
    options.is_opaque =
        timing == DRT_VK_UNTIMED || !recording->view_count ||
        (options.is_simultaneous && (buffer->is_secondary || timing == DRT_VK_READ_ON_HOST));
    recording->began_ns = began_ns;
    drt_recording_begin(&recording->base, options,
                        drt_vk_object(VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)handle));
    return result;
}

VkResult drt_vk_EndCommandBuffer(VkCommandBuffer handle)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkRecording *recording = buffer->recording;
    if (recording)
        drt_recording_end(&recording->base);
    VkResult result = buffer->device->vk.EndCommandBuffer(handle);
    if (recording)
        drt_stream_end_span(&buffer->device->stream, recording->began_ns, DRT_KIND_CPU_RECORD,
                            DRT_COMMAND_RECORD, drt_counts_total(&recording->base.state.counts));
    return result;
}

void drt_vk_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                               const VkCommandBuffer *handles)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    const DrtVkDeviceTable *vk = &buffer->device->vk;
    DrtRecording *recording = buffer->recording ? &buffer->recording->base : NULL;

    /* They stay in one call, as far as no timestamp has to stand between them. */
    uint32_t issued = 0;
    for (uint32_t i = 0; recording && i < count; i++) {
        DrtVkRecording *secondary = drt_vk_get_buffer(handles[i])->recording;
        if (!secondary)
            continue;
        bool is_timed = drt_recording_times_secondary(recording, &secondary->base);
        if (i > issued && (is_timed || drt_recording_may_mark(recording))) {
            vk->CmdExecuteCommands(handle, i - issued, handles + issued);
            issued = i;
        }
        drt_recording_execute(recording, &secondary->base);
        if (is_timed) {
            vk->CmdExecuteCommands(handle, 1, handles + issued++);
            drt_recording_end_execute(recording);
        }
    }
    if (issued < count || !count)
        vk->CmdExecuteCommands(handle, count - issued, handles + issued);
}

VkResult drt_vk_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkCommandPool *pool)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateCommandPool(handle, info, allocator, pool);
    if (result == VK_SUCCESS) {
        Pool state = {info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT
                          ? DRT_VK_UNTIMED
                          : device->families[info->queueFamilyIndex].timing};
        drt_map_set_copy(&device->pools, (uint64_t)*pool, &state, sizeof state);
    }
    return result;
}

VkResult drt_vk_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                       VkCommandBuffer *handles)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.AllocateCommandBuffers(handle, info, handles);
    Pool *pool = drt_map_get_pointer(&device->pools, (uint64_t)info->commandPool);
    for (uint32_t i = 0; result == VK_SUCCESS && pool && i < info->commandBufferCount; i++) {
        DrtVkBuffer state = {
            .device = device,
            .handle = handles[i],
            .pool = pool,
            .next = pool->buffers,
            .link = &pool->buffers,
            .is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY,
        };
        DrtVkBuffer *buffer =
            drt_map_set_copy(&drt_vk_buffers, (uintptr_t)handles[i], &state, sizeof state);
        if (!buffer)
            continue;
        if (buffer->next)
            buffer->next->link = &buffer->next;
        pool->buffers = buffer;
    }
    return result;
}

static void free_buffer(VkCommandBuffer handle)
{
    DrtVkBuffer *buffer = drt_map_remove_pointer(&drt_vk_buffers, (uintptr_t)handle);
    if (!buffer)
        return;
    *buffer->link = buffer->next;
    if (buffer->next)
        buffer->next->link = buffer->link;
    drt_stream_set_name(&buffer->device->stream,
                        drt_vk_object(VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)handle), NULL);
    retire(buffer->recording);
    retire(buffer->previous);
    free(buffer);
}

void drt_vk_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                               const VkCommandBuffer *handles)
{
    for (uint32_t i = 0; i < count; i++)
        free_buffer(handles[i]);
    drt_vk_get_device(handle)->vk.FreeCommandBuffers(handle, pool, count, handles);
}

void drt_vk_free_pool(void *pool)
{
    const Pool *state = pool;
    while (state && state->buffers)
        free_buffer(state->buffers->handle);
    free(pool);
}

void drt_vk_DestroyCommandPool(VkDevice handle, VkCommandPool pool,
                               const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    drt_vk_free_pool(drt_map_remove_pointer(&device->pools, (uint64_t)pool));
    device->vk.DestroyCommandPool(handle, pool, allocator);
}
