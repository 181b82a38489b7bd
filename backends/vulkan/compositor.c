#include "backends/vulkan/compositor.h"

#include "backends/vulkan/queue.h"
#include "backends/vulkan/swapchain.h"
#include "engine/wire/translatable.h"

#define MAX_WAITS 64
#define LEAVE_TIMEOUT_NS (2000 * DRT_MS)

static bool may_present_without_graphics(const DrtVkDevice *device, VkSurfaceKHR surface)
{
    const DrtVkPhysical *physical = &device->physical;
    for (uint32_t i = 0; i < device->queue_count; i++) {
        const uint32_t family = device->queues[i].family;
        VkBool32 can_present = VK_FALSE;
        if (!(physical->families.at[family].queueFlags & VK_QUEUE_GRAPHICS_BIT) &&
            !physical->instance->vk.GetPhysicalDeviceSurfaceSupportKHR(physical->handle, family,
                                                                       surface, &can_present) &&
            can_present)
            return true;
    }
    return false;
}

/* A shared image is on the screen while it is drawn, and in a layout of its own. */
static bool is_off_limits(const DrtVkDevice *device, const VkSwapchainCreateInfoKHR *info)
{
    return device->is_group || info->flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR ||
           info->presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
           info->presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR;
}

VkImageUsageFlags drt_vk_compositor_get_usage(DrtVkDevice *device,
                                              const VkSwapchainCreateInfoKHR *info)
{
    const VkImageUsageFlags copying = VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    /* An imageless framebuffer must name the usage of its images exactly. */
    if (is_off_limits(device, info) || (device->presenting.has_imageless_framebuffers &&
                                        info->imageUsage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT))
        return 0;
    VkSurfaceCapabilitiesKHR limits;
    if (info->imageUsage & copying || !may_present_without_graphics(device, info->surface) ||
        device->physical.instance->vk.GetPhysicalDeviceSurfaceCapabilitiesKHR(
            device->physical.handle, info->surface, &limits))
        limits.supportedUsageFlags = 0;
    return VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | (limits.supportedUsageFlags & copying);
}

static bool can_draw(const DrtVkSwapchain *swapchain, const VkQueueFamilyProperties *family)
{
    const VkImageUsageFlags usage = swapchain->info.imageUsage;
    if (is_off_limits(swapchain->device, &swapchain->info))
        return false;
    if (family->queueFlags & VK_QUEUE_GRAPHICS_BIT)
        return usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    return family->queueFlags & (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT) &&
           family->minImageTransferGranularity.width && usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT;
}

static void free_stamp(DrtVkStamp *stamp)
{
    stamp->sheet->users--;
    stamp->sheet = NULL;
}

/* Frees those that are done. NULL if the GPU is far behind. */
static DrtVkStamp *find_free_stamp(DrtVkSwapchain *swapchain)
{
    const DrtVkDevice *device = swapchain->device;
    DrtVkStamp *found = NULL;
    for (size_t i = DRT_VK_MAX_STAMPS; i-- > 0;) {
        DrtVkStamp *stamp = &swapchain->compositor.stamps[i];
        if (stamp->sheet && device->vk.GetFenceStatus(device->handle, stamp->fence) == VK_SUCCESS)
            free_stamp(stamp);
        if (!stamp->sheet)
            found = stamp;
    }
    return found;
}

static bool prepare_stamp(DrtVkDevice *device, DrtVkStamp *stamp, uint32_t family)
{
    const DrtVkDeviceTable *vk = &device->vk;
    VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (stamp->fence ? vk->ResetFences(device->handle, 1, &stamp->fence) != VK_SUCCESS
                     : !DRT_VK_MAKE(device, CreateFence, &fence, &stamp->fence))
        return false;
    if (stamp->pool && stamp->family == family)
        return true;

    vk->DestroyCommandPool(device->handle, stamp->pool, NULL);
    stamp->pool = VK_NULL_HANDLE;
    stamp->family = family;
    stamp->commands = drt_vk_make_own_buffer(device, &stamp->pool, family);
    return stamp->commands;
}

