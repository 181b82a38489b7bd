/* Programs that say where their frames end. Each first does three submits of start-up work (the
 * stage's own is one), then FRAMES frames of two submits and six draws, then its read-back. */
#include "tests/workloads/extensions.h"
#include "tests/workloads/sanitizers.h"
#include "tests/workloads/scenes.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <xcb/xcb.h>

#include <vulkan/vulkan_xcb.h>

#define FRAMES 6
#define MAX_IMAGES 16

static bool offers_frame_boundary(void)
{
    Kit probe;
    kit_open_instance(&probe, &(KitOptions){.api_version = VK_API_VERSION_1_1});
    sanitizers_keep_foreign_libraries();
    Features offered = {FRAME_BOUNDARY_FEATURES};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &offered};
    if (kit_has_device_extension(&probe, FRAME_BOUNDARY_EXTENSION))
        vkGetPhysicalDeviceFeatures2(probe.physical_device, &features);
    kit_close(&probe);
    return offered.enabled[0];
}

/* Marks its frames if it can, as such programs do: usually only a tool offers the extension. */
SCENE(marked_frames)
{
    bool marks = offers_frame_boundary();
    print_value("marks", marks);
    Features features = {FRAME_BOUNDARY_FEATURES, NULL, {VK_TRUE}};
    Stage *stage = STAGE_OPEN({.device_extensions = marks ? NAMES(FRAME_BOUNDARY_EXTENSION) : NULL,
                               .device_next = marks ? &features : NULL},
                              .modern = true);
    VkSemaphore semaphore = stage_semaphore(stage, VK_SEMAPHORE_TYPE_TIMELINE);
    Commands *first = record_frame(new_primary(stage, 0), 0, 1);
    Commands *second = record_frame(new_primary(stage, 0), 0, 2);
    run_frames(stage, 2);

    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        FrameBoundary middle = {FRAME_BOUNDARY, .frame = frame};
        FrameBoundary ending = {FRAME_BOUNDARY, NULL, FRAME_BOUNDARY_ENDS_FRAME, frame};
        SUBMIT(stage, {{{first}, .next = marks ? &middle : NULL}}, .submit2 = frame % 2);
        /* The mark is alone in its chain, behind another structure, or on a batch of its own. */
        Submission last = {{{{second}}}, 1, .fence = stage->fence, .submit2 = frame % 2};
        if (frame % 3 == 1) {
            last.batches[0].signal = semaphore;
            last.batches[0].signal_value = frame;
        }
        last.batch_count += frame % 3 == 2;
        last.batches[last.batch_count - 1].next = marks ? &ending : NULL;
        submit(stage, &last);
        kit_wait_and_reset(&stage->kit, stage->fence);
    }
    stage_finish(stage);
}

/* Loaded on demand, so that the other scenes run where X is not installed. */
static void *find_xcb(const char *name)
{
    void *library = dlopen("libxcb.so.1", RTLD_NOW);
    if (!library)
        kit_unsupported("there is no libxcb");
    return dlsym(library, name);
}

#define XCB(name) ((__typeof__(name) *)find_xcb(#name))

static VkSurfaceKHR create_window(const Kit *kit, xcb_connection_t *display)
{
    const xcb_screen_t *screen = XCB(xcb_setup_roots_iterator)(XCB(xcb_get_setup)(display)).data;
    VkXcbSurfaceCreateInfoKHR info = {VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
                                      .connection = display,
                                      .window = XCB(xcb_generate_id)(display)};
    XCB(xcb_create_window)
    (display, XCB_COPY_FROM_PARENT, info.window, screen->root, 0, 0, STAGE_SIZE, STAGE_SIZE, 0,
     XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, 0, NULL);
    XCB(xcb_map_window)(display, info.window);

    VkSurfaceKHR surface;
    KIT_CHECK(vkCreateXcbSurfaceKHR(kit->instance, &info, NULL, &surface));
    VkBool32 supported = VK_FALSE;
    vkGetPhysicalDeviceSurfaceSupportKHR(kit->physical_device, kit->queues[0].family, surface,
                                         &supported);
    if (!supported)
        kit_unsupported("%s cannot present to this display", kit->properties.deviceName);
    return surface;
}

static VkSwapchainKHR create_swapchain(const Kit *kit, VkSurfaceKHR surface, VkSwapchainKHR old)
{
    VkSurfaceCapabilitiesKHR limits;
    KIT_CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(kit->physical_device, surface, &limits));
    VkSwapchainCreateInfoKHR info = {VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                     .surface = surface,
                                     .minImageCount = limits.minImageCount,
                                     .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                     .imageExtent = limits.currentExtent,
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                     .preTransform = limits.currentTransform,
                                     .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                     .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                     .oldSwapchain = old};
    VkSwapchainKHR swapchain;
    KIT_CHECK(vkCreateSwapchainKHR(kit->device, &info, NULL, &swapchain));
    vkDestroySwapchainKHR(kit->device, old, NULL);
    return swapchain;
}

