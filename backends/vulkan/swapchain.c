#include "backends/vulkan/swapchain.h"

#include "backends/vulkan/chain.h"
#include "backends/vulkan/device.h"
#include "backends/vulkan/text.h"

void drt_vk_presenting_start(DrtVkDevice *device, const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceVulkan12Features *core =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const VkPhysicalDeviceImagelessFramebufferFeatures *imageless = drt_vk_chain_find(
        info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES);
    device->presenting.has_imageless_framebuffers =
        (core && core->imagelessFramebuffer) || (imageless && imageless->imagelessFramebuffer);

    const char *const *names = info->ppEnabledExtensionNames;
    const uint32_t count = info->enabledExtensionCount;
    device->presenting.has_own_ids =
        device->features.has_present_wait &&
        !drt_vk_has_name(names, count, VK_KHR_PRESENT_ID_EXTENSION_NAME) &&
        !drt_vk_has_name(names, count, VK_KHR_PRESENT_ID_2_EXTENSION_NAME);
}

void drt_vk_presenting_end(DrtStream *stream)
{
    DrtVkPresenting *presenting = &((DrtVkDevice *)stream)->presenting;
    pthread_mutex_lock(&presenting->lock);
    for (DrtVkSwapchain *swapchain = presenting->swapchains; swapchain; swapchain = swapchain->next)
        drt_vk_display_watch_stop(&swapchain->watch);
    pthread_mutex_unlock(&presenting->lock);
}

static DrtVkSwapchain *find(DrtVkDevice *device, VkSwapchainKHR handle, bool removes)
{
    pthread_mutex_lock(&device->presenting.lock);
    DrtVkSwapchain **link = &device->presenting.swapchains;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    DrtVkSwapchain *found = *link;
    if (found && removes)
        *link = found->next;
    pthread_mutex_unlock(&device->presenting.lock);
    return found;
}

DrtVkSwapchain *drt_vk_find_swapchain(DrtVkDevice *device, VkSwapchainKHR handle)
{
    return find(device, handle, false);
}

static void end_row(DrtVkSwapchain *swapchain)
{
    DrtRow row = {DRT_TABLE_SWAPCHAINS, swapchain->row};
    drt_row_set(&row, DRT_SWAPCHAIN_ENDED, drt_now_ns());
    if (swapchain->row)
        drt_stream_end_row(&swapchain->device->stream, &row);
    swapchain->row = 0;
}

void drt_vk_swapchain_set_mode(DrtVkSwapchain *swapchain, VkPresentModeKHR mode)
{
    if (swapchain->row && mode == swapchain->mode)
        return;
    end_row(swapchain);
    swapchain->mode = mode;
    swapchain->row = ++swapchain->device->presenting.row_count;

    DrtLines name = {0};
    drt_vk_text_add_name(&name, drt_vk_present_mode_names, mode);
    DrtRow row = {DRT_TABLE_SWAPCHAINS, swapchain->row};
    drt_row_set(&row, DRT_SWAPCHAIN_START, drt_now_ns());
    drt_row_set(&row, DRT_SWAPCHAIN_WIDTH, swapchain->info.imageExtent.width);
    drt_row_set(&row, DRT_SWAPCHAIN_HEIGHT, swapchain->info.imageExtent.height);
    drt_row_set_lines(&row, DRT_SWAPCHAIN_MODE, &name);
    drt_stream_keep_row(&swapchain->device->stream, &row);
    drt_array_finish(&name.bytes);
}

static void track(DrtVkDevice *device, VkSwapchainKHR handle, const VkSwapchainCreateInfoKHR *info,
                  VkImageUsageFlags asked_usage)
{
    uint32_t count = 0;
    if (device->vk.GetSwapchainImagesKHR(device->handle, handle, &count, NULL))
        return;
    DrtVkSwapchain *swapchain = malloc(sizeof *swapchain + count * sizeof(VkImage));
    if (!swapchain)
        return;
    *swapchain = (DrtVkSwapchain){
        .device = device,
        .handle = handle,
        .info = *info,
        .watch = DRT_VK_DISPLAY_WATCH_INIT,
        .image_count = count,
    };
    swapchain->info.pNext = swapchain->info.pQueueFamilyIndices = NULL;
    if (device->vk.GetSwapchainImagesKHR(device->handle, handle, &count, swapchain->images)) {
        free(swapchain);
        return;
    }
    drt_vk_swapchain_set_mode(swapchain, info->presentMode);
    drt_vk_add_swapchain_images(swapchain, asked_usage);
    pthread_mutex_lock(&device->presenting.lock);
    swapchain->next = device->presenting.swapchains;
    device->presenting.swapchains = swapchain;
    pthread_mutex_unlock(&device->presenting.lock);
}

static void retire(DrtVkSwapchain *swapchain)
{
    end_row(swapchain);
    if (!swapchain->watch.is_stopped)
        drt_vk_overlay_withdraw_window(swapchain->device, swapchain->info.imageExtent);
    drt_vk_display_watch_stop(&swapchain->watch);
}

VkResult drt_vk_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                                   const VkAllocationCallbacks *allocator,
                                   VkSwapchainKHR *swapchain)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtVkSwapchain *old = drt_vk_find_swapchain(device, info->oldSwapchain);
    if (old)
        retire(old);

    VkSwapchainCreateInfoKHR own = *info;
    own.imageUsage |= drt_vk_compositor_get_usage(device, info);
    VkResult result = device->vk.CreateSwapchainKHR(handle, &own, allocator, swapchain);
    if (result != VK_SUCCESS && own.imageUsage != info->imageUsage) {
        own.imageUsage = info->imageUsage;
        own.oldSwapchain = VK_NULL_HANDLE; /* even a failure has retired it */
        result = device->vk.CreateSwapchainKHR(handle, &own, allocator, swapchain);
    }
    if (result == VK_SUCCESS) {
        track(device, *swapchain, &own, info->imageUsage);
        drt_stream_offer_delimiter(&device->stream, DRT_DELIMITER_PRESENT);
    }
    return result;
}

static void leave(DrtVkSwapchain *swapchain)
{
    retire(swapchain);
    drt_vk_compositor_leave_images(swapchain);
    drt_vk_remove_swapchain_images(swapchain);
}

void drt_vk_DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR swapchain,
                                const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtVkSwapchain *known = find(device, swapchain, true);
    if (known)
        leave(known);
    device->vk.DestroySwapchainKHR(handle, swapchain, allocator);
    if (known)
        drt_vk_compositor_finish(known);
    free(known);
}

/* A program may forget to destroy a swapchain. */
void drt_vk_presenting_finish(DrtVkDevice *device)
{
    for (DrtVkSwapchain *left = device->presenting.swapchains, *next; left; left = next) {
        next = left->next;
        drt_vk_display_watch_stop(&left->watch);
        drt_vk_compositor_leave_images(left);
        drt_vk_compositor_finish(left);
        free(left);
    }
    drt_vk_overlay_finish(device);
}
