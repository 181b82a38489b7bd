/* Reads pNext chains, and edits copies of them: the program's own may be in read-only memory or in
 * use on another thread.
 *
 * A scratch is used by one thread at a time. */
#pragma once

#include "backends/vulkan/supplement.h"

#include <stdbool.h>

/* Memory for the copies that one call needs. It stays in place until the scratch is reset. */
typedef struct {
    struct DrtVkScratchBlock *block;
    size_t used_bytes;
} DrtVkScratch;

/* Room for `size_bytes`, starting with a copy of `copied_bytes` of the data; or NULL. */
void *drt_vk_scratch_copy(DrtVkScratch *scratch, const void *data, size_t copied_bytes,
                          size_t size_bytes);
void drt_vk_scratch_reset(DrtVkScratch *scratch);
void drt_vk_scratch_finish(DrtVkScratch *scratch);

static inline const void *drt_vk_chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *item = chain;
    while (item && item->sType != type)
        item = item->pNext;
    return item;
}

/* Whether it has one of this type, with none of unknown size before it. */
bool drt_vk_chain_can_edit(const void *chain, VkStructureType type);
/* Makes *chain start with copies of its structures up to the one of this type, and returns that
 * copy. NULL, with *chain as it was, if that cannot be done. */
void *drt_vk_chain_edit(DrtVkScratch *scratch, const void **chain, VkStructureType type);
/* Takes the structure of this type out of *chain, if that is possible in the same way. */
void drt_vk_chain_remove(DrtVkScratch *scratch, const void **chain, VkStructureType type);
