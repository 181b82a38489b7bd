#include "backends/vulkan/boundaries.h"

bool drt_vk_offer_boundary(DrtVkDevice *device, const void *chain)
{
    const VkFrameBoundaryEXT *boundary =
        drt_vk_chain_find(chain, VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT);
    if (boundary)
        drt_stream_offer_delimiter(&device->stream, DRT_DELIMITER_BOUNDARY);
    return boundary && boundary->flags & VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT;
}

const void *drt_vk_remove_boundaries(DrtVkScratch *scratch, const void *infos, uint32_t count,
                                     size_t info_bytes)
{
    char *copies = NULL;
    for (size_t offset = 0; offset < count * info_bytes; offset += info_bytes) {
        const size_t chain_offset = offset + offsetof(VkBaseInStructure, pNext);
        const void *chain;
        memcpy(&chain, (const char *)infos + chain_offset, sizeof chain);
        if (!drt_vk_chain_find(chain, VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT))
            continue;
        if (!copies)
            copies = drt_vk_scratch_copy(scratch, infos, count * info_bytes, count * info_bytes);
        drt_vk_chain_remove(scratch, &chain, VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT);
        if (copies)
            memcpy(copies + chain_offset, &chain, sizeof chain);
    }
    return copies ? copies : infos;
}
