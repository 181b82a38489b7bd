#include "backends/vulkan/display-watch.h"

#include "backends/vulkan/device.h"
#include "backends/vulkan/swapchain.h"
#include "engine/agent/thread.h"

/* Not 0: Mesa then never reads the Wayland socket. */
#define SLICE_NS (DRT_MS / 2)
/* If the thread was kept from looking for longer, the time is not known. */
#define MAX_DOUBT_NS (2 * DRT_MS)
/* An image of a hidden window may never be shown. */
#define PATIENCE_NS (1000 * DRT_MS)

static VkResult wait_a_slice(const DrtVkSwapchain *swapchain, const DrtVkWatched *present)
{
    const DrtVkDevice *device = swapchain->device;
    VkPresentWait2InfoKHR info = {VK_STRUCTURE_TYPE_PRESENT_WAIT_2_INFO_KHR, NULL, present->id,
                                  SLICE_NS};
    return present->is_version2
               ? device->vk.WaitForPresent2KHR(device->handle, swapchain->handle, &info)
               : device->vk.WaitForPresentKHR(device->handle, swapchain->handle, present->id,
                                              SLICE_NS);
}

static void follow(DrtVkSwapchain *swapchain, const DrtVkWatched *present)
{
    DrtVkDevice *device = swapchain->device;
    int64_t unseen_ns = present->present_ns;
    while (!swapchain->watch.is_stopped && device->stream.has_recorder &&
           unseen_ns - present->present_ns < PATIENCE_NS) {
        const int64_t start_ns = drt_now_ns();
        VkResult result = wait_a_slice(swapchain, present);
        const int64_t now_ns = drt_now_ns();
        if (result == VK_TIMEOUT) {
            /* A driver that counts in milliseconds may not have waited at all. */
            if (now_ns - start_ns < SLICE_NS / 2)
                drt_sleep_ns(SLICE_NS);
            unseen_ns = DRT_MIN(now_ns, start_ns + SLICE_NS);
            continue;
        }
        if (result >= VK_SUCCESS && now_ns - unseen_ns <= MAX_DOUBT_NS) {
            DrtRow row = {DRT_TABLE_DISPLAYS, ++device->presenting.display_count};
            drt_row_set(&row, DRT_DISPLAY_SUBMIT, present->submit_ns);
            drt_row_set(&row, DRT_DISPLAY_PRESENT, present->present_ns);
            drt_row_set(&row, DRT_DISPLAY_SHOWN, now_ns);
            drt_stream_send_row(&device->stream, &row);
        }
        return;
    }
}

static void *watch(void *data)
{
    DrtVkSwapchain *swapchain = data;
    DrtVkDisplayWatch *self = &swapchain->watch;
    pthread_mutex_lock(&self->lock);
    while (!self->is_stopped) {
        if (self->taken == self->added) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        const DrtVkWatched present = self->pending[self->taken++ % DRT_VK_MAX_WATCHED];
        pthread_mutex_unlock(&self->lock);
        follow(swapchain, &present);
        pthread_mutex_lock(&self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

void drt_vk_display_watch_add(DrtVkSwapchain *swapchain, const DrtVkWatched *present)
{
    DrtVkDisplayWatch *self = &swapchain->watch;
    pthread_mutex_lock(&self->lock);
    if (!self->is_running && !self->is_stopped)
        self->is_running = drt_thread_start(&self->thread, "drawtime-watch", watch, swapchain);
    if (self->added - self->taken < DRT_VK_MAX_WATCHED)
        self->pending[self->added++ % DRT_VK_MAX_WATCHED] = *present;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->changed);
}

void drt_vk_display_watch_stop(DrtVkDisplayWatch *self)
{
    pthread_mutex_lock(&self->lock);
    const bool was_running = self->is_running;
    self->is_running = false;
    self->is_stopped = true;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->changed);
    if (was_running)
        pthread_join(self->thread, NULL);
}
