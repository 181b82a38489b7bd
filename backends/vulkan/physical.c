#include "backends/vulkan/physical.h"

#include "engine/agent/text.h"

#include <stdio.h>

bool drt_vk_physical_offers(const DrtVkPhysical *physical, const char *extension)
{
    for (size_t i = 0; i < physical->extensions.count; i++) {
        if (!strcmp(physical->extensions.at[i].extensionName, extension))
            return true;
    }
    return false;
}

static void ask(const DrtVkPhysical *physical, const char *extension, void *properties)
{
    VkPhysicalDeviceProperties2 query = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         properties};
    if (drt_vk_physical_offers(physical, extension))
        physical->instance->vk.GetPhysicalDeviceProperties2(physical->handle, &query);
}

static void ask_features(const DrtVkPhysical *physical, const char *extension, void *features)
{
    VkPhysicalDeviceFeatures2 query = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, features};
    if (drt_vk_physical_offers(physical, extension))
        physical->instance->vk.GetPhysicalDeviceFeatures2(physical->handle, &query);
}

static void read_extended(DrtVkPhysical *physical)
{
    VkPhysicalDeviceIDProperties id = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceDrmPropertiesEXT drm = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT};
    VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
    ask(physical, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME, &physical->driver);
    ask(physical, VK_KHR_EXTERNAL_MEMORY_EXTENSION_NAME, &id);
    ask(physical, VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME, &drm);
    ask(physical, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, &pci);
    physical->address = (DrtDeviceAddress){
        .pci_domain = pci.pciDomain,
        .pci_bus = pci.pciBus,
        .pci_device = pci.pciDevice,
        .pci_function = pci.pciFunction,
        .has_pci = drt_vk_physical_offers(physical, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME),
        .render_minor = drm.hasRender ? drm.renderMinor : 0,
    };
    memcpy(physical->address.uuid, id.deviceUUID, sizeof id.deviceUUID);

    ask_features(physical, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, &physical->performance);
    ask_features(physical, VK_EXT_MESH_SHADER_EXTENSION_NAME, &physical->mesh);
    ask_features(physical, VK_KHR_PRESENT_ID_EXTENSION_NAME, &physical->present_id);
    ask_features(physical, VK_KHR_PRESENT_WAIT_EXTENSION_NAME, &physical->present_wait);
}

bool drt_vk_physical_init(DrtVkPhysical *physical, const DrtVkInstance *instance,
                          VkPhysicalDevice handle)
{
    const DrtVkInstanceTable *vk = &instance->vk;
    *physical = (DrtVkPhysical){
        .instance = instance,
        .handle = handle,
        .driver.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
        .performance.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
        .mesh.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
        .present_id.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR,
        .present_wait.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR,
    };
    vk->GetPhysicalDeviceProperties(handle, &physical->properties);
    vk->GetPhysicalDeviceFeatures(handle, &physical->features);

    uint32_t count = 0;
    vk->GetPhysicalDeviceQueueFamilyProperties(handle, &count, NULL);
    if (!count || !drt_array_add(&physical->families, count))
        return false;
    vk->GetPhysicalDeviceQueueFamilyProperties(handle, &count, physical->families.at);

    /* Every extension that the agent uses depends on this one. */
    if (instance->has_properties2 &&
        !vk->EnumerateDeviceExtensionProperties(handle, NULL, &count, NULL) && count &&
        drt_array_add(&physical->extensions, count)) {
        VkResult result =
            vk->EnumerateDeviceExtensionProperties(handle, NULL, &count, physical->extensions.at);
        physical->extensions.count = result < 0 ? 0 : count;
        read_extended(physical);
    }

    uint32_t version = DRT_MIN(instance->api_version, physical->properties.apiVersion);
    snprintf(physical->api_version, sizeof physical->api_version, "%u.%u",
             VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));
    drt_text_append(physical->driver_text, sizeof physical->driver_text, " ",
                    physical->driver.driverName);
    drt_text_append(physical->driver_text, sizeof physical->driver_text, " ",
                    physical->driver.driverInfo);
    return true;
}

void drt_vk_physical_finish(DrtVkPhysical *physical)
{
    drt_array_finish(&physical->extensions);
    drt_array_finish(&physical->families);
}

bool drt_vk_physical_is_tiler(const DrtVkPhysical *physical)
{
    static const uint32_t vendors[] = {
        0x1010, /* Imagination */
        0x106b, /* Apple */
        0x13b5, /* Arm */
        0x14e4, /* Broadcom */
        0x5143, /* Qualcomm */
    };
    for (size_t i = 0; i < DRT_COUNT(vendors); i++) {
        if (vendors[i] == physical->properties.vendorID)
            return true;
    }
    /* Mesa's driver for Apple's GPUs has Mesa's own vendor id. */
    return !strcmp(physical->driver.driverName, "Honeykrisp");
}

/* By the names that they give as their engine's. */
static bool implements_another_api(const char *engine)
{
    static const char *const engines[] = {"mesa zink", "ANGLE", "clvk"};
    for (size_t i = 0; i < DRT_COUNT(engines); i++) {
        if (!strcmp(engines[i], engine))
            return true;
    }
    return false;
}

DrtStreamInfo drt_vk_physical_describe(const DrtVkPhysical *physical)
{
    return (DrtStreamInfo){
        .api = "Vulkan",
        .api_version = physical->api_version,
        .device = physical->properties.deviceName,
        .driver = physical->driver_text,
        .program = physical->instance->program,
        .engine = physical->instance->engine,
        .vendor_id = physical->properties.vendorID,
        .device_id = physical->properties.deviceID,
        .serves = implements_another_api(physical->instance->engine),
        .address = physical->address,
    };
}
