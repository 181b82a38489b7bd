#include "backends/vulkan/progress.h"

static bool make_timeline(DrtVkDevice *device, DrtVkProgress *progress)
{
    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    return DRT_VK_MAKE(device, CreateSemaphore, &info, &progress->timeline);
}

static DrtVkFence *make_fence(DrtVkDevice *device)
{
    VkFenceCreateInfo info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    DrtVkFence *fence = calloc(1, sizeof *fence);
    if (fence && !device->vk.CreateFence(device->handle, &info, NULL, &fence->handle))
        return fence;
    free(fence);
    return NULL;
}

bool drt_vk_progress_prepare(DrtVkDevice *device, DrtVkProgress *progress)
{
    if (device->features.has_timeline)
        return progress->timeline || make_timeline(device, progress);
    pthread_mutex_lock(&progress->lock);
    if (!progress->spare)
        progress->spare = make_fence(device);
    bool is_ready = progress->spare;
    pthread_mutex_unlock(&progress->lock);
    return is_ready;
}

void drt_vk_progress_step(DrtVkDevice *device, DrtVkProgress *progress, VkQueue queue)
{
    uint64_t serial = ++progress->submitted;
    if (progress->timeline)
        return;

    pthread_mutex_lock(&progress->lock);
    DrtVkFence *fence = progress->spare;
    progress->spare = fence->next;
    pthread_mutex_unlock(&progress->lock);

    VkResult result = device->vk.ResetFences(device->handle, 1, &fence->handle);
    if (result == VK_SUCCESS)
        result = device->vk.QueueSubmit(queue, 0, NULL, fence->handle);
    *fence = (DrtVkFence){NULL, fence->handle, serial};

    /* If it failed, the next call's fence stands for this one too. */
    pthread_mutex_lock(&progress->lock);
    if (result == VK_SUCCESS) {
        *(progress->oldest ? &progress->newest->next : &progress->oldest) = fence;
        progress->newest = fence;
    } else {
        fence->next = progress->spare;
        progress->spare = fence;
    }
    pthread_mutex_unlock(&progress->lock);
    if (result == VK_ERROR_DEVICE_LOST)
        drt_vk_progress_lose(device, progress);
}

static VkResult poll_fences(DrtVkDevice *device, DrtVkProgress *progress)
{
    VkResult result = VK_SUCCESS;
    pthread_mutex_lock(&progress->lock);
    while (progress->oldest &&
           !(result = device->vk.GetFenceStatus(device->handle, progress->oldest->handle))) {
        DrtVkFence *fence = progress->oldest;
        progress->reached = fence->serial;
        progress->oldest = fence->next;
        fence->next = progress->spare;
        progress->spare = fence;
    }
    pthread_mutex_unlock(&progress->lock);
    return result;
}

static VkResult poll_timeline(DrtVkDevice *device, DrtVkProgress *progress)
{
    /* Mesa over its drm-shim succeeds without writing it, and has nothing pending. */
    uint64_t value = progress->submitted;
    VkResult result =
        device->vk.GetSemaphoreCounterValue(device->handle, progress->timeline, &value);
    if (result != VK_SUCCESS)
        return result;
    /* Some drivers let everything through when the device is lost. */
    if (value > progress->submitted + 1)
        return VK_ERROR_DEVICE_LOST;
    uint64_t reached = progress->reached;
    while (reached < value && !atomic_compare_exchange_weak(&progress->reached, &reached, value))
        continue;
    return VK_SUCCESS;
}

void drt_vk_lock_signals(DrtVkDevice *device)
{
    if (device->is_validated)
        pthread_mutex_lock(&device->signal_lock);
}

void drt_vk_unlock_signals(DrtVkDevice *device)
{
    if (device->is_validated)
        pthread_mutex_unlock(&device->signal_lock);
}

bool drt_vk_progress_poll(DrtVkDevice *device, DrtVkProgress *progress, uint64_t serial)
{
    if (progress->reached < serial && !progress->is_lost) {
        drt_vk_lock_signals(device);
        VkResult result =
            (device->features.has_timeline ? poll_timeline : poll_fences)(device, progress);
        drt_vk_unlock_signals(device);
        if (result == VK_ERROR_DEVICE_LOST)
            drt_vk_progress_lose(device, progress);
    }
    return progress->reached >= serial;
}

void drt_vk_progress_lose(DrtVkDevice *device, DrtVkProgress *progress)
{
    progress->is_lost = true;
    drt_stream_note(&device->stream, "The device was lost: the GPU hung or was reset. The work "
                                     "that was pending has no times.");
}

static void free_fences(DrtVkDevice *device, DrtVkFence *fence)
{
    for (DrtVkFence *next; fence; fence = next) {
        next = fence->next;
        device->vk.DestroyFence(device->handle, fence->handle, NULL);
        free(fence);
    }
}

void drt_vk_progress_finish(DrtVkDevice *device, DrtVkProgress *progress)
{
    if (progress->timeline)
        device->vk.DestroySemaphore(device->handle, progress->timeline, NULL);
    free_fences(device, progress->oldest);
    free_fences(device, progress->spare);
}