static bool prepare_target(DrtVkSwapchain *swapchain, uint32_t image, const DrtVkLook *look)
{
    DrtVkDevice *device = swapchain->device;
    DrtVkCompositor *self = &swapchain->compositor;
    if (!self->targets && !(self->targets = calloc(swapchain->image_count, sizeof *self->targets)))
        return false;
    DrtVkTarget *target = &self->targets[image];
    VkSemaphoreCreateInfo semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    if (!target->drawn && !DRT_VK_MAKE(device, CreateSemaphore, &semaphore, &target->drawn))
        return false;
    if (look->is_copied || target->framebuffer)
        return true;

    /* With a mutable format, the image may have usages that its own format lacks. */
    VkImageViewUsageCreateInfo usage = {VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, NULL,
                                        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    VkImageViewCreateInfo view = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        swapchain->info.flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR ? &usage : NULL,
        .image = swapchain->images[image],
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = look->format.format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    VkFramebufferCreateInfo framebuffer = {
        VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = look->pass.pass,
        .attachmentCount = 1,
        .pAttachments = &target->view,
        .width = swapchain->info.imageExtent.width,
        .height = swapchain->info.imageExtent.height,
        .layers = 1,
    };
    return DRT_VK_MAKE(device, CreateImageView, &view, &target->view) &&
           DRT_VK_MAKE(device, CreateFramebuffer, &framebuffer, &target->framebuffer);
}

/* One side of the picture, within the image and in whole steps. Returns whether any is left. */
static bool clip(int32_t *offset, uint32_t *length, uint32_t limit, uint32_t step)
{
    const uint32_t start = DRT_MIN((uint32_t)*offset, limit) / step * step;
    *offset = (int32_t)start;
    *length = DRT_MIN(*length, limit - start) / step * step;
    return *length;
}

typedef struct {
    VkImageLayout layout;
    VkPipelineStageFlags stage;
    VkAccessFlags access;
} Use;

static void change_use(const DrtVkDevice *device, VkCommandBuffer commands, VkImage image,
                       const Use *from, const Use *to)
{
    VkImageMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = from->access,
        .dstAccessMask = to->access,
        .oldLayout = from->layout,
        .newLayout = to->layout,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    device->vk.CmdPipelineBarrier(commands, from->stage, to->stage, 0, 0, NULL, 0, NULL, 1,
                                  &barrier);
}

static bool record(const DrtVkSwapchain *swapchain, uint32_t index, const DrtVkLook *look,
                   const DrtVkStamp *stamp, VkRect2D area)
{
    static const Use presenting = {VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    static const Use copying = {VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                                VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
    static const Use blending = {
        VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    const DrtVkDevice *device = swapchain->device;
    const DrtVkSheet *sheet = stamp->sheet;
    const Use *own = look->is_copied ? &copying : &blending;
    VkImage image = swapchain->images[index];
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (device->vk.BeginCommandBuffer(stamp->commands, &begin))
        return false;

    change_use(device, stamp->commands, image, &presenting, own);
    if (look->is_copied) {
        VkBufferImageCopy region = {
            .bufferRowLength = sheet->area.extent.width,
            .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
            .imageOffset = {area.offset.x, area.offset.y},
            .imageExtent = {area.extent.width, area.extent.height, 1},
        };
        device->vk.CmdCopyBufferToImage(stamp->commands, sheet->mapped.buffer, image, own->layout,
                                        1, &region);
    } else {
        drt_vk_overlay_pass_draw(&look->pass, device, stamp->commands,
                                 swapchain->compositor.targets[index].framebuffer, area, sheet->set,
                                 sheet->area.extent.width);
    }
    change_use(device, stamp->commands, image, own, &presenting);
    return !device->vk.EndCommandBuffer(stamp->commands);
}

static bool submit(const DrtVkDevice *device, VkQueue queue, const DrtVkStamp *stamp,
                   const VkSemaphore *drawn, VkPresentInfoKHR *present)
{
    VkPipelineStageFlags stages[MAX_WAITS];
    for (uint32_t i = 0; i < present->waitSemaphoreCount; i++)
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo info = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = present->waitSemaphoreCount,
        .pWaitSemaphores = present->pWaitSemaphores,
        .pWaitDstStageMask = stages,
        .commandBufferCount = 1,
        .pCommandBuffers = &stamp->commands,
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = drawn,
    };
    if (device->vk.QueueSubmit(queue, 1, &info, stamp->fence))
        return false;
    present->waitSemaphoreCount = 1;
    present->pWaitSemaphores = drawn;
    return true;
}

static bool give_up(DrtVkSwapchain *swapchain, const char *note)
{
    swapchain->compositor.has_failed = true;
    drt_stream_note(&swapchain->device->stream, "%s", note);
    return false;
}

bool drt_vk_compositor_draw(DrtVkSwapchain *swapchain, uint32_t image, VkQueue queue,
                            VkPresentInfoKHR *present)
{
    DrtVkDevice *device = swapchain->device;
    const DrtVkQueue *known = drt_vk_find_queue(device, queue);
    const VkExtent2D extent = swapchain->info.imageExtent;
    if (!known || swapchain->compositor.has_failed || image >= swapchain->image_count ||
        present->waitSemaphoreCount > MAX_WAITS)
        return false;
    const VkQueueFamilyProperties *family = &device->physical.families.at[known->family];
    if (!can_draw(swapchain, family))
        return give_up(swapchain, N_("The overlay cannot be shown: the program presents images "
                                     "that the agent may not draw on, such as protected ones, or "
                                     "from a queue that cannot draw. The recording goes on."));

    DrtVkStamp *stamp = find_free_stamp(swapchain);
    if (!stamp || !drt_vk_overlay_offer_window(device, extent))
        return false;
    const VkSurfaceFormatKHR format = {swapchain->info.imageFormat,
                                       swapchain->info.imageColorSpace};
    DrtVkLook *look = drt_vk_overlay_get_look(device, format, known->family);
    stamp->sheet = look ? drt_vk_overlay_take_sheet(device, look) : NULL;
    if (!stamp->sheet)
        return false;

    /* After a resize, the picture may be for a larger window. */
    VkRect2D area = stamp->sheet->area;
    const VkExtent3D step = family->minImageTransferGranularity;
    bool is_in_sight = clip(&area.offset.x, &area.extent.width, extent.width, step.width) &&
                       clip(&area.offset.y, &area.extent.height, extent.height, step.height);
    if (is_in_sight && prepare_stamp(device, stamp, known->family) &&
        prepare_target(swapchain, image, look) && record(swapchain, image, look, stamp, area) &&
        submit(device, queue, stamp, &swapchain->compositor.targets[image].drawn, present))
        return true;
    free_stamp(stamp);
    return is_in_sight && give_up(swapchain, N_("The overlay cannot be shown: the driver refused "
                                                "to draw it. The recording goes on."));
}

void drt_vk_compositor_leave_images(DrtVkSwapchain *swapchain)
{
    const DrtVkDevice *device = swapchain->device;
    const DrtVkDeviceTable *vk = &device->vk;
    DrtVkCompositor *self = &swapchain->compositor;
    for (DrtVkStamp *stamp = self->stamps; stamp < self->stamps + DRT_VK_MAX_STAMPS; stamp++) {
        if (stamp->sheet) {
            vk->WaitForFences(device->handle, 1, &stamp->fence, VK_TRUE, LEAVE_TIMEOUT_NS);
            free_stamp(stamp);
        }
        vk->DestroyCommandPool(device->handle, stamp->pool, NULL);
        vk->DestroyFence(device->handle, stamp->fence, NULL);
    }
    for (uint32_t i = 0; self->targets && i < swapchain->image_count; i++) {
        vk->DestroyFramebuffer(device->handle, self->targets[i].framebuffer, NULL);
        vk->DestroyImageView(device->handle, self->targets[i].view, NULL);
    }
}

void drt_vk_compositor_finish(DrtVkSwapchain *swapchain)
{
    const DrtVkDevice *device = swapchain->device;
    DrtVkTarget *targets = swapchain->compositor.targets;
    for (uint32_t i = 0; targets && i < swapchain->image_count; i++)
        device->vk.DestroySemaphore(device->handle, targets[i].drawn, NULL);
    free(targets);
}
