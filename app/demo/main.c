/* drawtime-demo: a small renderer that gives the profiler something believable to show. */
#include "config.h"

#include "app/demo/options.h"
#include "app/demo/output.h"
#include "app/demo/plants.h"
#include "app/demo/renderer.h"
#include "app/demo/window.h"
#include "engine/record/paths.h"
#include "engine/session/language.h"

#include <glib/gi18n.h>
#include <signal.h>
#include <stdlib.h>

#define FRAMES_IN_FLIGHT 2
#define NOMINAL_FPS 60
#define EXIT_USAGE 2

typedef struct {
    VkCommandBuffer commands;
    VkSemaphore acquired;
    VkFence done;
} Slot;

typedef struct {
    DemoOptions options;
    Kit kit;
    DemoWindow window;
    Output output;
    Renderer renderer;
    Scene scene;
    Plants plants;
    VkCommandPool pool;
    Slot slots[FRAMES_IN_FLIGHT];
    uint64_t frames_drawn;
} Demo;

static volatile sig_atomic_t interrupted;

static void interrupt(int signal_number)
{
    interrupted = true;
}

/* Gives the window's surface, if there is to be one and there can be. */
static VkSurfaceKHR open_device(Demo *demo)
{
    static const char *const swapchain[] = {VK_KHR_SWAPCHAIN_EXTENSION_NAME, NULL};
    bool windowed = !demo->options.headless && window_connect(&demo->window);
    KitOptions options = {
        .name = "Drawtime demo",
        .instance_extensions = windowed ? window_extensions : NULL,
    };
    kit_open_instance(&demo->kit, &options);
    windowed = windowed && kit_has_device_extension(&demo->kit, swapchain[0]);
    options.device_extensions = windowed ? swapchain : NULL;
    kit_open_device(&demo->kit, &options);
    KIT_NAME(&demo->kit, QUEUE, demo->kit.queue, "Graphics");

    VkSurfaceKHR surface = VK_NULL_HANDLE;
    if (windowed)
        surface = window_show(&demo->window, &demo->kit, _("Drawtime Demo"), demo->options.size);
    if (!surface && !demo->options.headless)
        g_printerr(_("%s: There is no X11 display that %s can draw on, so the demo runs without a "
                     "window.\n"),
                   g_get_prgname(), demo->kit.properties.deviceName);
    return surface;
}

