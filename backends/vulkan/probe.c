/* drawtime-vulkan-probe [CHOICE]: see engine/agent/probe.h. */
#include "engine/agent/probe.h"
#include "backends/vulkan/offer.h"
#include "engine/wire/translatable.h"

static const char *explain_no_hardware(const DrtVkPhysical *physical)
{
    switch (physical->driver.driverID) {
    case VK_DRIVER_ID_MESA_RADV:
        return N_(
            "No hardware counters for each draw: RADV offers VK_KHR_performance_query only on "
            "RDNA 2, in newer versions on later GPUs too, and not while it is tracing.");
    case VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA:
        return N_(
            "No hardware counters for each draw: Intel's driver needs permission. As root, run "
            "\"sysctl dev.i915.perf_stream_paranoid=0\", or with the xe kernel driver "
            "\"sysctl dev.xe.observation_paranoid=0\".");
    case VK_DRIVER_ID_MESA_TURNIP:
        return N_("No hardware counters for each draw: Turnip offers them with TU_DEBUG=perfc.");
    default:
        return N_(
            "No hardware counters for each draw: the driver has no VK_KHR_performance_query.");
    }
}

static void describe(const DrtVkPhysical *physical, DrtProbe *probe)
{
    DrtVkFeatures features = drt_vk_list_features(physical);
    DrtVkOffer offer;
    if (drt_vk_offer_init(&offer, physical, &features, NULL)) {
        DrtStreamInfo info = drt_vk_physical_describe(physical);
        info.counting = &offer.counting;
        drt_probe_add_device(probe, &info);
        if (!features.has_statistics)
            drt_probe_note(
                probe, N_("No pipeline statistics: the driver has no pipelineStatisticsQuery."));
        if (!features.has_precise_occlusion)
            drt_probe_note(
                probe, N_("No count of samples passed: the driver has no occlusionQueryPrecise."));
        if (!features.has_performance)
            drt_probe_note(probe, explain_no_hardware(physical));
        drt_probe_add_plan(probe, &offer.counting);
    }
    drt_vk_offer_finish(&offer);
}

static void examine(DrtProbe *probe)
{

    const char *extension = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
    VkApplicationInfo program = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                 .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &program, .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = &extension};
    DrtVkInstance instance = {.api_version = program.apiVersion, .has_properties2 = true};
    VkPhysicalDevice handles[32];
    uint32_t count = DRT_COUNT(handles);
    if (vkCreateInstance(&info, NULL, &instance.handle) ||
        vkEnumeratePhysicalDevices(instance.handle, &count, handles) < 0)
        count = 0;
    if (count)
        drt_vk_load_instance_table(&instance, vkGetInstanceProcAddr);
    else
        drt_probe_note(
            probe,
            N_("No counters for each draw: Vulkan finds no device. Install your GPU's driver."));

    for (uint32_t i = 0; i < count; i++) {
        DrtVkPhysical physical;
        if (drt_vk_physical_init(&physical, &instance, handles[i]))
            describe(&physical, probe);
        drt_vk_physical_finish(&physical);
    }
}

int main(int argc, char **argv)
{
    unsetenv(DRT_ENV_ENABLE);
    return drt_probe_run(argv[1], examine);
}
