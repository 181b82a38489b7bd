/* How far a queue has come. Each of the program's submit calls that needs it gets a serial, which
 * the agent's own timeline semaphore reaches when the call's work is done. Where there are no
 * timeline semaphores, an empty submit with the agent's own fence follows the call.
 *
 * Polling is for any thread; the rest for the one that holds the queue's lock. */
#pragma once

#include "backends/vulkan/device.h"

typedef struct DrtVkFence {
    struct DrtVkFence *next;
    VkFence handle;
    uint64_t serial;
} DrtVkFence;

typedef struct {
    _Atomic uint64_t submitted;
    _Atomic uint64_t reached;
    _Atomic bool is_lost; /* nothing past `reached` will ever be known to have finished */
    VkSemaphore timeline;

    pthread_mutex_t lock; /* of the fences */
    DrtVkFence *oldest;
    DrtVkFence *newest;
    DrtVkFence *spare;
} DrtVkProgress;

/* Gets ready to follow one more call. If it then has a timeline, the call must signal that with 1
 * more than `submitted`. */
bool drt_vk_progress_prepare(DrtVkDevice *device, DrtVkProgress *progress);
/* After the call has succeeded. */
void drt_vk_progress_step(DrtVkDevice *device, DrtVkProgress *progress, VkQueue queue);
/* Whether the serial has been reached. It does not wait. */
bool drt_vk_progress_poll(DrtVkDevice *device, DrtVkProgress *progress, uint64_t serial);
void drt_vk_progress_lose(DrtVkDevice *device, DrtVkProgress *progress);
void drt_vk_progress_finish(DrtVkDevice *device, DrtVkProgress *progress);

/* Validation 1.3.239 stops the program for ten seconds if it hears that work has finished before it
 * has noted the host's signal that let it start. So under that layer, and only there, polls and the
 * host's signals take turns. */
void drt_vk_lock_signals(DrtVkDevice *device);
void drt_vk_unlock_signals(DrtVkDevice *device);
