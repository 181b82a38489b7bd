#include "backends/vulkan/passes.h"

#include "backends/vulkan/arguments.h"
#include "backends/vulkan/chain.h"

/* As many as are shown. */
#define MAX_ATTACHMENTS 16

typedef struct DrtVkRenderPass {
    VkFormat formats[MAX_ATTACHMENTS];
    uint32_t format_count;
    uint32_t subpass_count;
    uint32_t view_masks[];
} RenderPass;

static uint32_t count_views(uint32_t view_mask)
{
    return view_mask ? __builtin_popcount(view_mask) : 1;
}

static uint32_t count_subpass_views(const RenderPass *pass, uint32_t subpass)
{
    return pass && subpass < pass->subpass_count ? count_views(pass->view_masks[subpass]) : 0;
}

uint32_t drt_vk_count_inherited_views(DrtVkDevice *device,
                                      const VkCommandBufferInheritanceInfo *info)
{
    if (info->renderPass)
        return count_subpass_views(
            drt_map_get_pointer(&device->render_passes, (uint64_t)info->renderPass), info->subpass);
    const VkCommandBufferInheritanceRenderingInfo *rendering =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    return rendering ? count_views(rendering->viewMask) : 0;
}

static RenderPass *add_render_pass(DrtVkDevice *device, VkRenderPass handle, uint32_t attachments,
                                   uint32_t subpasses)
{
    RenderPass *pass = calloc(1, sizeof *pass + subpasses * sizeof *pass->view_masks);
    if (!pass || !drt_map_set(&device->render_passes, (uint64_t)handle, (uintptr_t)pass)) {
        free(pass);
        return NULL;
    }
    pass->format_count = DRT_MIN(attachments, MAX_ATTACHMENTS);
    pass->subpass_count = subpasses;
    return pass;
}

VkResult drt_vk_CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateRenderPass(handle, info, allocator, made);
    RenderPass *pass =
        result ? NULL : add_render_pass(device, *made, info->attachmentCount, info->subpassCount);
    if (!pass)
        return result;
    const VkRenderPassMultiviewCreateInfo *views =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    for (uint32_t i = 0; i < pass->format_count; i++)
        pass->formats[i] = info->pAttachments[i].format;
    for (uint32_t i = 0; views && i < DRT_MIN(views->subpassCount, pass->subpass_count); i++)
        pass->view_masks[i] = views->pViewMasks[i];
    return result;
}

VkResult drt_vk_CreateRenderPass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
                                  const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateRenderPass2(handle, info, allocator, made);
    RenderPass *pass =
        result ? NULL : add_render_pass(device, *made, info->attachmentCount, info->subpassCount);
    for (uint32_t i = 0; pass && i < pass->format_count; i++)
        pass->formats[i] = info->pAttachments[i].format;
    for (uint32_t i = 0; pass && i < pass->subpass_count; i++)
        pass->view_masks[i] = info->pSubpasses[i].viewMask;
    return result;
}

void drt_vk_DestroyRenderPass(VkDevice handle, VkRenderPass pass,
                              const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    free(drt_map_remove_pointer(&device->render_passes, (uint64_t)pass));
    drt_stream_set_name(&device->stream, drt_vk_object(VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)pass),
                        NULL);
    device->vk.DestroyRenderPass(handle, pass, allocator);
}

VkResult drt_vk_CreateImageView(VkDevice handle, const VkImageViewCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkImageView *view)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    VkResult result = device->vk.CreateImageView(handle, info, allocator, view);
    if (result == VK_SUCCESS && info->format)
        drt_map_set(&device->view_formats, (uint64_t)*view, info->format);
    return result;
}

void drt_vk_DestroyImageView(VkDevice handle, VkImageView view,
                             const VkAllocationCallbacks *allocator)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    drt_map_remove(&device->view_formats, (uint64_t)view);
    device->vk.DestroyImageView(handle, view, allocator);
}

/* Without the number of views a timestamp might overrun its slots, so then none is written. */
static bool enter_views(DrtVkRecording *recording, VkSubpassContents contents)
{
    recording->is_in_pass = true;
    recording->view_count = count_subpass_views(recording->render_pass, recording->subpass);
    return contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS || !recording->view_count;
}

static DrtPassInfo before_render_pass(DrtVkRecording *recording, uint8_t command,
                                      const VkRenderPassBeginInfo *info, VkSubpassContents contents)
{
    DrtPassInfo pass = {command, .width = info->renderArea.extent.width,
                        .height = info->renderArea.extent.height};
    if (!recording)
        return pass;
    uint64_t handle = (uint64_t)info->renderPass;
    const RenderPass *known = drt_map_get_pointer(&recording->device->render_passes, handle);
    recording->render_pass = known;
    recording->subpass = 0;
    pass.name =
        drt_recording_object(&recording->base, drt_vk_object(VK_OBJECT_TYPE_RENDER_PASS, handle));
    if (known)
        pass.attachments =
            drt_vk_formats_detail(&recording->base, known->formats, known->format_count);
    drt_recording_before_pass(&recording->base, &pass);
    /* Only where no secondary can follow. */
    if (known && known->subpass_count == 1 && contents == VK_SUBPASS_CONTENTS_INLINE)
        drt_vk_begin_total(recording, VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR);
    return pass;
}

static void enter_render_pass(DrtVkRecording *recording, const DrtPassInfo *pass,
                              VkSubpassContents contents)
{
    if (recording)
        drt_recording_enter_pass(&recording->base, pass, enter_views(recording, contents));
}

