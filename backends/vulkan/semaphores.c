#include "backends/vulkan/semaphores.h"

#include "backends/vulkan/chain.h"
#include "backends/vulkan/progress.h"

VkResult drt_vk_CreateSemaphore(VkDevice handle, const VkSemaphoreCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkSemaphore *semaphore)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateSemaphore(handle, info, allocator, semaphore);
    if (result != VK_SUCCESS)
        return result;
    const VkSemaphoreTypeCreateInfo *type =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    bool is_timeline = type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
    DrtSemaphore state = {++device->semaphore_count, is_timeline,
                          is_timeline ? type->initialValue : 0};
    drt_map_set_copy(&device->semaphores, (uint64_t)*semaphore, &state, sizeof state);
    return result;
}

void drt_vk_DestroySemaphore(VkDevice handle, VkSemaphore semaphore,
                             const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    free(drt_map_remove_pointer(&device->semaphores, (uint64_t)semaphore));
    device->vk.DestroySemaphore(handle, semaphore, allocator);
}

VkResult drt_vk_SignalSemaphore(VkDevice handle, const VkSemaphoreSignalInfo *info)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtSemaphore *semaphore = drt_vk_find_semaphore(device, info->semaphore);
    if (semaphore)
        drt_semaphore_signal(semaphore, info->value);
    drt_vk_lock_signals(device);
    VkResult result = device->vk.SignalSemaphore(handle, info);
    drt_vk_unlock_signals(device);
    return result;
}
