/* The workload on Vulkan. */
#include "tests/bench/load.h"

#define MAX_LAYERS 32

const bool workload_is_opengl = false;

static Kit kit;
static Screen *screen;
static Load *load;

static char *dup_active_layers(void)
{
    VkLayerProperties layers[MAX_LAYERS];
    uint32_t count = MAX_LAYERS;
    KIT_CHECK(vkEnumerateDeviceLayerProperties(kit.physical_device, &count, layers));
    GString *names = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(names, "%s%s", i ? " " : "", layers[i].layerName);
    return g_string_free(names, FALSE);
}

Workload workload_open(const Shape *shape, bool timestamps)
{
    KitOptions options = {.name = "Drawtime bench", .api_version = VK_API_VERSION_1_2};
    screen = shape->presents ? screen_open(&kit, options) : NULL;
    if (!screen)
        kit_open(&kit, &options);
    load = load_new(&kit, shape, screen, timestamps);
    return (Workload){kit.properties.deviceName,
                      kit.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                      dup_active_layers()};
}

LoadTimes workload_run(uint32_t cost, uint32_t warm_up, uint32_t frames)
{
    return load_run(load, cost, warm_up, frames);
}

void workload_close(void)
{
    load_free(load);
    if (screen)
        screen_close(screen);
    kit_close(&kit);
}
