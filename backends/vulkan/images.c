/* Images, those of swapchains too, and their views: the part of memory.h that passes draw to. */
#include "backends/vulkan/chain.h"
#include "backends/vulkan/device.h"

typedef struct {
    uint64_t id;
    VkExtent3D extent;
    uint32_t layers;
    uint32_t samples;
    /* Under the stream's lock of names. */
    bool has_own_name;
    uint64_t naming_view; /* the first of its views to be named */
} Image;

typedef struct {
    DrtVkView shown;
    VkImage image; /* which may be destroyed first */
} View;

static Image *find_image(DrtVkDevice *device, VkImage image)
{
    return drt_map_get_pointer(&device->resources.images, (uint64_t)image);
}

/* The driver may not be asked about one that has several planes, each in its own memory. */
static bool has_size(const VkImageCreateInfo *info)
{
    const VkImageSwapchainCreateInfoKHR *alias =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR);
    return !(info->flags & VK_IMAGE_CREATE_DISJOINT_BIT) && !(alias && alias->swapchain);
}

static void add_image(DrtVkDevice *device, VkImage handle, DrtResourceKind kind,
                      const VkImageCreateInfo *info)
{
    Image *image = drt_map_set_copy(&device->resources.images, (uint64_t)handle,
                                    &(Image){0, info->extent, info->arrayLayers, info->samples},
                                    sizeof *image);
    if (!image)
        return;
    DrtRow row = {DRT_TABLE_RESOURCES};
    if (kind == DRT_RESOURCE_IMAGE && has_size(info)) {
        VkMemoryRequirements needs;
        device->vk.GetImageMemoryRequirements(device->handle, handle, &needs);
        drt_row_set(&row, DRT_RESOURCE_SIZE, (int64_t)needs.size);
    }
    drt_row_set(&row, DRT_RESOURCE_WIDTH, info->extent.width);
    drt_row_set(&row, DRT_RESOURCE_HEIGHT, info->extent.height);
    drt_row_set(&row, DRT_RESOURCE_DEPTH, info->extent.depth);
    drt_row_set(&row, DRT_RESOURCE_LAYERS, info->arrayLayers);
    drt_row_set(&row, DRT_RESOURCE_LEVELS, info->mipLevels);
    drt_row_set(&row, DRT_RESOURCE_SAMPLES, info->samples);
    const char *remark = info->flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT ? "sparse"
                         : info->tiling == VK_IMAGE_TILING_LINEAR         ? "linear"
                                                                          : "";
    uint32_t type = drt_vk_get_resource_type(device, drt_vk_image_usage_names, info->usage,
                                             info->format, remark);
    image->id = drt_inventory_add(&device->resources.inventory, kind, type, &row);
}

static void remove_image(DrtVkDevice *device, VkImage handle)
{
    DrtStream *stream = &device->stream;
    /* Another thread may be naming one of its views. */
    pthread_mutex_lock(&stream->names_lock);
    Image *image = drt_map_remove_pointer(&device->resources.images, (uint64_t)handle);
    pthread_mutex_unlock(&stream->names_lock);
    if (image)
        drt_inventory_remove(&device->resources.inventory, image->id);
    free(image);
    drt_stream_set_name(stream, drt_vk_object(VK_OBJECT_TYPE_IMAGE, (uint64_t)handle), NULL);
}

static bool take_name(DrtVkDevice *device, VkObjectType type, uint64_t handle, const char *name,
                      uint64_t *id)
{
    const View *view = NULL;
    if (type == VK_OBJECT_TYPE_IMAGE_VIEW)
        view = drt_map_get_pointer(&device->resources.views, handle);
    Image *image =
        drt_map_get_pointer(&device->resources.images, view ? (uint64_t)view->image : handle);
    if (!image)
        return false;
    *id = image->id;
    if (type == VK_OBJECT_TYPE_IMAGE) {
        image->has_own_name = name && *name;
        return true;
    }
    if (!view || view->shown.image != image->id || image->has_own_name)
        return false;
    if (!image->naming_view)
        image->naming_view = handle;
    return image->naming_view == handle;
}

void drt_vk_name_image(DrtVkDevice *device, VkObjectType type, uint64_t handle, const char *name)
{
    uint64_t id;
    pthread_mutex_lock(&device->stream.names_lock);
    if (take_name(device, type, handle, name, &id))
        drt_inventory_name(&device->resources.inventory, id, name);
    pthread_mutex_unlock(&device->stream.names_lock);
}

