#include "backends/vulkan/buffers.h"

#include "backends/vulkan/passes.h"

/* At thousands of frames a second, so many recordings wait for the worker's next round. */
#define MAX_SPARES 32
#define MAX_LIGHT_RECORDS 256

DrtVkBuffer *_Atomic drt_vk_begun[1 << DRT_VK_BEGUN_BITS];

static DrtMap buffers = {.lock = PTHREAD_MUTEX_INITIALIZER};
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static DrtVkBuffer *spare_buffers;

DrtVkBuffer *drt_vk_find_buffer(VkCommandBuffer handle)
{
    DrtVkBuffer *buffer = drt_map_get_pointer(&buffers, (uintptr_t)handle);
    return buffer ? buffer : &drt_vk_get_device(handle)->unknown_buffer;
}

static DrtVkBuffer *take_buffer(void)
{
    pthread_mutex_lock(&spare_lock);
    DrtVkBuffer *buffer = spare_buffers;
    if (buffer)
        spare_buffers = buffer->next;
    pthread_mutex_unlock(&spare_lock);
    return buffer ? buffer : calloc(1, sizeof *buffer);
}

static void spare_buffer(DrtVkBuffer *buffer)
{
    buffer->begun_as = NULL;
    buffer->recording = NULL;
    pthread_mutex_lock(&spare_lock);
    buffer->next = spare_buffers;
    spare_buffers = buffer;
    pthread_mutex_unlock(&spare_lock);
}

static uint32_t write_timestamp(DrtRecording *base)
{
    DrtVkRecording *recording = (DrtVkRecording *)base;
    DrtVkDevice *device = recording->device;
    DrtVkQuery query = drt_vk_queries_add(device, &recording->queries[DRT_VK_TIMESTAMPS],
                                          recording->view_count * device->queries_per_mark);
    if (query.pool) {
        drt_vk_write_mark(device, recording->handle, query.pool, query.query,
                          query.query + recording->view_count, recording->is_in_pass);
        recording->last_mark = query.slot;
        if (recording->view_count > 1)
            drt_array_push(
                &recording->skips,
                (DrtVkSkip){query.slot + 1, recording->view_count * device->queries_per_mark - 1});
    } else {
        base->state.options.is_opaque = true;
    }
    return query.slot;
}

static void free_recording(DrtRecording *base)
{
    DrtVkRecording *recording = (DrtVkRecording *)base;
    drt_vk_readings_release(recording);
    drt_vk_queries_finish(recording->device, &recording->queries[DRT_VK_TIMESTAMPS]);
    drt_array_finish(&recording->skips);
    drt_vk_finish_fetches(&recording->fetches);
    free(recording);
}

static DrtVkRecording *new_recording(const DrtVkBuffer *buffer)
{
    static const DrtRecordingClass class = {write_timestamp, drt_vk_begin_reading,
                                            drt_vk_end_reading, free_recording};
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

/* Whether it holds too much for a buffer to keep many of its kind. */
static bool is_heavy(const DrtVkRecording *recording)
{
    const DrtRecording *base = &recording->base;
    return base->records.capacity > MAX_LIGHT_RECORDS ||
           base->side.capacity > MAX_LIGHT_RECORDS * sizeof(DrtRecord) || base->secondaries.count ||
           base->state.options.counter_pass || recording->readings.holds_lock;
}

static DrtVkRecording *take_spare(DrtVkBuffer *buffer)
{
    DrtVkRecording *oldest = buffer->oldest_spare;
    buffer->oldest_spare = oldest->next_spare;
    buffer->spare_count--;
    return oldest;
}

static void retire_spares(DrtVkBuffer *buffer)
{
    while (buffer->oldest_spare)
        retire(take_spare(buffer));
}

/* A heavy spare is the only one. */
static void add_spare(DrtVkBuffer *buffer, DrtVkRecording *recording)
{
    if (buffer->oldest_spare && (is_heavy(recording) || is_heavy(buffer->oldest_spare)))
        retire_spares(buffer);
    else if (buffer->oldest_spare && buffer->spare_count == MAX_SPARES)
        retire(take_spare(buffer));
    recording->is_outdated = true;
    recording->next_spare = NULL;
    *(buffer->oldest_spare ? &buffer->newest_spare->next_spare : &buffer->oldest_spare) = recording;
    buffer->newest_spare = recording;
    buffer->spare_count++;
}

/* A buffer takes turns between its recordings, so in a steady state it allocates nothing. */
static DrtVkRecording *take_recording(DrtVkBuffer *buffer)
{
    DrtVkRecording *last = buffer->recording;
    if (!is_free(last)) {
        buffer->recording =
            is_free(buffer->oldest_spare) ? take_spare(buffer) : new_recording(buffer);
        if (last)
            add_spare(buffer, last);
    }
    DrtVkRecording *recording = buffer->recording;
    if (!recording)
        return NULL;

    drt_array_clear(&recording->skips);
    drt_vk_restart_fetches(&recording->fetches);
    recording->view_count = 1;
    recording->render_pass = NULL;
    memset(recording->pipelines, 0, sizeof recording->pipelines);
    memset(recording->shaders, 0, sizeof recording->shaders);
    recording->is_outdated = false;
    recording->is_contended = false;
    recording->last_queue = NULL;
    return recording;
}

static void begin_recording(DrtVkBuffer *buffer, const VkCommandBufferBeginInfo *info)
{
    DrtVkDevice *device = buffer->device;
    uint32_t expected[DRT_VK_LISTS] = {0};
    for (int list = 0; buffer->recording && list < DRT_VK_LISTS; list++)
        expected[list] = buffer->recording->queries[list].wanted;
    DrtRecordingOptions options = {
        .times_edges = device->stream.settings[DRT_SETTING_PASS_BEGIN_END],
        .is_tiled = device->is_tiled,
        .counter_pass = drt_stream_get_counter_pass(&device->stream),
        .is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
        .inherits_pass =
            buffer->is_secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
    };
    drt_stream_choose_level(&device->stream,
                            !(info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT),
                            buffer->recording ? &buffer->recording->base : NULL, &options);
    DrtVkRecording *recording = take_recording(buffer);
    if (!recording)
        return;

    recording->is_in_pass = options.inherits_pass;
    if (options.inherits_pass)
        recording->view_count = drt_vk_count_inherited_views(device, info->pInheritanceInfo);
    /* Queries must be reset between executions. That cannot be done between those of a secondary
     * within a pass, nor from the host while one is pending. */
    DrtVkTiming timing = buffer->pool->timing;
    options.is_opaque =
        timing == DRT_VK_UNTIMED || !recording->view_count ||
        (options.is_simultaneous && (buffer->is_secondary || timing == DRT_VK_READ_ON_HOST));
    recording->began_ns = drt_stream_begin_span(&device->stream);
    drt_vk_queries_restart(device, &recording->queries[DRT_VK_TIMESTAMPS], device->slots.timestamps,
                           expected[DRT_VK_TIMESTAMPS]);
    drt_vk_readings_prepare(recording, buffer, info, &options, expected);
    /* A spare must not keep the driver's profiling lock for ever. It lets go only now, so that the
     * lock is not dropped and taken again, and the clocks with it. */
    if (is_free(buffer->oldest_spare) && buffer->oldest_spare->readings.holds_lock)
        drt_vk_readings_release(buffer->oldest_spare);
    drt_recording_begin(&recording->base, options,
                        drt_vk_object(VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)buffer->handle));
}

