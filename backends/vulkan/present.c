/* Swapchains, and the queue operations that run no command buffers but may end a frame. */
#include "backends/vulkan/queue.h"

VkResult drt_vk_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                                   const VkAllocationCallbacks *allocator,
                                   VkSwapchainKHR *swapchain)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateSwapchainKHR(handle, info, allocator, swapchain);
    if (result == VK_SUCCESS) {
        drt_stream_offer_delimiter(&device->stream, DRT_DELIMITER_PRESENT);
        drt_vk_add_swapchain_images(device, *swapchain, info);
    }
    return result;
}

void drt_vk_DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR swapchain,
                                const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    drt_vk_remove_swapchain_images(device, swapchain);
    device->vk.DestroySwapchainKHR(handle, swapchain, allocator);
}

/* These waits use signals up, which a later wait must not be linked to. */
static void claim_signals(DrtVkDevice *device, const VkSemaphore *handles, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        DrtSemaphore *semaphore = drt_vk_find_semaphore(device, handles[i]);
        if (semaphore)
            drt_semaphore_wait(semaphore, 0);
    }
}

VkResult drt_vk_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtStream *stream = &device->stream;
    int64_t start_ns = drt_stream_begin_span(stream);
    claim_signals(device, info->pWaitSemaphores, info->waitSemaphoreCount);
    VkResult result = device->vk.QueuePresentKHR(handle, info);
    if (stream->settings[DRT_SETTING_SYNC_MODE] == DRT_SYNC_PRESENT)
        drt_vk_wait_idle(device, NULL);
    drt_stream_end_span(stream, start_ns, DRT_KIND_CPU_PRESENT, DRT_VK_QueuePresentKHR,
                        info->swapchainCount);

    if (drt_vk_offer_boundary(device, info->pNext))
        drt_stream_add_boundary(stream, DRT_DELIMITER_BOUNDARY);
    /* In case the swapchain was made in another way. */
    drt_stream_offer_delimiter(stream, DRT_DELIMITER_PRESENT);
    drt_stream_add_boundary(stream, DRT_DELIMITER_PRESENT);
    return result;
}

VkResult drt_vk_QueueBindSparse(VkQueue handle, uint32_t count, const VkBindSparseInfo *infos,
                                VkFence fence)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    for (uint32_t i = 0; i < count; i++)
        claim_signals(device, infos[i].pWaitSemaphores, infos[i].waitSemaphoreCount);
    VkResult result = device->vk.QueueBindSparse(handle, count, infos, fence);
    drt_stream_end_span(&device->stream, start_ns, DRT_KIND_CPU_SUBMIT, DRT_VK_QueueBindSparse,
                        count);
    for (uint32_t i = 0; i < count; i++) {
        if (drt_vk_offer_boundary(device, infos[i].pNext))
            drt_stream_add_boundary(&device->stream, DRT_DELIMITER_BOUNDARY);
    }
    return result;
}
