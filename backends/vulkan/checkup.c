/* drawtime-vulkan-checkup: does what a Vulkan program of its architecture does at its start, and
 * writes how that went, for the doctor. It opens no device. A line is words between tabs:
 *
 *   no-loader  why
 *   loader     version
 *   agent      1 if the loader put it in, else 0
 *   device     name, driver, version, 1 if it is software, queue families that draw or compute,
 *              those of them with timestamps, nanoseconds in a tick, 1 if it can be calibrated
 *   end
 *
 * It opens the loader itself, so that it can be built and can speak where there is none. */
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_LISTED 32
#define CALL(instance, name) ((PFN_##name)get_address(instance, #name))

static PFN_vkGetInstanceProcAddr get_address;
static FILE *out;

static void put_text(const char *text)
{
    fputc('\t', out);
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
}

static void put_version(uint32_t version)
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

static void describe(VkInstance instance, VkPhysicalDevice device)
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
    put_text(all.properties.deviceName);
    put_text(*driver.driverInfo ? driver.driverInfo : driver.driverName);
    put_version(all.properties.apiVersion);
    fprintf(out, "\t%d\t%u\t%u\t%.3g\t%d\n",
            all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU, working, timed,
            (double)all.properties.limits.timestampPeriod,
            offers(instance, device, "_calibrated_timestamps"));
}

static int is_agent(struct dl_phdr_info *library, size_t size_bytes, void *data)
{
    return strstr(library->dlpi_name, "/libdrawtime-vulkan.so") != NULL;
}

static void examine(void)
{
    uint32_t version = VK_API_VERSION_1_0;
    if (CALL(NULL, vkEnumerateInstanceVersion))
        CALL(NULL, vkEnumerateInstanceVersion)(&version);
    fputs("loader", out);
    put_version(version);
    fputc('\n', out);

    const VkApplicationInfo program = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                       .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &program};
    VkInstance instance = VK_NULL_HANDLE;
    if (CALL(NULL, vkCreateInstance)(&info, NULL, &instance) != VK_SUCCESS)
        return;
    fprintf(out, "agent\t%d\n", dl_iterate_phdr(is_agent, NULL));

    VkPhysicalDevice devices[MAX_LISTED];
    uint32_t count = MAX_LISTED;
    if (CALL(instance, vkEnumeratePhysicalDevices)(instance, &count, devices) < 0)
        return;
    for (uint32_t i = 0; i < count; i++)
        describe(instance, devices[i]);
}

int main(void)
{
    /* Whatever a driver prints must not mix with the lines, and its crash must lose none. */
    out = fdopen(dup(STDOUT_FILENO), "we");
    if (!out || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 || setvbuf(out, NULL, _IOLBF, 0))
        return 1;

    void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
    get_address = loader ? (PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr") : NULL;
    if (get_address) {
        examine();
    } else {
        const char *cause = dlerror();
        fputs("no-loader", out);
        put_text(cause ? cause : "");
        fputc('\n', out);
    }
    fputs("end\n", out);
    _exit(ferror(out));
}
