/* drawtime-vulkan-probe [CHOICE]: writes on standard output what an agent would say of each
 * physical device: its counters, why it lacks others, and the plan for a choice of them.
 *
 * It is a process of its own so that a driver that crashes does not take the profiler with it. */
#include "backends/vulkan/offer.h"
#include "engine/wire/translatable.h"

#include <stdio.h>
#include <unistd.h>

static void note(DrtConnection *out, uint32_t stream, const char *text)
{
    drt_connection_send(out, &(DrtPacket){DRT_MESSAGE_NOTE, stream, .texts = {text}});
}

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

static void describe(const DrtVkPhysical *physical, const char *choice, DrtConnection *out,
                     uint32_t stream)
{
    DrtVkFeatures features = drt_vk_list_features(physical);
    DrtVkOffer offer;
    if (drt_vk_offer_init(&offer, physical, &features, NULL)) {
        DrtStreamInfo info = drt_vk_physical_describe(physical);
        info.counting = &offer.counting;
        drt_stream_describe(&info, drt_now_ns(), out, stream);
        if (!features.has_statistics)
            note(out, stream,
                 N_("No pipeline statistics: the driver has no pipelineStatisticsQuery."));
        if (!features.has_precise_occlusion)
            note(out, stream,
                 N_("No count of samples passed: the driver has no occlusionQueryPrecise."));
        if (!features.has_performance)
            note(out, stream, explain_no_hardware(physical));
        if (choice && drt_counting_choose(&offer.counting, choice, false))
            drt_plan_send(offer.counting.plan, out, stream);
    }
    drt_vk_offer_finish(&offer);
}

int main(int argc, char **argv)
{
    /* Whatever a driver prints must not mix with the messages. */
    DrtConnection out = {dup(STDOUT_FILENO)};
    FILE *file = fdopen(out.fd, "we");
    if (!file || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return 1;
    unsetenv(DRT_ENV_ENABLE);
    drt_connection_say_hello(&out);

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
        note(&out, 0,
             N_("No counters for each draw: Vulkan finds no device. Install your GPU's driver."));

    for (uint32_t i = 0, stream = 0; i < count; i++) {
        DrtVkPhysical physical;
        if (drt_vk_physical_init(&physical, &instance, handles[i]))
            describe(&physical, argc > 1 ? argv[1] : NULL, &out, ++stream);
        drt_vk_physical_finish(&physical);
    }
    /* The drivers are left as they are: the answer is complete, and they need not be waited for. */
    _exit(fwrite(out.out.at, 1, out.out.count, file) != out.out.count || fclose(file));
}
