#include "backends/vulkan/slots.h"

#include "backends/vulkan/device.h"

#define MIN_BLOCK_SLOTS 16

static const uint32_t chunk_slots[DRT_VK_SLOT_KINDS] = {1024, 8192};

static bool make_queries(DrtVkDevice *device, DrtVkChunk *chunk, uint32_t count)
{
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = count};
    VkQueryPool pool;
    if (device->vk.CreateQueryPool(device->handle, &info, NULL, &pool))
        return false;
    chunk->pool = pool;
    return true;
}

/* Every buffer can be in some coherent type. Cached memory is many times quicker to read. */
static uint32_t choose_memory_type(const DrtVkDevice *device, uint32_t allowed)
{
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t chosen = UINT32_MAX;
    for (uint32_t i = 0; i < device->memory.memoryTypeCount; i++) {
        VkMemoryPropertyFlags flags = device->memory.memoryTypes[i].propertyFlags;
        if (!(allowed >> i & 1) || (flags & needed) != needed ||
            flags & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD)
            continue;
        if (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
            return i;
        chosen = DRT_MIN(chosen, i);
    }
    return chosen;
}

/* The queues of several families write to it, but none ever reads what another wrote, so it needs
 * no transfer of ownership. */
static bool make_results(DrtVkDevice *device, DrtVkChunk *chunk, uint32_t count)
{
    const DrtVkDeviceTable *vk = &device->vk;
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = (VkDeviceSize)count * sizeof(uint64_t),
                               .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer;
    if (vk->CreateBuffer(device->handle, &info, NULL, &buffer))
        return false;
    chunk->buffer = buffer;

    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(device->handle, buffer, &needs);
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                       choose_memory_type(device, needs.memoryTypeBits)};
    VkDeviceMemory memory;
    if (allocation.memoryTypeIndex == UINT32_MAX ||
        vk->AllocateMemory(device->handle, &allocation, NULL, &memory))
        return false;
    chunk->memory = memory;

    void *mapped;
    if (vk->BindBufferMemory(device->handle, buffer, memory, 0) ||
        vk->MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped))
        return false;
    chunk->ticks = mapped;
    return true;
}

static void free_chunk(DrtVkDevice *device, DrtVkChunk *chunk)
{
    device->vk.DestroyQueryPool(device->handle, chunk->pool, NULL);
    device->vk.DestroyBuffer(device->handle, chunk->buffer, NULL);
    device->vk.FreeMemory(device->handle, chunk->memory, NULL);
    free(chunk);
}

DrtVkBlock drt_vk_take_slots(DrtVkDevice *device, DrtVkSlotKind kind, uint32_t count)
{
    DrtVkSlots *slots = &device->slots;
    int size_class = 32 - __builtin_clz(DRT_MAX(count, MIN_BLOCK_SLOTS) - 1);
    DrtVkBlock block = {0};
    if (size_class > 28)
        return block;
    typeof(&slots->free[0][0]) free_blocks = &slots->free[kind][size_class];

    pthread_mutex_lock(&slots->lock);
    if (free_blocks->count)
        block = free_blocks->at[--free_blocks->count];
    pthread_mutex_unlock(&slots->lock);
    if (block.chunk)
        return block;

    uint32_t size = UINT32_C(1) << size_class;
    uint32_t total = DRT_MAX(size, chunk_slots[kind]);
    DrtVkChunk *chunk = calloc(1, sizeof *chunk);
    if (!chunk || !(kind == DRT_VK_QUERIES ? make_queries : make_results)(device, chunk, total)) {
        if (chunk)
            free_chunk(device, chunk);
        drt_stream_note(&device->stream, "Some work has no times: the driver had no memory left "
                                         "for timestamps. Try a coarser mode.");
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
    DrtVkSlotKind kind = block->chunk->pool ? DRT_VK_QUERIES : DRT_VK_RESULTS;
    pthread_mutex_lock(&device->slots.lock);
    drt_array_push(&device->slots.free[kind][__builtin_ctz(block->size)], *block);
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
    for (int kind = 0; kind < DRT_VK_SLOT_KINDS; kind++) {
        for (size_t i = 0; i < DRT_COUNT(slots->free[kind]); i++)
            drt_array_finish(&slots->free[kind][i]);
    }
}