void drt_vk_CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                               VkSubpassContents contents)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtPassInfo pass =
        before_render_pass(buffer->recording, DRT_VK_CmdBeginRenderPass, info, contents);
    buffer->device->vk.CmdBeginRenderPass(handle, info, contents);
    enter_render_pass(buffer->recording, &pass, contents);
}

void drt_vk_CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                const VkSubpassBeginInfo *subpass)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtPassInfo pass =
        before_render_pass(buffer->recording, DRT_VK_CmdBeginRenderPass2, info, subpass->contents);
    buffer->device->vk.CmdBeginRenderPass2(handle, info, subpass);
    enter_render_pass(buffer->recording, &pass, subpass->contents);
}

static uint32_t describe_attachments(DrtVkRecording *recording, const VkRenderingInfo *info)
{
    VkFormat formats[MAX_ATTACHMENTS];
    uint32_t count = 0;
    VkImageView last = VK_NULL_HANDLE;
    for (uint32_t i = 0; i < info->colorAttachmentCount + 2 && count < MAX_ATTACHMENTS; i++) {
        const VkRenderingAttachmentInfo *attachment = info->pStencilAttachment;
        if (i <= info->colorAttachmentCount)
            attachment = i < info->colorAttachmentCount ? &info->pColorAttachments[i]
                                                        : info->pDepthAttachment;
        /* Depth and stencil are one image. */
        if (attachment && attachment->imageView && attachment->imageView != last) {
            last = attachment->imageView;
            formats[count++] = drt_map_get(&recording->device->view_formats, (uint64_t)last);
        }
    }
    return drt_vk_formats_detail(&recording->base, formats, count);
}

void drt_vk_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkRecording *recording = buffer->recording;
    DrtPassInfo pass = {
        .command = DRT_VK_CmdBeginRendering,
        .resumes = info->flags & VK_RENDERING_RESUMING_BIT,
        .suspends = info->flags & VK_RENDERING_SUSPENDING_BIT,
        .width = info->renderArea.extent.width,
        .height = info->renderArea.extent.height,
    };
    if (recording) {
        pass.attachments = describe_attachments(recording, info);
        if (pass.resumes || pass.suspends)
            drt_vk_abandon_total(recording);
        drt_recording_before_pass(&recording->base, &pass);
        if (!info->flags)
            drt_vk_begin_total(recording, VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR);
    }
    buffer->device->vk.CmdBeginRendering(handle, info);
    if (recording) {
        recording->is_in_pass = true;
        recording->view_count = count_views(info->viewMask);
        drt_recording_enter_pass(&recording->base, &pass,
                                 info->flags &
                                         VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT &&
                                     !(info->flags & VK_RENDERING_CONTENTS_INLINE_BIT_EXT));
    }
}

static void enter_subpass(DrtVkRecording *recording, DrtRecord *record, VkSubpassContents contents)
{
    if (!recording)
        return;
    recording->subpass++;
    drt_recording_enter_subpass(&recording->base, enter_views(recording, contents));
    if (record)
        drt_recording_end_command(&recording->base, record);
}

void drt_vk_CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtRecord *record =
        drt_vk_begin_command(buffer, DRT_VK_CmdNextSubpass, (DrtVkWork){DRT_KIND_OTHER});
    buffer->device->vk.CmdNextSubpass(handle, contents);
    enter_subpass(buffer->recording, record, contents);
}

void drt_vk_CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin,
                            const VkSubpassEndInfo *end)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtRecord *record =
        drt_vk_begin_command(buffer, DRT_VK_CmdNextSubpass2, (DrtVkWork){DRT_KIND_OTHER});
    buffer->device->vk.CmdNextSubpass2(handle, begin, end);
    enter_subpass(buffer->recording, record, begin->contents);
}

static DrtVkBuffer *leave_pass(VkCommandBuffer handle)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    if (buffer->recording)
        drt_recording_leave_pass(&buffer->recording->base);
    return buffer;
}

static void after_pass(DrtVkRecording *recording, uint8_t command)
{
    if (recording) {
        recording->is_in_pass = false;
        recording->view_count = 1;
        drt_vk_end_total(recording, VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR);
        drt_recording_after_pass(&recording->base, command);
    }
}

void drt_vk_CmdEndRenderPass(VkCommandBuffer handle)
{
    DrtVkBuffer *buffer = leave_pass(handle);
    buffer->device->vk.CmdEndRenderPass(handle);
    after_pass(buffer->recording, DRT_VK_CmdEndRenderPass);
}

void drt_vk_CmdEndRenderPass2(VkCommandBuffer handle, const VkSubpassEndInfo *info)
{
    DrtVkBuffer *buffer = leave_pass(handle);
    buffer->device->vk.CmdEndRenderPass2(handle, info);
    after_pass(buffer->recording, DRT_VK_CmdEndRenderPass2);
}

void drt_vk_CmdEndRendering(VkCommandBuffer handle)
{
    DrtVkBuffer *buffer = leave_pass(handle);
    buffer->device->vk.CmdEndRendering(handle);
    after_pass(buffer->recording, DRT_VK_CmdEndRendering);
}

void drt_vk_CmdEndRendering2KHR(VkCommandBuffer handle, const void *info)
{
    DrtVkBuffer *buffer = leave_pass(handle);
    buffer->device->vk.CmdEndRendering2KHR(handle, info);
    after_pass(buffer->recording, DRT_VK_CmdEndRendering2KHR);
}
