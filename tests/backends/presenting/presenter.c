/* A program that presents white windows, in each of the ways that the overlay must live with. It
 * ends cleanly on SIGTERM, and prints the id of its first window. */
#include "app/demo/window.h"
#include "tests/workloads/sanitizers.h"

#include <glib.h>
#include <signal.h>
#include <stdio.h>

#define MAX_WINDOWS 3
#define MAX_IMAGES 8
#define FRAME_US 25000

static struct {
    int format;
    int space;
    int family; /* that presents */
    int windows;
    int mode;
    int pause_ms;
    gboolean has_ids;
    gboolean has_regions;
    gboolean exits;
} options = {VK_FORMAT_B8G8R8A8_UNORM, .windows = 1, .mode = VK_PRESENT_MODE_FIFO_KHR};

static const GOptionEntry entries[] = {
    {"format", 0, 0, G_OPTION_ARG_INT, &options.format, "The VkFormat"},
    {"space", 0, 0, G_OPTION_ARG_INT, &options.space, "The VkColorSpaceKHR"},
    {"family", 0, 0, G_OPTION_ARG_INT, &options.family, "Present from this queue family"},
    {"windows", 0, 0, G_OPTION_ARG_INT, &options.windows, "Side by side; the third is smaller"},
    {"mode", 0, 0, G_OPTION_ARG_INT, &options.mode, "The VkPresentModeKHR"},
    {"pause", 0, 0, G_OPTION_ARG_INT, &options.pause_ms, "Between a submit and its present"},
    {"ids", 0, 0, G_OPTION_ARG_NONE, &options.has_ids, "Give every second present an id"},
    {"regions", 0, 0, G_OPTION_ARG_NONE, &options.has_regions, "Say that one pixel has changed"},
    {"exit", 0, 0, G_OPTION_ARG_NONE, &options.exits, "Destroy nothing at the end"},
    {0},
};

typedef struct {
    VkImageView view;
    VkFramebuffer framebuffer;
    VkSemaphore rendered;
} Image;

typedef struct {
    DemoWindow window;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkExtent2D extent;
    Image images[MAX_IMAGES];
    uint32_t image_count;
    VkSemaphore acquired;
    VkCommandBuffer commands;
    VkFence done;
} Screen;

static volatile sig_atomic_t is_ending;
static Kit kit;
static VkRenderPass pass;

static void end(int signal_number)
{
    is_ending = true;
}

static void free_images(Screen *screen)
{
    KIT_CHECK(vkDeviceWaitIdle(kit.device));
    while (screen->image_count) {
        const Image *image = &screen->images[--screen->image_count];
        vkDestroyFramebuffer(kit.device, image->framebuffer, NULL);
        vkDestroyImageView(kit.device, image->view, NULL);
        vkDestroySemaphore(kit.device, image->rendered, NULL);
    }
}

static void make_swapchain(Screen *screen)
{
    free_images(screen);
    VkSurfaceCapabilitiesKHR limits;
    KIT_CHECK(
        vkGetPhysicalDeviceSurfaceCapabilitiesKHR(kit.physical_device, screen->surface, &limits));
    screen->extent = limits.currentExtent;
    VkSwapchainCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = screen->surface,
        .minImageCount = limits.minImageCount,
        .imageFormat = options.format,
        .imageColorSpace = options.space,
        .imageExtent = screen->extent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .imageSharingMode = options.family ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = 2,
        .pQueueFamilyIndices = (uint32_t[]){0, options.family},
        .preTransform = limits.currentTransform,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = options.mode,
        .oldSwapchain = screen->swapchain,
    };
    KIT_CHECK(vkCreateSwapchainKHR(kit.device, &info, NULL, &screen->swapchain));
    vkDestroySwapchainKHR(kit.device, info.oldSwapchain, NULL);

    VkImage handles[MAX_IMAGES];
    KIT_CHECK(vkGetSwapchainImagesKHR(kit.device, screen->swapchain, &screen->image_count, NULL));
    g_assert(screen->image_count <= MAX_IMAGES);
    KIT_CHECK(
        vkGetSwapchainImagesKHR(kit.device, screen->swapchain, &screen->image_count, handles));
    for (uint32_t i = 0; i < screen->image_count; i++) {
        KitImage image = {handles[i], .format = options.format, VK_IMAGE_ASPECT_COLOR_BIT};
        VkImageView view = kit_create_view(&kit, &image, 0, 1);
        screen->images[i] =
            (Image){view, kit_create_framebuffer(&kit, pass, screen->extent, 1, &view),
                    kit_create_semaphore(&kit)};
    }
}

