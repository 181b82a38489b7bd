/* Device memory, buffers, images, image views and acceleration structures, for the inventory.
 *
 * An object leaves its map before the driver destroys it, because another thread may be given the
 * same handle at once. Any thread. */
#pragma once

#include "backends/vulkan/tables.h"
#include "engine/agent/inventory.h"

typedef struct DrtVkDevice DrtVkDevice;
typedef struct DrtVkSwapchain DrtVkSwapchain;

/* What a pass shows of an image view. It has no padding, so that it can be compared whole. */
typedef struct {
    uint64_t image; /* a resource; this and all but the format are 0 if it is not known */
    VkFormat format;
    uint32_t width;
    uint32_t height;
    uint16_t layers;
    uint8_t level;
    uint8_t samples;
} DrtVkView;

typedef struct {
    DrtInventory inventory;
    bool has_budget;

    /* By handle. */
    DrtMap allocations;
    DrtMap buffers; /* these two have only ids */
    DrtMap structures;
    DrtMap images;
    DrtMap views;
} DrtVkResources;

/* Before the stream starts, once it has, and after it has finished. */
void drt_vk_init_resources(DrtVkDevice *device);
void drt_vk_list_heaps(DrtVkDevice *device);
void drt_vk_finish_resources(DrtVkDevice *device);

/* For DrtBackend.sample. */
void drt_vk_sample_heaps(DrtStream *stream, int64_t now_ns);

/* Objects of other types are passed over. A view names its image, until that has a name itself. */
void drt_vk_name_resource(DrtVkDevice *device, VkObjectType type, uint64_t handle,
                          const char *name);

/* After a swapchain is made, and before it is destroyed. The usage is what the program asked for,
 * without what the overlay needs. */
void drt_vk_add_swapchain_images(const DrtVkSwapchain *swapchain, VkImageUsageFlags usage);
void drt_vk_remove_swapchain_images(const DrtVkSwapchain *swapchain);

DrtVkView drt_vk_get_view(DrtVkDevice *device, VkImageView view);

/* What memory.c and images.c share. */

/* `format` is a VkFormat, and the names are those of the usage's bits. */
uint32_t drt_vk_get_resource_type(DrtVkDevice *device, const DrtVkName *names, uint64_t usage,
                                  VkFormat format, const char *remark);
void drt_vk_bind_resource(DrtVkDevice *device, uint64_t id, VkDeviceMemory memory,
                          VkDeviceSize offset_bytes);
/* Makes a span of a call only if it was slow: a program may make thousands in a frame. */
void drt_vk_end_slow_span(DrtVkDevice *device, int64_t start_ns, uint8_t command);
void drt_vk_name_image(DrtVkDevice *device, VkObjectType type, uint64_t handle, const char *name);
