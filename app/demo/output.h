/* Where the demo's frames go: a window's swapchain, or one image when there is no surface.
 *
 * One thread at a time. */
#pragma once

#include "app/demo/kit/kit.h"

#include <glib.h>

typedef struct {
    VkImageView view;
    VkFramebuffer framebuffer;
    VkSemaphore rendered;
} OutputImage;

typedef struct {
    const Kit *kit;
    VkSurfaceKHR surface;
    VkFormat format;
    VkImageLayout layout; /* in which a frame must leave its image */
    VkExtent2D extent;
    bool stale; /* it needs output_resize */
    bool lost;  /* the window is gone */

    VkSwapchainKHR swapchain;
    KitImage offscreen;
    OutputImage *images;
    uint32_t image_count;
    uint32_t current;
} Output;

/* Takes over the surface, which may be none. */
void output_init(Output *output, const Kit *kit, VkSurfaceKHR surface);
void output_finish(Output *output);

/* Needs an idle device. A window's own size wins over the one wanted. */
void output_resize(Output *output, VkRenderPass pass, VkExtent2D wanted);

/* Gives no framebuffer if the output turns out stale or lost. */
VkFramebuffer output_acquire(Output *output, VkSemaphore acquired);
void output_submit(Output *output, VkCommandBuffer commands, VkSemaphore acquired, VkFence done);

/* Writes the last frame as a PPM file. Only without a surface. */
bool output_save(const Output *output, const char *path, GError **error);
