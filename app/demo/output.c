#include "app/demo/output.h"

#define MAX_SURFACE_FORMATS 128

/* The last shader encodes for the display itself, so the format must not. */
static VkFormat choose_format(const Kit *kit, VkSurfaceKHR surface)
{
    VkBool32 supported = VK_FALSE;
    KIT_CHECK(vkGetPhysicalDeviceSurfaceSupportKHR(kit->physical_device, kit->queues[0].family,
                                                   surface, &supported));
    VkSurfaceFormatKHR formats[MAX_SURFACE_FORMATS];
    uint32_t count = MAX_SURFACE_FORMATS;
    KIT_CHECK(vkGetPhysicalDeviceSurfaceFormatsKHR(kit->physical_device, surface, &count, formats));
    for (uint32_t i = 0; supported && i < count; i++)
        if (formats[i].format == VK_FORMAT_B8G8R8A8_UNORM ||
            formats[i].format == VK_FORMAT_R8G8B8A8_UNORM ||
            formats[i].format == VK_FORMAT_A2R10G10B10_UNORM_PACK32)
            return formats[i].format;
    kit_unsupported("the display has no usable colour format. Try --headless.");
}

void output_init(Output *output, const Kit *kit, VkSurfaceKHR surface)
{
    *output = (Output){
        .kit = kit,
        .surface = surface,
        .format = surface ? choose_format(kit, surface) : VK_FORMAT_R8G8B8A8_UNORM,
        .layout = surface ? VK_IMAGE_LAYOUT_PRESENT_SRC_KHR : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
        .stale = true,
    };
}

static void free_images(Output *output)
{
    VkDevice device = output->kit->device;
    for (uint32_t i = 0; i < output->image_count; i++) {
        vkDestroyFramebuffer(device, output->images[i].framebuffer, NULL);
        vkDestroyImageView(device, output->images[i].view, NULL);
        vkDestroySemaphore(device, output->images[i].rendered, NULL);
    }
    output->image_count = 0;
    g_clear_pointer(&output->images, g_free);
    kit_destroy_image(output->kit, &output->offscreen);
    if (output->swapchain)
        vkDestroySwapchainKHR(device, output->swapchain, NULL);
    output->swapchain = VK_NULL_HANDLE;
}

void output_finish(Output *output)
{
    free_images(output);
    if (output->surface)
        vkDestroySurfaceKHR(output->kit->instance, output->surface, NULL);
}

/* A window may change or vanish at any moment, which is no failure. Says whether the call did its
 * job. */
static bool check_surface(Output *output, VkResult result, const char *call)
{
    if (result == VK_ERROR_SURFACE_LOST_KHR)
        output->lost = true;
    else if (result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR)
        output->stale = true;
    else
        kit_check(result, call, __FILE__, __LINE__);
    return result >= VK_SUCCESS;
}

#define CHECK_SURFACE(output, call) check_surface((output), (call), #call)

static bool create_swapchain(Output *output)
{
    const Kit *kit = output->kit;
    VkSurfaceCapabilitiesKHR limits;
    if (!CHECK_SURFACE(output, vkGetPhysicalDeviceSurfaceCapabilitiesKHR(kit->physical_device,
                                                                         output->surface, &limits)))
        return false;
    if (limits.currentExtent.width != UINT32_MAX)
        output->extent = limits.currentExtent;
    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = output->surface,
        .minImageCount = CLAMP(3, limits.minImageCount, limits.maxImageCount ?: UINT32_MAX),
        .imageFormat = output->format,
        .imageExtent = output->extent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = limits.currentTransform,
        /* The lowest bit, which is opaque wherever that exists. */
        .compositeAlpha = limits.supportedCompositeAlpha & -limits.supportedCompositeAlpha,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
        .clipped = VK_TRUE,
    };
    return CHECK_SURFACE(output,
                         vkCreateSwapchainKHR(kit->device, &info, NULL, &output->swapchain));
}

static void adopt_images(Output *output, VkRenderPass pass, uint32_t count, const VkImage *handles)
{
    const Kit *kit = output->kit;
    output->images = g_new0(OutputImage, count);
    output->image_count = count;
    for (uint32_t i = 0; i < count; i++) {
        KitImage image = {handles[i], .format = output->format, VK_IMAGE_ASPECT_COLOR_BIT};
        VkImageView view = kit_create_view(kit, &image, 0, 1);
        KIT_NAME(kit, IMAGE_VIEW, view, "Back buffer");
        output->images[i] = (OutputImage){
            .view = view,
            .framebuffer = kit_create_framebuffer(kit, pass, output->extent, 1, &view),
            .rendered = kit_create_semaphore(kit),
        };
    }
}

void output_resize(Output *output, VkRenderPass pass, VkExtent2D wanted)
{
    const Kit *kit = output->kit;
    free_images(output);
    output->extent = wanted;
    output->stale = false;

    if (!output->surface) {
        KitImageInfo info = {"Back buffer", wanted, output->format,
                             VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
        output->offscreen = kit_create_image(kit, &info);
        adopt_images(output, pass, 1, &output->offscreen.handle);
    } else if (create_swapchain(output)) {
        uint32_t count = 0;
        KIT_CHECK(vkGetSwapchainImagesKHR(kit->device, output->swapchain, &count, NULL));
        g_autofree VkImage *handles = g_new(VkImage, count);
        KIT_CHECK(vkGetSwapchainImagesKHR(kit->device, output->swapchain, &count, handles));
        adopt_images(output, pass, count, handles);
    }
}

VkFramebuffer output_acquire(Output *output, VkSemaphore acquired)
{
    if (!output->images)
        return VK_NULL_HANDLE;
    if (output->surface &&
        !CHECK_SURFACE(output,
                       vkAcquireNextImageKHR(output->kit->device, output->swapchain, UINT64_MAX,
                                             acquired, VK_NULL_HANDLE, &output->current)))
        return VK_NULL_HANDLE;
    return output->images[output->current].framebuffer;
}

void output_submit(Output *output, VkCommandBuffer commands, VkSemaphore acquired, VkFence done)
{
    VkQueue queue = output->kit->queue;
    if (!output->surface) {
        kit_submit(queue, 1, &commands, done);
        return;
    }

    const VkSemaphore *rendered = &output->images[output->current].rendered;
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &acquired,
        .pWaitDstStageMask = &stage,
        .commandBufferCount = 1,
        .pCommandBuffers = &commands,
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = rendered,
    };
    KIT_CHECK(vkQueueSubmit(queue, 1, &submit, done));
    VkPresentInfoKHR present = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = rendered,
        .swapchainCount = 1,
        .pSwapchains = &output->swapchain,
        .pImageIndices = &output->current,
    };
    CHECK_SURFACE(output, vkQueuePresentKHR(queue, &present));
}

bool output_save(const Output *output, const char *path, GError **error)
{
    KitBuffer pixels = kit_read_image(output->kit, &output->offscreen, output->layout);
    g_autoptr(GString) file = g_string_new(NULL);
    g_string_printf(file, "P6\n%u %u\n255\n", output->extent.width, output->extent.height);
    for (VkDeviceSize at = 0; at < pixels.size_bytes; at += 4)
        g_string_append_len(file, (const char *)pixels.mapped + at, 3);
    kit_destroy_buffer(output->kit, &pixels);
    return g_file_set_contents(path, file->str, file->len, error);
}
