/* Finds out when a swapchain's images reach the display, through VK_KHR_present_wait.
 *
 * A thread of its own waits for each present in turn, and sends a row of DRT_TABLE_DISPLAYS. It
 * starts at the first present that is recorded, and sleeps while none is pending. Vulkan lets it
 * wait beside the program's own calls, but not on a swapchain that is retired or destroyed. So it
 * waits in slices of half a millisecond, and stopping it takes the rest of one.
 *
 * For the thread that has the swapchain to itself; any thread may stop it. */
#pragma once

#include "backends/vulkan/supplement.h"

#include <pthread.h>
#include <stdbool.h>

#define DRT_VK_MAX_WATCHED 16

typedef struct DrtVkSwapchain DrtVkSwapchain;

typedef struct {
    uint64_t id;
    bool is_version2; /* the id is one of VK_KHR_present_id2 */
    int64_t submit_ns;
    int64_t present_ns;
} DrtVkWatched;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    bool is_running;
    _Atomic bool is_stopped;
    DrtVkWatched pending[DRT_VK_MAX_WATCHED]; /* a ring */
    uint32_t added;
    uint32_t taken;
} DrtVkDisplayWatch;

#define DRT_VK_DISPLAY_WATCH_INIT                                                                  \
    ((DrtVkDisplayWatch){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER})

/* After a present that succeeded. */
void drt_vk_display_watch_add(DrtVkSwapchain *swapchain, const DrtVkWatched *present);

/* For good. */
void drt_vk_display_watch_stop(DrtVkDisplayWatch *self);