static void demo_init(Demo *demo)
{
    const Kit *kit = &demo->kit;
    output_init(&demo->output, kit, open_device(demo));
    const char *windowed = plants_find_windowed(demo->options.plants.chosen);
    if (windowed && !demo->output.surface)
        kit_unsupported(_("\"%s\" can be planted only in a window. Run the demo on an X11 "
                          "display, or leave that out."),
                        windowed);
    plants_init(&demo->plants, kit, &demo->options.plants);
    renderer_init(&demo->renderer, kit, demo->output.format, demo->output.layout);
    scene_init(&demo->scene, demo->options.draws - RENDERER_OWN_DRAWS);

    demo->pool = kit_create_command_pool(kit, kit->queues[0].family);
    for (Slot *slot = demo->slots; slot < demo->slots + FRAMES_IN_FLIGHT; slot++) {
        slot->commands = kit_allocate_commands(kit, demo->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        slot->acquired = kit_create_semaphore(kit);
        slot->done = kit_create_fence(kit, true);
        KIT_NAME(kit, COMMAND_BUFFER, slot->commands, "Scene");
    }
}

static void demo_finish(Demo *demo)
{
    VkDevice device = demo->kit.device;
    for (Slot *slot = demo->slots; slot < demo->slots + FRAMES_IN_FLIGHT; slot++) {
        vkDestroySemaphore(device, slot->acquired, NULL);
        vkDestroyFence(device, slot->done, NULL);
    }
    vkDestroyCommandPool(device, demo->pool, NULL);
    plants_finish(&demo->plants);
    scene_finish(&demo->scene);
    output_finish(&demo->output);
    renderer_finish(&demo->renderer);
    kit_close(&demo->kit);
    window_disconnect(&demo->window);
    g_free(demo->options.save_path);
}

static void draw_frame(Demo *demo, double time_s)
{
    Output *output = &demo->output;
    if (output->stale || demo->window.resized) {
        KIT_CHECK(vkDeviceWaitIdle(demo->kit.device));
        output_resize(output, demo->renderer.passes[PASS_OUTPUT],
                      output->surface ? demo->window.extent : demo->options.size);
        renderer_resize(&demo->renderer, output->extent);
        demo->window.resized = false;
    }

    plants_begin_frame(&demo->plants, demo->frames_drawn);
    const Slot *slot = &demo->slots[demo->frames_drawn % FRAMES_IN_FLIGHT];
    KIT_CHECK(vkWaitForFences(demo->kit.device, 1, &slot->done, VK_TRUE, UINT64_MAX));
    VkFramebuffer framebuffer = output_acquire(output, slot->acquired);
    if (!framebuffer)
        return;
    KIT_CHECK(vkResetFences(demo->kit.device, 1, &slot->done));

    scene_advance(&demo->scene, time_s, (float)output->extent.width / output->extent.height);
    scene_set_load(&demo->scene, (float)options_get_load(&demo->options, time_s),
                   (float)demo->options.occlusion_load);
    kit_begin(slot->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    renderer_record(&demo->renderer, slot->commands, &demo->scene, framebuffer);
    plants_record(&demo->plants, slot->commands);
    KIT_CHECK(vkEndCommandBuffer(slot->commands));
    output_submit(output, slot->commands, slot->acquired, slot->done);
    demo->frames_drawn++;
}

static void run(Demo *demo)
{
    uint64_t limit = demo->options.frames;
    int64_t start_us = g_get_monotonic_time();
    while (!interrupted && !demo->output.lost && (!limit || demo->frames_drawn < limit)) {
        int64_t now_us = g_get_monotonic_time();
        if (demo->output.surface) {
            window_poll(&demo->window);
            if (demo->window.closed)
                break;
            draw_frame(demo, (now_us - start_us) / 1e6);
            continue;
        }

        /* Time goes by the frame here, so that a frame looks the same in every run. */
        draw_frame(demo, (double)demo->frames_drawn / NOMINAL_FPS);
        /* With no end and no display to pace it, a fast GPU would flood a recording. */
        int64_t spare_us = now_us + G_USEC_PER_SEC / NOMINAL_FPS - g_get_monotonic_time();
        if (!limit && spare_us > 0)
            g_usleep(spare_us);
    }
    KIT_CHECK(vkDeviceWaitIdle(demo->kit.device));

    if (demo->frames_drawn)
        g_print(_("Frames: %llu of %d draws, %.2f ms each, on %s\n"),
                (unsigned long long)demo->frames_drawn, demo->options.draws,
                (g_get_monotonic_time() - start_us) / 1e3 / demo->frames_drawn,
                demo->kit.properties.deviceName);
}

int main(int argc, char **argv)
{
    g_autofree char *catalogues = drt_part_dup_path(DRT_PART_TRANSLATIONS, NULL);
    drt_language_init(catalogues);

    Demo demo = {0};
    g_autofree char *problem = options_parse(&demo.options, argc, argv);
    if (problem) {
        g_printerr(_("%s: %s. See --help.\n"), g_get_prgname(), problem);
        g_free(demo.options.save_path);
        return EXIT_USAGE;
    }

    /* The first signal ends the demo after its frame; a second ends it at once. */
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    demo_init(&demo);
    run(&demo);

    g_autoptr(GError) error = NULL;
    if (demo.options.save_path && demo.frames_drawn &&
        !output_save(&demo.output, demo.options.save_path, &error))
        g_printerr(_("%s: Cannot save the picture: %s. Choose another place with --save.\n"),
                   g_get_prgname(), error->message);
    demo_finish(&demo);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
