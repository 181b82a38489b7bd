/* A device's swapchains. They are tracked from their making, dormant or not, so that the overlay
 * and the latency work after a late attach.
 *
 * Any thread. What is in a swapchain is fixed, but for its compositor and its watch. */
#pragma once

#include "backends/vulkan/compositor.h"
#include "backends/vulkan/display-watch.h"

struct DrtVkSwapchain {
    DrtVkSwapchain *next;
    DrtVkDevice *device;
    VkSwapchainKHR handle;
    VkSwapchainCreateInfoKHR info; /* as the driver got it, without its pointers */
    VkPresentModeKHR mode;         /* a present may change it */
    uint64_t row;                  /* its id in the session, or 0 */
    DrtVkCompositor compositor;
    DrtVkDisplayWatch watch;
    uint32_t image_count;
    VkImage images[];
};

/* A device's part in presenting. */
typedef struct {
    pthread_mutex_t lock; /* of the list */
    DrtVkSwapchain *swapchains;
    DrtVkOverlay overlay;
    bool has_imageless_framebuffers;
    bool has_own_ids; /* the program has no extension for present ids, so the agent gives them */
    _Atomic uint64_t last_id;
    _Atomic uint64_t display_count;
    _Atomic uint64_t row_count;
    _Atomic int64_t last_submit_ns; /* on any queue, while recording */
} DrtVkPresenting;

#define DRT_VK_PRESENTING_INIT                                                                     \
    ((DrtVkPresenting){PTHREAD_MUTEX_INITIALIZER, .overlay = DRT_VK_OVERLAY_INIT})

/* `info` is the program's own. */
void drt_vk_presenting_start(DrtVkDevice *device, const VkDeviceCreateInfo *info);
/* The backend's `end`: no thread of the agent's is in the driver after it. */
void drt_vk_presenting_end(DrtStream *stream);
/* With the device idle. */
void drt_vk_presenting_finish(DrtVkDevice *device);

/* For the thread that presents to it. */
void drt_vk_swapchain_set_mode(DrtVkSwapchain *swapchain, VkPresentModeKHR mode);

/* NULL if it was made in another way, or memory ran out. */
DrtVkSwapchain *drt_vk_find_swapchain(DrtVkDevice *device, VkSwapchainKHR handle);
