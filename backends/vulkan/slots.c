#include "backends/vulkan/slots.h"

#include "backends/vulkan/device.h"

#define MIN_BLOCK_SLOTS 16

#define CHUNK_QUERIES 1024
#define CHUNK_RESULTS 8192

/* A recording's next range is this much larger than what it has, up to the limit. */
#define RANGE_GROWTH 8
#define MAX_RANGE_SLOTS 16384

static bool make_queries(DrtVkDevice *device, DrtVkChunk *chunk, uint32_t count)
{
    const DrtVkSlotKind *kind = chunk->kind;
    VkQueryPoolPerformanceCreateInfoKHR counters = {
        VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, NULL, kind->owner, kind->words,
        kind->indices};
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  kind->type == VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR ? &counters
                                                                                    : NULL,
                                  0,
                                  kind->type,
                                  count,
                                  kind->statistics};
    return DRT_VK_MAKE(device, CreateQueryPool, &info, &chunk->pool);
}

/* Cached memory is many times quicker to read. */
static bool make_results(DrtVkDevice *device, DrtVkChunk *chunk, uint32_t count)
{
    return drt_vk_mapped_init(&chunk->mapped, device, (VkDeviceSize)count * sizeof(uint64_t),
                              VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                              VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
}

static void free_chunk(DrtVkDevice *device, DrtVkChunk *chunk)
{
    device->vk.DestroyQueryPool(device->handle, chunk->pool, NULL);
    drt_vk_mapped_finish(&chunk->mapped, device);
    free(chunk);
}

DrtVkSlotKind *drt_vk_get_slot_kind(DrtVkDevice *device, const DrtVkSlotKind *like,
                                    const uint32_t *indices)
{
    size_t indices_bytes = indices ? like->words * sizeof *indices : 0;
    pthread_mutex_lock(&device->slots.lock);
    DrtVkSlotKind *kind = device->slots.kinds;
    while (kind && (kind->type != like->type || kind->statistics != like->statistics ||
                    kind->words != like->words || kind->owner != like->owner ||
                    (indices && memcmp(kind->indices, indices, indices_bytes) != 0)))
        kind = kind->next;
    if (!kind && (kind = malloc(sizeof *kind + indices_bytes))) {
        *kind = *like;
        /* After a multiview pass, lavapipe goes on writing a slot for each view. */
        if (device->physical.driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE && like->words &&
            !indices)
            kind->slack = 32;
        if (indices)
            memcpy(kind->indices, indices, indices_bytes);
        kind->next = device->slots.kinds;
        device->slots.kinds = kind;
    }
    pthread_mutex_unlock(&device->slots.lock);
    return kind;
}

bool drt_vk_init_slots(DrtVkDevice *device)
{
    DrtVkSlots *slots = &device->slots;
    DrtVkSlotKind timestamps = {.type = VK_QUERY_TYPE_TIMESTAMP, .words = 1};
    slots->timestamps = drt_vk_get_slot_kind(device, &timestamps, NULL);
    return slots->timestamps;
}

DrtVkBlock drt_vk_take_slots(DrtVkDevice *device, DrtVkSlotKind *kind, uint32_t count)
{
    DrtVkSlots *slots = &device->slots;
    int size_class = 32 - __builtin_clz(DRT_MAX(count, MIN_BLOCK_SLOTS) - 1);
    DrtVkBlock block = {0};
    if (size_class > 28)
        return block;
    typeof(&kind->free[0]) free_blocks = &kind->free[size_class];

    pthread_mutex_lock(&slots->lock);
    if (free_blocks->count)
        block = free_blocks->at[--free_blocks->count];
    pthread_mutex_unlock(&slots->lock);
    if (block.chunk)
        return block;

    uint32_t size = UINT32_C(1) << size_class;
    bool has_queries = kind->words && kind->type != DRT_VK_MEMORY;
    uint32_t total = DRT_MAX(size, has_queries ? CHUNK_QUERIES : CHUNK_RESULTS);
    DrtVkChunk *chunk = calloc(1, sizeof *chunk);
    if (chunk)
        chunk->kind = kind;
    if (!chunk || !(has_queries ? make_queries : make_results)(device, chunk, total)) {
        if (chunk)
            free_chunk(device, chunk);
        drt_stream_note(&device->stream,
                        "Some work has no times or counts: the driver had no memory left "
                        "for queries. Try a coarser mode.");
        return block;
    }

    pthread_mutex_lock(&slots->lock);
    chunk->next = slots->chunks;
    slots->chunks = chunk;
    for (uint32_t first = total - size; first > 0; first -= size)
        drt_array_push(free_blocks, (DrtVkBlock){chunk, first, size});
    pthread_mutex_unlock(&slots->lock);
    return (DrtVkBlock){chunk, 0, size};
}

void drt_vk_return_slots(DrtVkDevice *device, DrtVkBlock *block)
{
    if (!block->chunk)
        return;
    pthread_mutex_lock(&device->slots.lock);
    drt_array_push(&block->chunk->kind->free[__builtin_ctz(block->size)], *block);
    pthread_mutex_unlock(&device->slots.lock);
    *block = (DrtVkBlock){0};
}

void drt_vk_finish_slots(DrtVkDevice *device)
{
    DrtVkSlots *slots = &device->slots;
    for (DrtVkChunk *chunk = slots->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free_chunk(device, chunk);
    }
    for (DrtVkSlotKind *kind = slots->kinds, *next; kind; kind = next) {
        next = kind->next;
        for (size_t i = 0; i < DRT_COUNT(kind->free); i++)
            drt_array_finish(&kind->free[i]);
        free(kind);
    }
}

static void return_ranges(DrtVkDevice *device, DrtVkQueries *queries)
{
    while (queries->ranges.count)
        drt_vk_return_slots(device, &queries->ranges.at[--queries->ranges.count].block);
}

void drt_vk_queries_restart(DrtVkDevice *device, DrtVkQueries *queries, DrtVkSlotKind *kind,
                            uint32_t expected)
{
    /* One range is the cheapest to reset and read, so settle on one that fits. */
    DrtVkRange *range = queries->ranges.at;
    if (queries->ranges.count == 1 && queries->kind == kind &&
        range->block.size >= expected + kind->slack &&
        range->block.size / 16 <= DRT_MAX(expected, queries->has_one_pool ? CHUNK_QUERIES : 16))
        range->used = 0;
    else
        return_ranges(device, queries);
    *queries = (DrtVkQueries){kind, queries->ranges, .expected = expected};
}

void drt_vk_queries_finish(DrtVkDevice *device, DrtVkQueries *queries)
{
    return_ranges(device, queries);
    drt_array_finish(&queries->ranges);
    *queries = (DrtVkQueries){0};
}

DrtVkRange *drt_vk_queries_add_range(DrtVkDevice *device, DrtVkQueries *queries, uint32_t count)
{
    uint32_t wanted = DRT_MIN(
        queries->ranges.count ? queries->count * RANGE_GROWTH : queries->expected, MAX_RANGE_SLOTS);
    /* Then there is no second chance, and the next recording takes more. */
    if (queries->has_one_pool && queries->ranges.count) {
        drt_stream_note(&device->stream,
                        "Some commands have no hardware counters until their buffer is recorded "
                        "again: the driver allows it one pool of queries, which was full.");
        return NULL;
    }
    if (queries->has_one_pool)
        wanted = DRT_MAX(queries->expected * 2, CHUNK_QUERIES);

    DrtVkRange range = {
        drt_vk_take_slots(device, queries->kind, DRT_MAX(wanted, count) + queries->kind->slack)};
    if (range.block.chunk && drt_array_push(&queries->ranges, range))
        return &queries->ranges.at[queries->ranges.count - 1];
    drt_vk_return_slots(device, &range.block);
    return NULL;
}