VkResult drt_vk_CreateImage(VkDevice handle, const VkImageCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkImage *image)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    VkResult result = device->vk.CreateImage(handle, info, allocator, image);
    drt_vk_end_slow_span(device, start_ns, DRT_VK_CreateImage);
    if (result == VK_SUCCESS)
        add_image(device, *image, DRT_RESOURCE_IMAGE, info);
    return result;
}

void drt_vk_DestroyImage(VkDevice handle, VkImage image, const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    remove_image(device, image);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    device->vk.DestroyImage(handle, image, allocator);
    drt_vk_end_slow_span(device, start_ns, DRT_VK_DestroyImage);
}

static void bind_image(DrtVkDevice *device, VkImage handle, VkDeviceMemory memory,
                       VkDeviceSize offset_bytes)
{
    const Image *image = find_image(device, handle);
    drt_vk_bind_resource(device, image ? image->id : 0, memory, offset_bytes);
}

VkResult drt_vk_BindImageMemory(VkDevice handle, VkImage image, VkDeviceMemory memory,
                                VkDeviceSize offset_bytes)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    VkResult result = device->vk.BindImageMemory(handle, image, memory, offset_bytes);
    drt_vk_end_slow_span(device, start_ns, DRT_VK_BindImageMemory);
    if (result == VK_SUCCESS)
        bind_image(device, image, memory, offset_bytes);
    return result;
}

VkResult drt_vk_BindImageMemory2(VkDevice handle, uint32_t count,
                                 const VkBindImageMemoryInfo *infos)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    VkResult result = device->vk.BindImageMemory2(handle, count, infos);
    drt_vk_end_slow_span(device, start_ns, DRT_VK_BindImageMemory2);
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        bind_image(device, infos[i].image, infos[i].memory, infos[i].memoryOffset);
    return result;
}

VkResult drt_vk_CreateImageView(VkDevice handle, const VkImageViewCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkImageView *made)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateImageView(handle, info, allocator, made);
    if (result != VK_SUCCESS)
        return result;
    View view = {{.format = info->format}, info->image};
    const Image *image = find_image(device, info->image);
    if (image) {
        const VkImageSubresourceRange *range = &info->subresourceRange;
        uint32_t level = range->baseMipLevel % 32;
        /* The slices of a 3D image are drawn to as layers. */
        uint32_t layers = DRT_MAX(image->layers, image->extent.depth >> level);
        view.shown = (DrtVkView){
            .image = image->id,
            .format = info->format,
            .width = DRT_MAX(image->extent.width >> level, 1),
            .height = DRT_MAX(image->extent.height >> level, 1),
            .layers = DRT_MIN(range->layerCount, layers - range->baseArrayLayer),
            .level = level,
            .samples = image->samples,
        };
    }
    drt_map_set_copy(&device->resources.views, (uint64_t)*made, &view, sizeof view);
    return result;
}

void drt_vk_DestroyImageView(VkDevice handle, VkImageView view,
                             const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    free(drt_map_remove_pointer(&device->resources.views, (uint64_t)view));
    device->vk.DestroyImageView(handle, view, allocator);
}

DrtVkView drt_vk_get_view(DrtVkDevice *device, VkImageView view)
{
    const View *found = drt_map_get_pointer(&device->resources.views, (uint64_t)view);
    return found ? found->shown : (DrtVkView){0};
}

void drt_vk_add_swapchain_images(const DrtVkSwapchain *swapchain, VkImageUsageFlags usage)
{
    const VkSwapchainCreateInfoKHR *info = &swapchain->info;
    VkImageCreateInfo like = {
        .format = info->imageFormat,
        .extent = {info->imageExtent.width, info->imageExtent.height, 1},
        .mipLevels = 1,
        .arrayLayers = info->imageArrayLayers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage,
    };
    for (uint32_t i = 0; i < swapchain->image_count; i++)
        add_image(swapchain->device, swapchain->images[i], DRT_RESOURCE_SWAPCHAIN_IMAGE, &like);
}

void drt_vk_remove_swapchain_images(const DrtVkSwapchain *swapchain)
{
    for (uint32_t i = 0; i < swapchain->image_count; i++)
        remove_image(swapchain->device, swapchain->images[i]);
}
