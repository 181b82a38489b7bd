/* Buffers and images, each with its own memory, and reading an image back.
 *
 * Any thread; reading back uses the main queue. */
#pragma once

#include "app/demo/kit/device.h"

typedef struct {
    const char *name;
    VkDeviceSize size_bytes;
    VkBufferUsageFlags usage;
    bool device_local; /* not mapped */
    const void *data;  /* the contents of a mapped buffer; zeros */
} KitBufferInfo;

typedef struct {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceSize size_bytes;
    void *mapped; /* coherent */
} KitBuffer;

typedef struct {
    const char *name;
    VkExtent2D extent;
    VkFormat format; /* R8G8B8A8_UNORM */
    VkImageUsageFlags usage;
    uint32_t layers;               /* 1 */
    VkSampleCountFlagBits samples; /* 1 */
} KitImageInfo;

typedef struct {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view; /* of every layer; none if the image is only for transfers */
    VkFormat format;
    VkImageAspectFlags aspect;
    VkExtent2D extent;
    uint32_t layers;
} KitImage;

KitBuffer kit_create_buffer(const Kit *kit, const KitBufferInfo *info);
void kit_destroy_buffer(const Kit *kit, KitBuffer *buffer);

KitImage kit_create_image(const Kit *kit, const KitImageInfo *info);
void kit_destroy_image(const Kit *kit, KitImage *image);

/* An array view if it has several layers. The caller destroys it. */
VkImageView kit_create_view(const Kit *kit, const KitImage *image, uint32_t first_layer,
                            uint32_t layers);

/* Every layer of an image with four bytes a texel and TRANSFER_SRC usage, tightly packed in a
 * mapped buffer. It costs one submit. The image is in `layout` before and after. */
KitBuffer kit_read_image(const Kit *kit, const KitImage *image, VkImageLayout layout);
