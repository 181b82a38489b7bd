/* Presenting, and the other queue operation that runs no command buffers but may end a frame. */
#include "backends/vulkan/boundaries.h"
#include "backends/vulkan/queue.h"
#include "backends/vulkan/semaphores.h"

/* Of one present, that get the overlay and are watched. */
#define MAX_SWAPCHAINS 16
#define MAX_SUBMIT_AGE_NS (1000 * DRT_MS)

/* The call that the driver gets. */
typedef struct {
    VkPresentInfoKHR info;
    DrtVkSwapchain *swapchains[MAX_SWAPCHAINS]; /* any may be NULL */
    DrtVkScratch scratch;
    VkPresentIdKHR own_ids;
    uint64_t ids[MAX_SWAPCHAINS];
} Present;

/* These waits use signals up, which a later wait must not be linked to. */
static void claim_signals(DrtVkDevice *device, const VkSemaphore *handles, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        DrtSemaphore *semaphore = drt_vk_find_semaphore(device, handles[i]);
        if (semaphore)
            drt_semaphore_wait(semaphore, 0);
    }
}

static void draw_overlay(DrtVkDevice *device, VkQueue queue, Present *present)
{
    VkPresentInfoKHR *info = &present->info;
    bool has_drawn = false;
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        if (present->swapchains[i])
            has_drawn |=
                drt_vk_compositor_draw(present->swapchains[i], info->pImageIndices[i], queue, info);
    }
    /* More has changed than the program knows. */
    if (has_drawn)
        drt_vk_chain_remove(&present->scratch, &info->pNext, VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR);
}

/* In other modes an image may be replaced unseen, which ends a wait just the same. */
static bool shows_every_image(const DrtVkSwapchain *swapchain)
{
    return swapchain && (swapchain->mode == VK_PRESENT_MODE_FIFO_KHR ||
                         swapchain->mode == VK_PRESENT_MODE_FIFO_RELAXED_KHR);
}

/* Ids must rise, so the agent gives none where the program could give its own. */
static void give_ids(DrtVkDevice *device, Present *present)
{
    VkPresentInfoKHR *info = &present->info;
    if (!device->presenting.has_own_ids)
        return;
    for (uint32_t i = 0; i < info->swapchainCount; i++)
        present->ids[i] =
            shows_every_image(present->swapchains[i]) ? ++device->presenting.last_id : 0;
    present->own_ids = (VkPresentIdKHR){VK_STRUCTURE_TYPE_PRESENT_ID_KHR, info->pNext,
                                        info->swapchainCount, present->ids};
    info->pNext = &present->own_ids;
}

static void watch_displays(DrtVkDevice *device, const Present *present, DrtVkWatched watched)
{
    /* The two versions of the structure differ only in their type. */
    const VkPresentIdKHR *second =
        drt_vk_chain_find(present->info.pNext, VK_STRUCTURE_TYPE_PRESENT_ID_2_KHR);
    const VkPresentIdKHR *ids =
        second ? second : drt_vk_chain_find(present->info.pNext, VK_STRUCTURE_TYPE_PRESENT_ID_KHR);
    watched.is_version2 = second;
    for (uint32_t i = 0; ids && ids->pPresentIds && i < present->info.swapchainCount; i++) {
        DrtVkSwapchain *swapchain = present->swapchains[i];
        watched.id = ids->pPresentIds[i];
        if (watched.id && shows_every_image(swapchain) &&
            (second ? swapchain->info.flags & VK_SWAPCHAIN_CREATE_PRESENT_WAIT_2_BIT_KHR
                    : device->features.has_present_wait))
            drt_vk_display_watch_add(swapchain, &watched);
    }
}

/* A mode lasts until the next is given, so a dormant agent follows them too. */
static void follow_modes(DrtVkDevice *device, const VkPresentInfoKHR *info)
{
    const VkSwapchainPresentModeInfoEXT *modes =
        drt_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT);
    for (uint32_t i = 0; modes && i < info->swapchainCount; i++) {
        DrtVkSwapchain *swapchain = drt_vk_find_swapchain(device, info->pSwapchains[i]);
        if (swapchain)
            drt_vk_swapchain_set_mode(swapchain, modes->pPresentModes[i]);
    }
}

