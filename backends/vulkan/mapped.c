#include "backends/vulkan/mapped.h"

#include "backends/vulkan/device.h"

/* Every buffer can be in some coherent type. */
static bool allocate(DrtVkMapped *self, DrtVkDevice *device, const VkMemoryRequirements *needs,
                     VkMemoryPropertyFlags wanted)
{
    wanted |= VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    for (uint32_t i = 0; i < device->memory.memoryTypeCount; i++) {
        VkMemoryPropertyFlags flags = device->memory.memoryTypes[i].propertyFlags;
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs->size, i};
        if (needs->memoryTypeBits >> i & 1 && (flags & wanted) == wanted &&
            !(flags & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD))
            return DRT_VK_MAKE(device, AllocateMemory, &info, &self->memory);
    }
    return false;
}

bool drt_vk_mapped_init(DrtVkMapped *self, DrtVkDevice *device, VkDeviceSize size_bytes,
                        VkBufferUsageFlags usage, VkMemoryPropertyFlags preferred)
{
    const DrtVkDeviceTable *vk = &device->vk;
    *self = (DrtVkMapped){0};
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size_bytes, usage};
    if (!DRT_VK_MAKE(device, CreateBuffer, &info, &self->buffer))
        return false;

    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(device->handle, self->buffer, &needs);
    if (!(allocate(self, device, &needs, preferred) || allocate(self, device, &needs, 0)) ||
        vk->BindBufferMemory(device->handle, self->buffer, self->memory, 0) ||
        vk->MapMemory(device->handle, self->memory, 0, VK_WHOLE_SIZE, 0, &self->data))
        return false;
    self->size_bytes = size_bytes;
    return true;
}

void drt_vk_mapped_finish(DrtVkMapped *self, DrtVkDevice *device)
{
    device->vk.DestroyBuffer(device->handle, self->buffer, NULL);
    device->vk.FreeMemory(device->handle, self->memory, NULL);
    *self = (DrtVkMapped){0};
}
