/* A device's copies of the overlay's picture, ready for the GPU.
 *
 * Each kind of image and queue that the program presents with has a *look*. On a graphics queue the
 * picture is blended in; on any other it is copied, opaque, which needs no shader. The presenting
 * thread only names the look that it needs. The worker does all that is slow: it compiles the
 * look's pipeline, and writes each new picture to a *sheet* that the GPU is not reading.
 *
 * Any thread, unless a function says otherwise. */
#pragma once

#include "backends/vulkan/overlay-pass.h"
#include "engine/agent/stream.h"

typedef struct {
    DrtVkMapped mapped;
    VkDescriptorSet set;
    VkRect2D area;
    _Atomic uint32_t users; /* submits that may still read it */
} DrtVkSheet;

typedef struct DrtVkLook {
    struct DrtVkLook *next;
    VkSurfaceFormatKHR format;
    uint32_t family;
    bool is_copied;
    bool has_failed;       /* the worker's */
    DrtVkOverlayPass pass; /* made before the first sheet, unless it is copied */
    DrtVkSheet sheets[DRT_VK_MAX_OVERLAY_SETS];
    DrtVkSheet *current;
} DrtVkLook;

typedef struct {
    pthread_mutex_t lock; /* never held across a call to the driver */
    DrtVkLook *_Atomic looks;
    _Atomic int64_t picture_ns; /* when the latest came; 0 if there is none to show */
    uint32_t picture_uses;
    int64_t canvas_ns; /* when a window of the canvas's size was last presented */
} DrtVkOverlay;

#define DRT_VK_OVERLAY_INIT ((DrtVkOverlay){PTHREAD_MUTEX_INITIALIZER})

/* Once nothing uses its sheets. */
void drt_vk_overlay_finish(DrtVkDevice *device);

/* The backend's `show`, for the worker. */
void drt_vk_overlay_show(DrtStream *stream, const DrtPictureMessage *picture);

/* Says that a window of this size is being presented. Returns whether it gets the overlay: only
 * the largest do, so that menus and tool windows stay clear. */
bool drt_vk_overlay_offer_window(DrtVkDevice *device, VkExtent2D extent);
/* So that a smaller one can take its place at once. */
void drt_vk_overlay_withdraw_window(DrtVkDevice *device, VkExtent2D extent);

/* NULL if memory ran out. */
DrtVkLook *drt_vk_overlay_get_look(DrtVkDevice *device, VkSurfaceFormatKHR format, uint32_t family);

/* The latest picture, with one more user; or NULL if there is none that is fresh. */
DrtVkSheet *drt_vk_overlay_take_sheet(DrtVkDevice *device, DrtVkLook *look);