static void open_screen(Screen *screen, uint32_t number, VkCommandPool pool)
{
    if (!window_connect(&screen->window))
        kit_fail("there is no display");
    const VkExtent2D extent = {number == 2 ? 380 : 400, 300};
    screen->surface = window_show(&screen->window, &kit, "Presenter", extent);
    xcb_configure_window(screen->window.connection, screen->window.id, XCB_CONFIG_WINDOW_X,
                         (uint32_t[]){number * 400});
    screen->acquired = kit_create_semaphore(&kit);
    screen->commands = kit_allocate_commands(&kit, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    screen->done = kit_create_fence(&kit, true);
    make_swapchain(screen);
}

static void close_screen(Screen *screen)
{
    free_images(screen);
    vkDestroySwapchainKHR(kit.device, screen->swapchain, NULL);
    vkDestroySurfaceKHR(kit.instance, screen->surface, NULL);
    vkDestroySemaphore(kit.device, screen->acquired, NULL);
    vkDestroyFence(kit.device, screen->done, NULL);
    window_disconnect(&screen->window);
}

/* Returns the image. */
static uint32_t render(Screen *screen)
{
    window_poll(&screen->window);
    if (screen->window.resized)
        make_swapchain(screen);
    screen->window.resized = false;
    kit_wait_and_reset(&kit, screen->done);
    uint32_t index;
    while (vkAcquireNextImageKHR(kit.device, screen->swapchain, UINT64_MAX, screen->acquired,
                                 VK_NULL_HANDLE, &index) == VK_ERROR_OUT_OF_DATE_KHR)
        make_swapchain(screen);

    const Image *image = &screen->images[index];
    kit_begin(screen->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = pass,
                                   image->framebuffer,
                                   {.extent = screen->extent},
                                   1,
                                   &(VkClearValue){{{1, 1, 1, 1}}}};
    vkCmdBeginRenderPass(screen->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdEndRenderPass(screen->commands);
    KIT_CHECK(vkEndCommandBuffer(screen->commands));
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .waitSemaphoreCount = 1,
                           &screen->acquired,
                           &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                           1,
                           &screen->commands,
                           1,
                           &image->rendered};
    KIT_CHECK(vkQueueSubmit(kit.queue, 1, &submit, screen->done));
    return index;
}

static void present_frame(Screen *screens, uint64_t number)
{
    const uint32_t count = options.windows;
    const VkRectLayerKHR pixel = {{399, 299}, {1, 1}};
    VkSemaphore rendered[MAX_WINDOWS];
    VkSwapchainKHR swapchains[MAX_WINDOWS];
    uint32_t images[MAX_WINDOWS];
    uint64_t ids[MAX_WINDOWS];
    VkPresentRegionKHR regions[MAX_WINDOWS];
    for (uint32_t i = 0; i < count; i++) {
        images[i] = render(&screens[i]);
        rendered[i] = screens[i].images[images[i]].rendered;
        swapchains[i] = screens[i].swapchain;
        ids[i] = number / 2;
        regions[i] = (VkPresentRegionKHR){1, &pixel};
    }
    g_usleep(options.pause_ms * G_TIME_SPAN_MILLISECOND);

    VkPresentRegionsKHR changes = {VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR, NULL, count, regions};
    VkPresentIdKHR own_ids = {VK_STRUCTURE_TYPE_PRESENT_ID_KHR, NULL, count, ids};
    VkPresentInfoKHR info = {
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, NULL, count, rendered, count, swapchains, images};
    if (options.has_regions)
        info.pNext = &changes;
    else if (options.has_ids && number % 2)
        info.pNext = &own_ids;
    VkResult result = vkQueuePresentKHR(kit.queues[options.family].handle, &info);
    if (result != VK_ERROR_OUT_OF_DATE_KHR)
        KIT_CHECK(result);
}

int main(int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || options.windows > MAX_WINDOWS)
        kit_fail("bad options");
    signal(SIGTERM, end);

    VkPhysicalDevicePresentIdFeaturesKHR ids = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR, .presentId = VK_TRUE};
    const char *extensions[] = {VK_KHR_SWAPCHAIN_EXTENSION_NAME,
                                VK_KHR_INCREMENTAL_PRESENT_EXTENSION_NAME,
                                options.has_ids ? VK_KHR_PRESENT_ID_EXTENSION_NAME : NULL, NULL};
    kit_open(&kit, &(KitOptions){.name = "Presenter",
                                 .api_version = VK_API_VERSION_1_1,
                                 .instance_extensions = window_extensions,
                                 .device_extensions = extensions,
                                 .device_next = options.has_ids ? &ids : NULL,
                                 .every_queue_family = true});
    sanitizers_keep_foreign_libraries();
    pass = kit_create_render_pass(&kit,
                                  &(KitPassInfo){.name = "White",
                                                 .colors = {options.format},
                                                 .load = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                 .final_layout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR});
    VkCommandPool pool = kit_create_command_pool(&kit, 0);
    Screen screens[MAX_WINDOWS] = {0};
    for (int i = 0; i < options.windows; i++)
        open_screen(&screens[i], i, pool);
    printf("window %u\n", screens[0].window.id);
    fflush(stdout);

    for (uint64_t number = 0; !is_ending; number++) {
        g_usleep(FRAME_US);
        present_frame(screens, number);
    }
    if (options.exits)
        return 0;
    for (int i = 0; i < options.windows; i++)
        close_screen(&screens[i]);
    vkDestroyCommandPool(kit.device, pool, NULL);
    vkDestroyRenderPass(kit.device, pass, NULL);
    kit_close(&kit);
    return 0;
}
