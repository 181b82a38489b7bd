/* Lays the overlay on a swapchain's image just before it is presented.
 *
 * It submits to the presenting queue, inside the program's own call. That submit takes over the
 * present's semaphores, and the present waits for one of the agent's instead. It has no timestamps
 * and is no submit of the stream's. If anything is not ready, the frame goes without the overlay.
 *
 * For the thread that has the swapchain to itself, as presenting and destroying require. */
#pragma once

#include "backends/vulkan/overlay.h"

#define DRT_VK_MAX_STAMPS 16

typedef struct DrtVkSwapchain DrtVkSwapchain;

/* What one submit needs until its fence is signalled. */
typedef struct {
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
    uint32_t family;
    DrtVkSheet *sheet; /* NULL while it is free */
} DrtVkStamp;

/* Nothing says when a present is done with its semaphore, except that the image comes back. */
typedef struct {
    VkSemaphore drawn;
    VkImageView view;
    VkFramebuffer framebuffer;
} DrtVkTarget;

typedef struct {
    DrtVkTarget *targets; /* one for each image, or NULL */
    DrtVkStamp stamps[DRT_VK_MAX_STAMPS];
    bool has_failed;
} DrtVkCompositor;

/* What a swapchain's images must allow besides, for an overlay that may be wanted later. */
VkImageUsageFlags drt_vk_compositor_get_usage(DrtVkDevice *device,
                                              const VkSwapchainCreateInfoKHR *info);

/* Returns whether it drew, and then has changed the semaphores of `present`. */
bool drt_vk_compositor_draw(DrtVkSwapchain *swapchain, uint32_t image, VkQueue queue,
                            VkPresentInfoKHR *present);

/* Before and after the driver destroys the swapchain. The first has to wait for the agent's last
 * draws, as the program has waited for its own. */
void drt_vk_compositor_leave_images(DrtVkSwapchain *swapchain);
void drt_vk_compositor_finish(DrtVkSwapchain *swapchain);