VkResult drt_vk_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    if (buffer->pool) {
        begin_recording(buffer, info);
        atomic_store_explicit(&buffer->begun_as, buffer->recording ? handle : VK_NULL_HANDLE,
                              memory_order_relaxed);
        if (*drt_vk_get_begun_slot(handle) != buffer)
            *drt_vk_get_begun_slot(handle) = buffer;
    }
    VkResult result = buffer->device->vk.BeginCommandBuffer(handle, info);
    if (result == VK_SUCCESS && buffer->recording) {
        drt_vk_begin_total(buffer->recording, VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR);
        drt_vk_bind_placeholders(buffer);
    }
    return result;
}

VkResult drt_vk_EndCommandBuffer(VkCommandBuffer handle)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkRecording *recording = buffer->recording;
    if (recording) {
        drt_recording_end(&recording->base);
        drt_vk_end_total(recording, VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR);
    }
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

    if (recording)
        drt_vk_abandon_total(buffer->recording);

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
        drt_vk_inherit_fetches(buffer->recording, secondary);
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
        DrtVkPool state = {info->queueFamilyIndex,
                           info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT
                               ? DRT_VK_UNTIMED
                               : drt_vk_get_timing(device, info->queueFamilyIndex)};
        drt_map_set_copy(&device->pools, (uint64_t)*pool, &state, sizeof state);
    }
    return result;
}

VkResult drt_vk_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                       VkCommandBuffer *handles)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.AllocateCommandBuffers(handle, info, handles);
    DrtVkPool *pool = drt_map_get_pointer(&device->pools, (uint64_t)info->commandPool);
    /* Once a buffer's query has begun, it is too late to learn that a secondary will follow. */
    if (info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY)
        device->splits_buffers = true;
    for (uint32_t i = 0; result == VK_SUCCESS && pool && i < info->commandBufferCount; i++) {
        DrtVkBuffer *buffer = take_buffer();
        if (!buffer)
            continue;
        if (!drt_map_set(&buffers, (uintptr_t)handles[i], (uintptr_t)buffer)) {
            spare_buffer(buffer);
            continue;
        }
        buffer->device = device;
        buffer->handle = handles[i];
        buffer->pool = pool;
        buffer->next = pool->buffers;
        buffer->link = &pool->buffers;
        buffer->is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
        if (buffer->next)
            buffer->next->link = &buffer->next;
        pool->buffers = buffer;
    }
    return result;
}

static void free_buffer(VkCommandBuffer handle)
{
    DrtVkBuffer *buffer = drt_map_remove_pointer(&buffers, (uintptr_t)handle);
    if (!buffer)
        return;
    *buffer->link = buffer->next;
    if (buffer->next)
        buffer->next->link = buffer->link;
    drt_stream_set_name(&buffer->device->stream,
                        drt_vk_object(VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)handle), NULL);
    retire(buffer->recording);
    retire_spares(buffer);
    spare_buffer(buffer);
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
    const DrtVkPool *state = pool;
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