/* start_ns is 0 unless a profiler is recording. */
static VkResult issue(DrtVkDevice *device, VkQueue queue, const VkPresentInfoKHR *info,
                      int64_t start_ns)
{
    DrtVkPresenting *presenting = &device->presenting;
    const bool has_overlay = start_ns && device->stream.settings[DRT_SETTING_OVERLAY];
    if (!has_overlay && presenting->overlay.picture_ns)
        presenting->overlay.picture_ns = 0;
    follow_modes(device, info);
    if (!start_ns || info->swapchainCount > MAX_SWAPCHAINS)
        return device->vk.QueuePresentKHR(queue, info);

    Present present = {*info};
    for (uint32_t i = 0; i < info->swapchainCount; i++)
        present.swapchains[i] = drt_vk_find_swapchain(device, info->pSwapchains[i]);
    if (has_overlay)
        draw_overlay(device, queue, &present);
    give_ids(device, &present);

    /* One from an earlier recording is nothing to measure from. */
    const int64_t submit_ns = presenting->last_submit_ns;
    VkResult result = device->vk.QueuePresentKHR(queue, &present.info);
    if (result >= VK_SUCCESS && submit_ns && start_ns - submit_ns < MAX_SUBMIT_AGE_NS)
        watch_displays(device, &present,
                       (DrtVkWatched){.submit_ns = submit_ns, .present_ns = start_ns});
    drt_vk_scratch_finish(&present.scratch);
    return result;
}

VkResult drt_vk_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    DrtStream *stream = &device->stream;
    int64_t start_ns = drt_stream_begin_span(stream);
    claim_signals(device, info->pWaitSemaphores, info->waitSemaphoreCount);
    DrtVkScratch scratch = {0};
    VkResult result =
        issue(device, handle, drt_vk_remove_boundaries(&scratch, info, 1, sizeof *info), start_ns);
    drt_vk_scratch_finish(&scratch);
    if (stream->settings[DRT_SETTING_SYNC_MODE] == DRT_SYNC_PRESENT)
        drt_vk_wait_idle(device, NULL);
    drt_stream_end_span(stream, start_ns, DRT_KIND_CPU_PRESENT, DRT_VK_QueuePresentKHR,
                        info->swapchainCount);

    if (drt_vk_offer_boundary(device, info->pNext))
        drt_stream_add_boundary(stream, DRT_DELIMITER_BOUNDARY);
    /* In case the swapchain was made in another way. */
    drt_stream_offer_delimiter(stream, DRT_DELIMITER_PRESENT);
    drt_stream_add_boundary(stream, DRT_DELIMITER_PRESENT);
    return result;
}

VkResult drt_vk_QueueBindSparse(VkQueue handle, uint32_t count, const VkBindSparseInfo *infos,
                                VkFence fence)
{
    DrtVkDevice *device = drt_vk_get_device(handle);
    int64_t start_ns = drt_stream_begin_span(&device->stream);
    for (uint32_t i = 0; i < count; i++)
        claim_signals(device, infos[i].pWaitSemaphores, infos[i].waitSemaphoreCount);
    DrtVkScratch scratch = {0};
    VkResult result = device->vk.QueueBindSparse(
        handle, count, drt_vk_remove_boundaries(&scratch, infos, count, sizeof *infos), fence);
    drt_vk_scratch_finish(&scratch);
    drt_stream_end_span(&device->stream, start_ns, DRT_KIND_CPU_SUBMIT, DRT_VK_QueueBindSparse,
                        count);
    for (uint32_t i = 0; i < count; i++) {
        if (drt_vk_offer_boundary(device, infos[i].pNext))
            drt_stream_add_boundary(&device->stream, DRT_DELIMITER_BOUNDARY);
    }
    return result;
}