static void present_frame(Stage *stage, VkSwapchainKHR swapchain, uint32_t frame)
{
    VkDevice device = stage->kit.device;
    VkSemaphore acquired = stage_semaphore(stage, VK_SEMAPHORE_TYPE_BINARY);
    VkSemaphore drawn = stage_semaphore(stage, VK_SEMAPHORE_TYPE_BINARY);
    VkImage images[MAX_IMAGES];
    uint32_t count = 0;
    uint32_t index;
    KIT_CHECK(vkGetSwapchainImagesKHR(device, swapchain, &count, NULL));
    KIT_CHECK(vkGetSwapchainImagesKHR(device, swapchain, &count, images));
    KIT_CHECK(vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, acquired, NULL, &index));
    KitImage image = {images[index], .aspect = VK_IMAGE_ASPECT_COLOR_BIT, .layers = 1};

    SUBMIT(stage, {{{record_frame(new_primary(stage, 0), ONCE, frame)}}});
    Commands *commands = stage->commands;
    begin(commands, ONCE);
    paint(commands, frame, 3);
    transition(commands, &image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    clear(commands, &image, 0.1f * frame);
    transition(commands, &image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    end(commands);
    SUBMIT(stage, {{{commands}, acquired, drawn}}, .fence = stage->fence);

    VkPresentInfoKHR info = {
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, NULL, 1, &drawn, 1, &swapchain, &index};
    KIT_CHECK(vkQueuePresentKHR(stage->kit.queue, &info));
    print_value("done", vkGetFenceStatus(device, stage->fence) == VK_SUCCESS);
    KIT_CHECK(vkQueueWaitIdle(stage->kit.queue));
    KIT_CHECK(vkResetFences(device, 1, &stage->fence));
}

typedef struct {
    pthread_t thread;
    Commands *commands;
    uint32_t queue;
    atomic_bool must_stop;
} Uploader;

static void *upload(void *data)
{
    Uploader *uploader = data;
    Stage *stage = uploader->commands->stage;
    do {
        SUBMIT(stage, {{{uploader->commands}}}, .queue = uploader->queue);
        KIT_CHECK(vkQueueWaitIdle(stage->kit.queues[uploader->queue].handle));
    } while (!uploader->must_stop);
    return NULL;
}

static void start_uploader(Stage *stage, Uploader *uploader)
{
    uploader->queue = stage_find_queue(stage, VK_QUEUE_COMPUTE_BIT, VK_QUEUE_GRAPHICS_BIT);
    uploader->commands = record_transfer(stage, uploader->queue, 0);
    if (pthread_create(&uploader->thread, NULL, upload, uploader) != 0)
        kit_fail("cannot start a thread");
}

static void play_presents(Uploader *uploader)
{
    xcb_connection_t *display = XCB(xcb_connect)(NULL, NULL);
    if (XCB(xcb_connection_has_error)(display))
        kit_unsupported("there is no X display");
    Stage *stage = STAGE_OPEN({.instance_extensions = NAMES(VK_KHR_SURFACE_EXTENSION_NAME,
                                                            VK_KHR_XCB_SURFACE_EXTENSION_NAME),
                               .device_extensions = NAMES(VK_KHR_SWAPCHAIN_EXTENSION_NAME),
                               .every_queue_family = uploader != NULL});
    const Kit *kit = &stage->kit;
    run_frames(stage, 2);

    VkSurfaceKHR surface = create_window(kit, display);
    VkSwapchainKHR swapchain = VK_NULL_HANDLE;
    if (uploader)
        start_uploader(stage, uploader);
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        if (frame % (FRAMES / 2) == 0)
            swapchain = create_swapchain(kit, surface, swapchain);
        present_frame(stage, swapchain, frame);
    }
    if (uploader) {
        uploader->must_stop = true;
        pthread_join(uploader->thread, NULL);
    }
    vkDestroySwapchainKHR(kit->device, swapchain, NULL);
    vkDestroySurfaceKHR(kit->instance, surface, NULL);
    stage_finish(stage);
    XCB(xcb_disconnect)(display);
}

/* Presents to a window, and makes its swapchain anew half-way. */
SCENE(presenting)
{
    play_presents(NULL);
}

/* Meanwhile a thread keeps another queue busy, so nobody else may wait for the whole device. */
SCENE(presenting_beside)
{
    play_presents(&(Uploader){0});
}
