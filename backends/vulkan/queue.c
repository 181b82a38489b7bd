#include "backends/vulkan/queue.h"

#include "backends/vulkan/execution.h"

#include <stdio.h>

#define MAX_WAIT_NS (1000 * DRT_MS)
#define POLL_NS 20000

static const char *describe_family(VkQueueFlags flags)
{
    if (flags & VK_QUEUE_GRAPHICS_BIT)
        return "Graphics";
    if (flags & VK_QUEUE_COMPUTE_BIT)
        return "Compute";
    if (flags & VK_QUEUE_OPTICAL_FLOW_BIT_NV)
        return "Optical flow";
    return flags & ~(VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT)
               ? "Video"
               : "Transfer";
}

bool drt_vk_init_queues(DrtVkDevice *device, const VkDeviceCreateInfo *info)
{
    size_t count = 1;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        count += info->pQueueCreateInfos[i].queueCount;
    device->queues = calloc(count, sizeof *device->queues);

    for (uint32_t i = 0; device->queues && i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *group = &info->pQueueCreateInfos[i];
        const VkQueueFamilyProperties *family =
            &device->physical.families.at[group->queueFamilyIndex];
        for (uint32_t index = 0; index < group->queueCount; index++) {
            DrtVkQueue *queue = &device->queues[device->queue_count];
            *queue = (DrtVkQueue){
                .base.number = device->queue_count++,
                .device = device,
                .family = group->queueFamilyIndex,
                .index = index,
                .flags = group->flags,
                .timing = drt_vk_get_timing(device, group->queueFamilyIndex),
                .results = drt_vk_get_slot_kind(
                    device, &(DrtVkSlotKind){.owner = queue - device->queues}, NULL),
                .progress.lock = PTHREAD_MUTEX_INITIALIZER,
                .lock = PTHREAD_MUTEX_INITIALIZER,
            };
            if (!queue->results)
                return false;
            snprintf(queue->base.default_name, sizeof queue->base.default_name,
                     group->queueCount > 1 ? "%s queue %u" : "%s queue",
                     describe_family(family->queueFlags), index);
            drt_clock_init(&queue->base.clock, device->physical.properties.limits.timestampPeriod,
                           family->timestampValidBits);
        }
    }
    return device->queues;
}

void drt_vk_finish_queues(DrtVkDevice *device)
{
    for (uint32_t i = 0; i < device->queue_count; i++) {
        DrtVkQueue *queue = &device->queues[i];
        drt_vk_free_executions(queue);
        drt_vk_progress_finish(device, &queue->progress);
        drt_vk_scratch_finish(&queue->scratch);
        drt_array_finish(&queue->syncs);
        for (size_t j = 0; j < DRT_COUNT(queue->labels); j++)
            free(queue->labels[j]);
    }
    free(device->queues);
}

DrtVkQueue *drt_vk_find_queue(DrtVkDevice *device, VkQueue handle)
{
    for (uint32_t i = 0; i < device->queue_count; i++) {
        if (device->queues[i].handle == handle)
            return &device->queues[i];
    }
    return NULL;
}

VkCommandBuffer drt_vk_make_own_buffer(const DrtVkDevice *device, VkCommandPool *pool,
                                       uint32_t family)
{
    VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                         VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
    if (!*pool && !DRT_VK_MAKE(device, CreateCommandPool, &pool_info, pool))
        return VK_NULL_HANDLE;

    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, *pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer handle;
    return device->vk.AllocateCommandBuffers(device->handle, &info, &handle) ||
                   device->set_loader_data(device->handle, handle)
               ? VK_NULL_HANDLE
               : handle;
}

static void meet_queue(DrtVkDevice *device, uint32_t family, uint32_t index,
                       VkDeviceQueueCreateFlags flags, VkQueue handle)
{
    for (uint32_t i = 0; handle && i < device->queue_count; i++) {
        DrtVkQueue *queue = &device->queues[i];
        if (queue->handle || queue->family != family || queue->index != index ||
            queue->flags != flags)
            continue;
        pthread_mutex_lock(&queue->lock);
        queue->base.object = drt_vk_object(VK_OBJECT_TYPE_QUEUE, (uintptr_t)handle);
        queue->handle = handle;
        pthread_mutex_unlock(&queue->lock);
    }
}

void drt_vk_GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *queue)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    device->vk.GetDeviceQueue(handle, family, index, queue);
    meet_queue(device, family, index, 0, *queue);
}

void drt_vk_GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    device->vk.GetDeviceQueue2(handle, info, queue);
    meet_queue(device, info->queueFamilyIndex, info->queueIndex, info->flags, *queue);
}

/* A ring, so that labels that are never ended do not hide later ones. */
void drt_vk_queue_push_label(DrtVkQueue *queue, const char *text)
{
    pthread_mutex_lock(&queue->lock);
    char **label = &queue->labels[queue->label_count++ % DRT_COUNT(queue->labels)];
    free(*label);
    *label = text ? strndup(text, DRT_MAX_TEXT_BYTES) : NULL;
    pthread_mutex_unlock(&queue->lock);
}

void drt_vk_queue_pop_label(DrtVkQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    if (queue->label_count) {
        char **label = &queue->labels[--queue->label_count % DRT_COUNT(queue->labels)];
        free(*label);
        *label = NULL;
    }
    pthread_mutex_unlock(&queue->lock);
}

const char *drt_vk_queue_get_label(const DrtVkQueue *queue)
{
    return queue->labels[(queue->label_count - 1) % DRT_COUNT(queue->labels)];
}

void drt_vk_wait_idle(DrtVkDevice *device, DrtVkQueue *only)
{
    DrtVkQueue *end = device->queues + device->queue_count;
    for (DrtVkQueue *queue = device->queues; queue < end; queue++) {
        if (!drt_vk_progress_poll(device, &queue->progress, queue->blocked_serial))
            return;
    }
    int64_t start_ns = drt_now_ns();
    for (DrtVkQueue *queue = device->queues; queue < end; queue++) {
        uint64_t serial = only && queue != only ? 0 : queue->progress.submitted;
        while (!drt_vk_progress_poll(device, &queue->progress, serial) &&
               !queue->progress.is_lost && drt_now_ns() - start_ns < MAX_WAIT_NS)
            drt_sleep_ns(POLL_NS);
    }
}
