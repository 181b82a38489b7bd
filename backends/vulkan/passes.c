#include "backends/vulkan/passes.h"

#include "backends/vulkan/arguments.h"
#include "backends/vulkan/chain.h"

static uint32_t count_views(uint32_t view_mask)
{
    return view_mask ? __builtin_popcount(view_mask) : 1;
}

/* NULL if there is nothing to do for it about a pass. */
static DrtVkRecording *get_awake(const DrtVkBuffer *buffer)
{
    DrtVkRecording *recording = buffer->recording;
    return recording && !recording->base.state.options.is_dormant ? recording : NULL;
}

/* The same, at the beginning of one. */
static inline DrtVkRecording *begin_awake(const DrtVkBuffer *buffer, VkRenderingFlags flags)
{
    DrtVkRecording *recording = buffer->recording;
    bool resumes = flags & VK_RENDERING_RESUMING_BIT;
    bool suspends = flags & VK_RENDERING_SUSPENDING_BIT;
    if (recording && (resumes || suspends))
        drt_vk_abandon_total(recording);
    if (recording && recording->base.state.options.is_dormant)
        drt_recording_pass_dormant(&recording->base, resumes, suspends);
    return get_awake(buffer);
}

static uint32_t count_subpass_views(const DrtVkRenderPass *pass, uint32_t index)
{
    const DrtVkSubpass *subpass = drt_vk_find_subpass(pass, index);
    return subpass ? count_views(subpass->view_mask) : 0;
}

uint32_t drt_vk_count_inherited_views(DrtVkDevice *device,
                                      const VkCommandBufferInheritanceInfo *info)
{
    if (info->renderPass)
        return count_subpass_views(drt_vk_find_render_pass(device, info->renderPass),
                                   info->subpass);
    const VkCommandBufferInheritanceRenderingInfo *rendering =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    return rendering ? count_views(rendering->viewMask) : 0;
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
    uint64_t handle = (uint64_t)info->renderPass;
    const DrtVkRenderPass *known = drt_vk_find_render_pass(recording->device, info->renderPass);
    recording->render_pass = known;
    recording->subpass = 0;
    pass.name =
        drt_recording_object(&recording->base, drt_vk_object(VK_OBJECT_TYPE_RENDER_PASS, handle));
    pass.attachments = drt_vk_describe_framebuffer(recording, known, info);
    drt_recording_before_pass(&recording->base, &pass);
    /* Only where no secondary can follow. */
    if (known && !drt_vk_find_subpass(known, 1) && contents == VK_SUBPASS_CONTENTS_INLINE)
        drt_vk_begin_total(recording, VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR);
    return pass;
}

static void enter_render_pass(DrtVkRecording *recording, const DrtPassInfo *pass,
                              VkSubpassContents contents)
{
    drt_recording_enter_pass(&recording->base, pass, enter_views(recording, contents));
}

void drt_vk_CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                               VkSubpassContents contents)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkRecording *recording = begin_awake(buffer, 0);
    if (!recording) {
        buffer->device->vk.CmdBeginRenderPass(handle, info, contents);
        return;
    }
    DrtPassInfo pass = before_render_pass(recording, DRT_VK_CmdBeginRenderPass, info, contents);
    buffer->device->vk.CmdBeginRenderPass(handle, info, contents);
    enter_render_pass(recording, &pass, contents);
}

void drt_vk_CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                const VkSubpassBeginInfo *subpass)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkRecording *recording = begin_awake(buffer, 0);
    if (!recording) {
        buffer->device->vk.CmdBeginRenderPass2(handle, info, subpass);
        return;
    }
    DrtPassInfo pass =
        before_render_pass(recording, DRT_VK_CmdBeginRenderPass2, info, subpass->contents);
    buffer->device->vk.CmdBeginRenderPass2(handle, info, subpass);
    enter_render_pass(recording, &pass, subpass->contents);
}

void drt_vk_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtVkRecording *recording = begin_awake(buffer, info->flags);
    DrtPassInfo pass = {
        .command = DRT_VK_CmdBeginRendering,
        .resumes = info->flags & VK_RENDERING_RESUMING_BIT,
        .suspends = info->flags & VK_RENDERING_SUSPENDING_BIT,
        .width = info->renderArea.extent.width,
        .height = info->renderArea.extent.height,
    };
    if (recording) {
        pass.attachments = drt_vk_describe_rendering(recording, info);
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
    enter_subpass(get_awake(buffer), record, contents);
}

void drt_vk_CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin,
                            const VkSubpassEndInfo *end)
{
    DrtVkBuffer *buffer = drt_vk_get_buffer(handle);
    DrtRecord *record =
        drt_vk_begin_command(buffer, DRT_VK_CmdNextSubpass2, (DrtVkWork){DRT_KIND_OTHER});
    buffer->device->vk.CmdNextSubpass2(handle, begin, end);
    enter_subpass(get_awake(buffer), record, begin->contents);
}

static void after_pass(DrtVkRecording *recording, uint8_t command)
{
    recording->is_in_pass = false;
    recording->view_count = 1;
    drt_vk_end_total(recording, VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR);
    drt_recording_after_pass(&recording->base, command);
    drt_vk_settle_fetches(recording);
}

#define END_PASS(name, ...)                                                                        \
    do {                                                                                           \
        const DrtVkBuffer *buffer = drt_vk_get_buffer(handle);                                     \
        DrtVkRecording *recording = get_awake(buffer);                                             \
        if (!recording) {                                                                          \
            buffer->device->vk.name(__VA_ARGS__);                                                  \
            return;                                                                                \
        }                                                                                          \
        drt_recording_leave_pass(&recording->base);                                                \
        buffer->device->vk.name(__VA_ARGS__);                                                      \
        after_pass(recording, DRT_VK_##name);                                                      \
    } while (0)

void drt_vk_CmdEndRenderPass(VkCommandBuffer handle)
{
    END_PASS(CmdEndRenderPass, handle);
}

void drt_vk_CmdEndRenderPass2(VkCommandBuffer handle, const VkSubpassEndInfo *info)
{
    END_PASS(CmdEndRenderPass2, handle, info);
}

void drt_vk_CmdEndRendering(VkCommandBuffer handle)
{
    END_PASS(CmdEndRendering, handle);
}

void drt_vk_CmdEndRendering2KHR(VkCommandBuffer handle, const void *info)
{
    END_PASS(CmdEndRendering2KHR, handle, info);
}
