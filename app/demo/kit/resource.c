#include "app/demo/kit/resource.h"

#include "app/demo/kit/command.h"

#include <string.h>

static VkDeviceMemory allocate(const Kit *kit, const VkMemoryRequirements *needs,
                               VkMemoryPropertyFlags properties, const void *next)
{
    for (uint32_t type = 0; type < kit->memory.memoryTypeCount; type++) {
        if (!(needs->memoryTypeBits & 1u << type) ||
            (kit->memory.memoryTypes[type].propertyFlags & properties) != properties)
            continue;
        VkMemoryAllocateInfo info = {
            .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
            .pNext = next,
            .allocationSize = needs->size,
            .memoryTypeIndex = type,
        };
        VkDeviceMemory memory;
        KIT_CHECK(vkAllocateMemory(kit->device, &info, NULL, &memory));
        return memory;
    }
    kit_fail("%s has no memory with the properties 0x%x", kit->properties.deviceName, properties);
}

KitBuffer kit_create_buffer(const Kit *kit, const KitBufferInfo *info)
{
    KitBuffer buffer = {.size_bytes = info->size_bytes};
    VkBufferCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = info->size_bytes,
        .usage = info->usage,
    };
    KIT_CHECK(vkCreateBuffer(kit->device, &create, NULL, &buffer.handle));
    KIT_NAME(kit, BUFFER, buffer.handle, info->name);

    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(kit->device, buffer.handle, &needs);
    VkMemoryAllocateFlagsInfo addressable = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    const VkMemoryPropertyFlags host =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    buffer.memory =
        allocate(kit, &needs, info->device_local ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT : host,
                 info->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? &addressable : NULL);
    KIT_CHECK(vkBindBufferMemory(kit->device, buffer.handle, buffer.memory, 0));
    if (info->device_local)
        return buffer;

    KIT_CHECK(vkMapMemory(kit->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped));
    if (info->data)
        memcpy(buffer.mapped, info->data, info->size_bytes);
    else
        memset(buffer.mapped, 0, info->size_bytes);
    return buffer;
}

void kit_destroy_buffer(const Kit *kit, KitBuffer *buffer)
{
    vkDestroyBuffer(kit->device, buffer->handle, NULL);
    vkFreeMemory(kit->device, buffer->memory, NULL);
    *buffer = (KitBuffer){0};
}

KitImage kit_create_image(const Kit *kit, const KitImageInfo *info)
{
    bool is_depth =
        info->format >= VK_FORMAT_D16_UNORM && info->format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
    KitImage image = {
        .format = info->format ? info->format : VK_FORMAT_R8G8B8A8_UNORM,
        .aspect = is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
        .extent = info->extent,
        .layers = info->layers ? info->layers : 1,
    };
    VkImageCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = image.format,
        .extent = {image.extent.width, image.extent.height, 1},
        .mipLevels = 1,
        .arrayLayers = image.layers,
        .samples = info->samples ? info->samples : VK_SAMPLE_COUNT_1_BIT,
        .usage = info->usage,
    };
    KIT_CHECK(vkCreateImage(kit->device, &create, NULL, &image.handle));
    KIT_NAME(kit, IMAGE, image.handle, info->name);

    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(kit->device, image.handle, &needs);
    image.memory = allocate(kit, &needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, NULL);
    KIT_CHECK(vkBindImageMemory(kit->device, image.handle, image.memory, 0));

    if (info->usage & ~(VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)) {
        image.view = kit_create_view(kit, &image, 0, image.layers);
        KIT_NAME(kit, IMAGE_VIEW, image.view, info->name);
    }
    return image;
}

void kit_destroy_image(const Kit *kit, KitImage *image)
{
    vkDestroyImageView(kit->device, image->view, NULL);
    vkDestroyImage(kit->device, image->handle, NULL);
    vkFreeMemory(kit->device, image->memory, NULL);
    *image = (KitImage){0};
}

VkImageView kit_create_view(const Kit *kit, const KitImage *image, uint32_t first_layer,
                            uint32_t layers)
{
    VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image->handle,
        .viewType = layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
        .format = image->format,
        .subresourceRange = {image->aspect, 0, 1, first_layer, layers},
    };
    VkImageView view;
    KIT_CHECK(vkCreateImageView(kit->device, &info, NULL, &view));
    return view;
}

KitBuffer kit_read_image(const Kit *kit, const KitImage *image, VkImageLayout layout)
{
    KitBufferInfo info = {
        .name = "Read-back",
        .size_bytes = (VkDeviceSize)image->extent.width * image->extent.height * image->layers * 4,
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    KitBuffer pixels = kit_create_buffer(kit, &info);
    VkBufferImageCopy region = {
        .imageSubresource = {image->aspect, 0, 0, image->layers},
        .imageExtent = {image->extent.width, image->extent.height, 1},
    };
    const VkImageLayout source = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;

    KitOnce once = kit_once_begin(kit);
    kit_transition(once.commands, image->handle, image->aspect, layout, source);
    vkCmdCopyImageToBuffer(once.commands, image->handle, source, pixels.handle, 1, &region);
    kit_transition(once.commands, image->handle, image->aspect, source, layout);
    kit_barrier(once.commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT);
    kit_once_finish(kit, &once);
    return pixels;
}
