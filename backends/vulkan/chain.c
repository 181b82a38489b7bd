#include "backends/vulkan/chain.h"

#include "backends/vulkan/tables.h"
#include "engine/agent/include/drawtime.h"

#include <vulkan/vk_layer.h>

typedef struct DrtVkScratchBlock {
    struct DrtVkScratchBlock *outgrown;
    size_t size_bytes;
    char data[];
} Block;

void *drt_vk_scratch_copy(DrtVkScratch *scratch, const void *data, size_t copied_bytes,
                          size_t size_bytes)
{
    size_bytes = DRT_ALIGN8(size_bytes);
    if (!scratch->block || scratch->block->size_bytes - scratch->used_bytes < size_bytes) {
        size_t block_bytes = (scratch->block ? scratch->block->size_bytes * 2 : 4096) + size_bytes;
        Block *block = malloc(sizeof *block + block_bytes);
        if (!block)
            return NULL;
        *block = (Block){scratch->block, block_bytes};
        *scratch = (DrtVkScratch){block};
    }
    void *copy = scratch->block->data + scratch->used_bytes;
    scratch->used_bytes += size_bytes;
    return copied_bytes ? memcpy(copy, data, copied_bytes) : copy;
}

void drt_vk_scratch_reset(DrtVkScratch *scratch)
{
    while (scratch->block && scratch->block->outgrown) {
        Block *outgrown = scratch->block->outgrown;
        scratch->block->outgrown = outgrown->outgrown;
        free(outgrown);
    }
    scratch->used_bytes = 0;
}

void drt_vk_scratch_finish(DrtVkScratch *scratch)
{
    drt_vk_scratch_reset(scratch);
    free(scratch->block);
    scratch->block = NULL;
}

static size_t size_of(VkStructureType type)
{
    static const DrtVkStructure others[] = {
        {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, sizeof(VkLayerDeviceCreateInfo)},
        {VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT, sizeof(VkFrameBoundaryEXT)},
        {VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR,
         sizeof(VkPipelineCreateFlags2CreateInfoKHR)},
        {VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR,
         sizeof(VkBufferUsageFlags2CreateInfoKHR)},
        {DRAWTIME_STRUCTURE_TYPE_DEVICE_CREATE_INFO, sizeof(DrawtimeDeviceCreateInfo)},
    };
    for (size_t i = 0; i < DRT_COUNT(others) + drt_vk_structure_count; i++) {
        const DrtVkStructure *known =
            i < DRT_COUNT(others) ? &others[i] : &drt_vk_structures[i - DRT_COUNT(others)];
        if (known->type == type)
            return known->size_bytes;
    }
    return 0;
}

bool drt_vk_chain_can_edit(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *item = chain;
    while (item && item->sType != type && size_of(item->sType))
        item = item->pNext;
    return item && item->sType == type;
}

/* Copies up to and with the structure. Returns the one before its copy, which is `head` at first.
 */
static VkBaseOutStructure *copy_through(DrtVkScratch *scratch, VkBaseOutStructure *head,
                                        VkStructureType type)
{
    if (!drt_vk_chain_find(head->pNext, type) || !drt_vk_chain_can_edit(head->pNext, type))
        return NULL;
    for (VkBaseOutStructure *before = head;; before = before->pNext) {
        size_t size_bytes = size_of(before->pNext->sType);
        before->pNext = drt_vk_scratch_copy(scratch, before->pNext, size_bytes, size_bytes);
        if (!before->pNext)
            return NULL;
        if (before->pNext->sType == type)
            return before;
    }
}

void *drt_vk_chain_edit(DrtVkScratch *scratch, const void **chain, VkStructureType type)
{
    VkBaseOutStructure head = {.pNext = (VkBaseOutStructure *)*chain};
    VkBaseOutStructure *before = copy_through(scratch, &head, type);
    if (!before)
        return NULL;
    *chain = head.pNext;
    return before->pNext;
}

void drt_vk_chain_remove(DrtVkScratch *scratch, const void **chain, VkStructureType type)
{
    VkBaseOutStructure head = {.pNext = (VkBaseOutStructure *)*chain};
    VkBaseOutStructure *before = copy_through(scratch, &head, type);
    if (before) {
        before->pNext = before->pNext->pNext;
        *chain = head.pNext;
    }
}
