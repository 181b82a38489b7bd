/* drawtime-vulkan-checkup: see engine/wire/checkup.h. */
#include "engine/wire/checkup.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <signal.h>
#include <stdlib.h>

#define MAX_LISTED 32
#define CALL(instance, name) ((PFN_##name)get_address(instance, #name))

static PFN_vkGetInstanceProcAddr get_address;
static const char *driver_to_open; /* or NULL */

static void put_version(FILE *out, uint32_t version)
{
    fprintf(out, "\t%u.%u.%u", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
            VK_API_VERSION_PATCH(version));
}

static bool offers(VkInstance instance, VkPhysicalDevice device, const char *part_of_name)
{
    uint32_t count = 0;
    CALL(instance, vkEnumerateDeviceExtensionProperties)(device, NULL, &count, NULL);
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    bool found = false;
    if (extensions &&
        CALL(instance, vkEnumerateDeviceExtensionProperties)(device, NULL, &count, extensions) >= 0)
        for (uint32_t i = 0; i < count; i++)
            found |= strstr(extensions[i].extensionName, part_of_name) != NULL;
    free(extensions);
    return found;
}

static void try_to_open(FILE *out, VkInstance instance, VkPhysicalDevice device, const char *name)
{
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1, .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkDevice opened;
    fputs("opening", out);
    drt_checkup_put_text(out, name);
    fputc('\n', out);
    /* An abort is an answer, and no case for a core dump or the desktop's crash reporter. */
    signal(SIGABRT, _exit);
    if (CALL(instance, vkCreateDevice)(device, &info, NULL, &opened) == VK_SUCCESS)
        fputs("opened\n", out);
}

static void describe(FILE *out, VkInstance instance, VkPhysicalDevice device)
{
    VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
    CALL(instance, vkGetPhysicalDeviceProperties2)(device, &all);

    VkQueueFamilyProperties families[MAX_LISTED];
    uint32_t count = MAX_LISTED, working = 0, timed = 0;
    CALL(instance, vkGetPhysicalDeviceQueueFamilyProperties)(device, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        const bool works = families[i].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
        working += works;
        timed += works && families[i].timestampValidBits > 0;
    }

    fputs("device", out);
    drt_checkup_put_text(out, all.properties.deviceName);
    drt_checkup_put_text(out, *driver.driverInfo ? driver.driverInfo : driver.driverName);
    put_version(out, all.properties.apiVersion);
    fprintf(out, "\t%d\t%u\t%u\t%.3g\t%d\n",
            all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU, working, timed,
            (double)all.properties.limits.timestampPeriod,
            offers(instance, device, "_calibrated_timestamps"));
    if (driver_to_open && strstr(driver.driverName, driver_to_open))
        try_to_open(out, instance, device, all.properties.deviceName);
}

static void examine(FILE *out, void *loader)
{
    get_address = (PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr");
    uint32_t version = VK_API_VERSION_1_0;
    if (CALL(NULL, vkEnumerateInstanceVersion))
        CALL(NULL, vkEnumerateInstanceVersion)(&version);
    fputs("loader", out);
    put_version(out, version);
    fputc('\n', out);

    const VkApplicationInfo program = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                       .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &program};
    VkInstance instance = VK_NULL_HANDLE;
    if (CALL(NULL, vkCreateInstance)(&info, NULL, &instance) != VK_SUCCESS)
        return;
    drt_checkup_put_agent(out, "/libdrawtime-vulkan.so");

    VkPhysicalDevice devices[MAX_LISTED];
    uint32_t count = MAX_LISTED;
    if (CALL(instance, vkEnumeratePhysicalDevices)(instance, &count, devices) < 0)
        return;
    for (uint32_t i = 0; i < count; i++)
        describe(out, instance, devices[i]);
}

int main(int argc, char **argv)
{
    driver_to_open = argv[1];
    return drt_checkup_run("libvulkan.so.1", "vkGetInstanceProcAddr", examine);
}
