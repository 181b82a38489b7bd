/* drawtime-bench-workload: draws one shape without a window and prints, as one line of JSON, how
 * long it took. */
#include "tests/bench/load.h"

#include <json-glib/json-glib.h>
#include <math.h>
#include <stdlib.h>

#define MAX_LAYERS 32
#define MAX_COST (1 << 20)
#define MIN_WARM_UP 2 /* fills the frames in flight */

static bool is_software(const Kit *kit)
{
    return kit->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static bool is_too_slow(Load *load, uint32_t cost, double target_ms)
{
    /* The best of a few, since a disturbance only ever slows a run. */
    for (int i = 0; i < 3; i++)
        if (load_run(load, cost, MIN_WARM_UP + 1, 10).frame_ms < target_ms)
            return false;
    return true;
}

/* The highest cost at which the shape's commands keep within their target, and at least 1. */
static uint32_t calibrate(const Kit *kit, Load *load, const Shape *shape)
{
    if (is_software(kit))
        return 1;
    /* An idle GPU runs at a low clock. */
    for (gint64 start_us = g_get_monotonic_time(); g_get_monotonic_time() - start_us < 300000;)
        load_run(load, 64, MIN_WARM_UP, 10);

    double target_ms = shape->target_ns / 1e6 * shape->commands;
    uint32_t fast = 1, slow = 32;
    for (; slow < MAX_COST && !is_too_slow(load, slow, target_ms); slow *= 2)
        fast = slow;
    while (slow - fast > 1 + fast / 100) {
        uint32_t middle = (fast + slow) / 2;
        if (is_too_slow(load, middle, target_ms))
            slow = middle;
        else
            fast = middle;
    }
    return fast;
}

static char *dup_active_layers(const Kit *kit)
{
    VkLayerProperties layers[MAX_LAYERS];
    uint32_t count = MAX_LAYERS;
    KIT_CHECK(vkEnumerateDeviceLayerProperties(kit->physical_device, &count, layers));
    GString *names = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(names, "%s%s", i ? " " : "", layers[i].layerName);
    return g_string_free(names, FALSE);
}

static void print_result(const Kit *kit, uint32_t cost, LoadTimes times)
{
    g_autoptr(JsonObject) result = json_object_new();
    g_autofree char *layers = dup_active_layers(kit);
    json_object_set_string_member(result, "device", kit->properties.deviceName);
    json_object_set_boolean_member(result, "software", is_software(kit));
    json_object_set_string_member(result, "layers", layers);
    json_object_set_int_member(result, "cost", cost);
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"frame_ms", times.frame_ms},
        {"cpu_ms", times.cpu_ms},
        {"heavy_ns", times.heavy_ns},
        {"peak_rss_bytes", load_get_peak_rss_bytes()},
        {"rss_growth_bytes", times.rss_growth_bytes},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (!isnan(figures[i].value))
            json_object_set_double_member(result, figures[i].name, figures[i].value);

    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), result);
    g_autofree char *text = json_to_string(root, FALSE);
    g_print("%s\n", text);
}

int main(int argc, char **argv)
{
    int frames = 200, warm_up = 20, cost = 1;
    gboolean timestamps = FALSE, calibrating = FALSE;
    const GOptionEntry entries[] = {
        {"frames", 0, 0, G_OPTION_ARG_INT, &frames, "Frames to measure (200)", "N"},
        {"warm-up", 0, 0, G_OPTION_ARG_INT, &warm_up, "Frames before those (20)", "N"},
        {"cost", 0, 0, G_OPTION_ARG_INT, &cost, "Loop rounds in the shaders (1)", "N"},
        {"calibrate", 0, 0, G_OPTION_ARG_NONE, &calibrating, "Find the cost for this GPU first"},
        {"timestamps", 0, 0, G_OPTION_ARG_NONE, &timestamps, "Write one after each command"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("SHAPE");
    g_autofree char *description = shapes_describe();
    g_option_context_set_description(context, description);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        kit_fail("%s. See --help.", error->message);
    const Shape *shape = argc == 2 ? shape_find(argv[1]) : NULL;
    if (!shape)
        kit_fail("Name one shape. See --help for the list.");
    if (frames < 1 || warm_up < MIN_WARM_UP || cost < 1 || cost > MAX_COST)
        kit_fail("Give at least 1 frame, %d of warm-up, and a cost from 1 to %d.", MIN_WARM_UP,
                 MAX_COST);
    if (calibrating && !shape->target_ns)
        kit_fail("%s has no target time. Leave out --calibrate.", shape->name);

    Kit kit;
    KitOptions options = {.name = "Drawtime bench", .api_version = VK_API_VERSION_1_2};
    Screen *screen = shape->presents ? screen_open(&kit, options) : NULL;
    if (!screen)
        kit_open(&kit, &options);
    /* Dispatches overlap, so only timestamps between them show how long one takes alone. */
    Load *load = load_new(&kit, shape, screen, timestamps || (calibrating && shape->is_compute));
    if (calibrating)
        cost = calibrate(&kit, load, shape);
    print_result(&kit, cost, load_run(load, cost, warm_up, frames));
    load_free(load);
    if (screen)
        screen_close(screen);
    kit_close(&kit);
    return EXIT_SUCCESS;
}
