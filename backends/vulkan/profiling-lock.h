/* The driver's profiling lock, which must be held from before a buffer with its counters is begun
 * until that has last run. The driver is asked for it at the first hold, and gets it back after the
 * last.
 *
 * Any thread. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct DrtVkDevice DrtVkDevice;

typedef struct {
    pthread_mutex_t lock; /* of the count */
    uint32_t holders;
    _Atomic bool is_kept; /* by the device, as one of them, for recordings that are spent */
} DrtVkProfilingLock;

/* If it cannot, the user is told. */
bool drt_vk_hold_profiling_lock(DrtVkDevice *device);
void drt_vk_release_profiling_lock(DrtVkDevice *device);

/* The first leaves a hold to the device, in place of releasing it. The second gives that up. */
void drt_vk_keep_profiling_lock(DrtVkDevice *device);
void drt_vk_stop_keeping_profiling_lock(DrtVkDevice *device);
