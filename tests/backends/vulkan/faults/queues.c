/* Submitting and waiting: the added queues, and the lost device. */
#include "tests/backends/vulkan/faults/layer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* A dispatchable handle points at the loader's table. */
typedef struct {
    void *loader_table;
} AddedQueue;

static AddedQueue added_queues[3][2]; /* by family and index, if the layer adds any */
static VkQueue shared_queue;          /* the driver's, which does the work of them all */
static bool has_added_queues;

/* Guards the shared queue, and hides a submit's end until its timestamps are rewritten. */
static pthread_mutex_t submit_lock = PTHREAD_MUTEX_INITIALIZER;

static atomic_bool is_lost;
static atomic_bool swallows_next_submit;

void fault_queues_start(VkDevice device, bool added)
{
    has_added_queues = added;
    if (added)
        driver.GetDeviceQueue(device, 0, 0, &shared_queue);
}

/* As on a real GPU, the submit that hangs is accepted, and only later calls fail. */
void fault_lose_device(VkDevice device)
{
    swallows_next_submit = true;
}

bool fault_is_lost(void)
{
    return is_lost;
}

void fault_GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    if (!has_added_queues) {
        driver.GetDeviceQueue(device, family, index, queue);
        return;
    }
    if (!added_queues[family][index].loader_table)
        added_queues[family][index].loader_table = *(void **)device;
    *queue = (VkQueue)&added_queues[family][index];
}

void fault_GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    fault_GetDeviceQueue(device, info->queueFamilyIndex, info->queueIndex, queue);
}

VkResult fault_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkCommandPool *pool)
{
    VkCommandPoolCreateInfo real = *info;
    if (has_added_queues)
        real.queueFamilyIndex = 0;
    return driver.CreateCommandPool(device, &real, allocator, pool);
}

static VkQueue lock_queue(VkQueue queue)
{
    pthread_mutex_lock(&submit_lock);
    return has_added_queues ? shared_queue : queue;
}

static VkResult unlock_queue(VkResult result)
{
    pthread_mutex_unlock(&submit_lock);
    return is_lost ? VK_ERROR_DEVICE_LOST : result;
}

static bool swallow_submit(VkQueue real)
{
    if (!atomic_exchange(&swallows_next_submit, false))
        return false;
    driver.QueueWaitIdle(real);
    is_lost = true;
    pthread_mutex_unlock(&submit_lock);
    return true;
}

VkResult fault_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches,
                           VkFence fence)
{
    VkQueue real = lock_queue(queue);
    if (swallow_submit(real))
        return VK_SUCCESS;
    VkResult result =
        is_lost ? VK_ERROR_DEVICE_LOST : driver.QueueSubmit(real, count, batches, fence);
    if (result == VK_SUCCESS && fault_clock_is_changed()) {
        driver.QueueWaitIdle(real);
        for (uint32_t i = 0; i < count; i++) {
            for (uint32_t j = 0; j < batches[i].commandBufferCount; j++)
                fault_clock_rewrite_copies(batches[i].pCommandBuffers[j]);
        }
    }
    return unlock_queue(result);
}

VkResult fault_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches,
                            VkFence fence)
{
    VkQueue real = lock_queue(queue);
    if (swallow_submit(real))
        return VK_SUCCESS;
    VkResult result =
        is_lost ? VK_ERROR_DEVICE_LOST : driver.QueueSubmit2(real, count, batches, fence);
    if (result == VK_SUCCESS && fault_clock_is_changed()) {
        driver.QueueWaitIdle(real);
        for (uint32_t i = 0; i < count; i++) {
            for (uint32_t j = 0; j < batches[i].commandBufferInfoCount; j++)
                fault_clock_rewrite_copies(batches[i].pCommandBufferInfos[j].commandBuffer);
        }
    }
    return unlock_queue(result);
}

VkResult fault_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    VkPresentInfoKHR real = *info;
    fault_display_present(&real);
    return unlock_queue(driver.QueuePresentKHR(lock_queue(queue), &real));
}

VkResult fault_QueueWaitIdle(VkQueue queue)
{
    return unlock_queue(driver.QueueWaitIdle(lock_queue(queue)));
}

VkResult fault_DeviceWaitIdle(VkDevice device)
{
    lock_queue(NULL);
    return unlock_queue(driver.DeviceWaitIdle(device));
}

static VkResult after_wait(VkResult result)
{
    lock_queue(NULL);
    return unlock_queue(result);
}

/* Waits go in slices, since the loss must end one that has already begun. */
static bool next_slice(uint64_t *timeout_ns, uint64_t *slice_ns)
{
    const uint64_t longest_ns = 10000000;
    *slice_ns = *timeout_ns < longest_ns ? *timeout_ns : longest_ns;
    *timeout_ns -= *slice_ns;
    return !is_lost;
}

VkResult fault_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                             uint64_t timeout_ns)
{
    VkResult result = VK_TIMEOUT;
    for (uint64_t slice_ns; result == VK_TIMEOUT && next_slice(&timeout_ns, &slice_ns);) {
        result = driver.WaitForFences(device, count, fences, all, slice_ns);
        if (timeout_ns == 0)
            break;
    }
    return after_wait(result);
}

VkResult fault_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout_ns)
{
    VkResult result = VK_TIMEOUT;
    for (uint64_t slice_ns; result == VK_TIMEOUT && next_slice(&timeout_ns, &slice_ns);) {
        result = driver.WaitSemaphores(device, info, slice_ns);
        if (timeout_ns == 0)
            break;
    }
    return after_wait(result);
}

VkResult fault_GetFenceStatus(VkDevice device, VkFence fence)
{
    return after_wait(driver.GetFenceStatus(device, fence));
}

static void be_preempted(int times)
{
    const double pause_ms = fault_number("DRT_FAULT_PREEMPTED_MS", 0);
    if (pause_ms > 0)
        usleep((useconds_t)(pause_ms * times * 1000));
}

VkResult fault_SignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo *info)
{
    const VkResult result = driver.SignalSemaphore(device, info);
    be_preempted(2);
    return result;
}

VkResult fault_GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    be_preempted(1);
    return after_wait(driver.GetSemaphoreCounterValue(device, semaphore, value));
}
