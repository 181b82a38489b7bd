/* A device's queues.
 *
 * The agent only touches a queue inside the program's own call on it. The lock is for queues that
 * the driver synchronises itself. */
#pragma once

#include "backends/vulkan/chain.h"
#include "backends/vulkan/progress.h"

typedef struct DrtVkQueue {
    DrtQueue base;
    DrtVkDevice *device;
    _Atomic VkQueue handle; /* once the program has fetched it */
    uint32_t family;
    uint32_t index;
    VkDeviceQueueCreateFlags flags;
    DrtVkTiming timing;
    DrtVkSlotKind *results;
    DrtVkProgress progress;
    _Atomic uint64_t blocked_serial; /* the last that waits for a signal not yet submitted */

    pthread_mutex_t lock;
    uint32_t unsignalled_calls; /* in a row */
    DrtVkScratch scratch;
    DRT_ARRAY(DrtSyncItem) syncs; /* of the call that is being made */
    VkCommandPool pool;
    struct DrtVkExecution *executions; /* all of them */
    struct DrtVkExecution *spare;
    struct DrtVkExecution *_Atomic released; /* by the worker, without the lock */
    char *labels[8];
    uint32_t label_count; /* may be more than are kept */
} DrtVkQueue;

bool drt_vk_init_queues(DrtVkDevice *device, const VkDeviceCreateInfo *info);
void drt_vk_finish_queues(DrtVkDevice *device);
DrtVkQueue *drt_vk_find_queue(DrtVkDevice *device, VkQueue handle);

/* A command buffer of the agent's, that can be begun again. It makes *pool if that is null. */
VkCommandBuffer drt_vk_make_own_buffer(const DrtVkDevice *device, VkCommandPool *pool,
                                       uint32_t family);

void drt_vk_queue_push_label(DrtVkQueue *queue, const char *text);
void drt_vk_queue_pop_label(DrtVkQueue *queue);
/* The innermost, or NULL. Under the lock. */
const char *drt_vk_queue_get_label(const DrtVkQueue *queue);

/* Waits until one queue, or with NULL every queue, is idle. It gives up after a second, and rather
 * than wait for something that the program has yet to do. */
void drt_vk_wait_idle(DrtVkDevice *device, DrtVkQueue *only);
