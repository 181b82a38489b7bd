/* Room for timestamps, in query pools and in mapped memory to copy them to.
 *
 * Both come in blocks of a power of two slots, cut from large chunks that last as long as the
 * device, since drivers make and count allocations slowly.
 *
 * Any thread. */
#pragma once

#include "backends/vulkan/supplement.h"
#include "engine/agent/array.h"

#include <pthread.h>

typedef struct DrtVkDevice DrtVkDevice;

typedef struct DrtVkChunk {
    struct DrtVkChunk *next;
    VkQueryPool pool; /* either this, or the rest */
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint64_t *ticks;
} DrtVkChunk;

typedef struct {
    DrtVkChunk *chunk; /* NULL for no block */
    uint32_t first;
    uint32_t size;
} DrtVkBlock;

typedef enum {
    DRT_VK_QUERIES,
    DRT_VK_RESULTS,
    DRT_VK_SLOT_KINDS
} DrtVkSlotKind;

typedef struct {
    pthread_mutex_t lock;
    DrtVkChunk *_Atomic chunks;
    DRT_ARRAY(DrtVkBlock) free[DRT_VK_SLOT_KINDS][32];
} DrtVkSlots;

/* At least `count` slots, or no block. */
DrtVkBlock drt_vk_take_slots(DrtVkDevice *device, DrtVkSlotKind kind, uint32_t count);
/* Leaves no block. */
void drt_vk_return_slots(DrtVkDevice *device, DrtVkBlock *block);
void drt_vk_finish_slots(DrtVkDevice *device);
