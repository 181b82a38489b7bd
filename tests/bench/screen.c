#include "tests/bench/screen.h"

#include <glib.h>

#define MAX_IMAGES 8
#define EXTENT ((VkExtent2D){320, 240})

struct Screen {
    const Kit *kit;
    DemoWindow window;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkFence acquired;
    VkImage images[MAX_IMAGES];
    bool is_ready[MAX_IMAGES];
};

static VkSurfaceKHR create_headless_surface(const Kit *kit)
{
    VkHeadlessSurfaceCreateInfoEXT info = {VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    VkSurfaceKHR surface;
    KIT_CHECK(vkCreateHeadlessSurfaceEXT(kit->instance, &info, NULL, &surface));
    return surface;
}

Screen *screen_open(Kit *kit, KitOptions options)
{
    static const char *const headless_extensions[] = {VK_KHR_SURFACE_EXTENSION_NAME,
                                                      VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME, NULL};
    Screen *screen = g_new0(Screen, 1);
    const bool has_display = window_connect(&screen->window);
    options.instance_extensions = has_display ? window_extensions : headless_extensions;
    options.device_extensions = (const char *const[]){VK_KHR_SWAPCHAIN_EXTENSION_NAME, NULL};
    kit_open(kit, &options);
    screen->kit = kit;
    screen->surface = has_display ? window_show(&screen->window, kit, options.name, EXTENT)
                                  : create_headless_surface(kit);
    if (!screen->surface)
        kit_unsupported("%s cannot present to this display", kit->properties.deviceName);

    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = screen->surface,
        .minImageCount = 3,
        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
        .imageExtent = EXTENT,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_IMMEDIATE_KHR,
    };
    uint32_t count = MAX_IMAGES;
    KIT_CHECK(vkCreateSwapchainKHR(kit->device, &info, NULL, &screen->swapchain));
    KIT_CHECK(vkGetSwapchainImagesKHR(kit->device, screen->swapchain, &count, NULL));
    if (count > MAX_IMAGES)
        kit_unsupported("the swapchain has %u images", count);
    KIT_CHECK(vkGetSwapchainImagesKHR(kit->device, screen->swapchain, &count, screen->images));
    screen->acquired = kit_create_fence(kit, false);
    return screen;
}

void screen_present(Screen *screen)
{
    const Kit *kit = screen->kit;
    uint32_t index;
    KIT_CHECK(vkAcquireNextImageKHR(kit->device, screen->swapchain, UINT64_MAX, VK_NULL_HANDLE,
                                    screen->acquired, &index));
    kit_wait_and_reset(kit, screen->acquired);
    if (!screen->is_ready[index]) {
        KitOnce once = kit_once_begin(kit);
        kit_transition(once.commands, screen->images[index], VK_IMAGE_ASPECT_COLOR_BIT,
                       VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
        kit_once_finish(kit, &once);
        screen->is_ready[index] = true;
    }
    VkPresentInfoKHR info = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                             .pSwapchains = &screen->swapchain, .pImageIndices = &index};
    KIT_CHECK(vkQueuePresentKHR(kit->queue, &info));
}

void screen_close(Screen *screen)
{
    const Kit *kit = screen->kit;
    KIT_CHECK(vkDeviceWaitIdle(kit->device));
    vkDestroyFence(kit->device, screen->acquired, NULL);
    vkDestroySwapchainKHR(kit->device, screen->swapchain, NULL);
    vkDestroySurfaceKHR(kit->instance, screen->surface, NULL);
    window_disconnect(&screen->window);
    g_free(screen);
}
