/* The instance, the device and its queues, object names, and the ways to give up.
 *
 * Open and close on one thread; in between a Kit is constant and any thread may read it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

#define KIT_EXIT_UNSUPPORTED 77
#define KIT_MAX_QUEUES 16
#define KIT_COUNT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

/* Ends the process if the call gives an error. Positive results, such as VK_TIMEOUT, come back. */
#define KIT_CHECK(call) kit_check((call), #call, __FILE__, __LINE__)

/* A device function by name: KIT_PROC(kit, vkCmdDrawMultiEXT)(commands, ...). */
#define KIT_PROC(kit, name) ((PFN_##name)kit_get_proc((kit), #name))

typedef struct {
    const char *name;                       /* the application's */
    uint32_t api_version;                   /* 1.0 */
    const char *const *instance_extensions; /* ended by NULL; VK_EXT_debug_utils is added */
    const char *const *device_extensions;   /* ended by NULL */
    const void *instance_next;
    const void *device_next;
    const VkPhysicalDeviceFeatures *features;
    bool every_queue_family; /* one queue of each family, not only the main one */
    bool twin_queue;         /* a second of the main family, which comes last */
    bool no_debug_utils;     /* names and labels then do nothing */
} KitOptions;

typedef struct {
    VkQueue handle;
    uint32_t family;
    VkQueueFlags flags;
    uint32_t timestamp_bits;
} KitQueue;

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;

    VkDevice device;
    KitQueue queues[KIT_MAX_QUEUES]; /* the first is the main one: graphics and compute */
    uint32_t queue_count;
    VkQueue queue; /* the main queue's handle */

    PFN_vkSetDebugUtilsObjectNameEXT set_name;
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
    PFN_vkCmdEndDebugUtilsLabelEXT end_label;
} Kit;

_Noreturn void kit_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void kit_unsupported(const char *format, ...) __attribute__((format(printf, 1, 2)));
VkResult kit_check(VkResult result, const char *call, const char *file, int line);

/* Zeroed memory, for free(). */
void *kit_alloc(size_t count, size_t size_bytes) __attribute__((returns_nonnull));

void kit_open(Kit *kit, const KitOptions *options);

/* The two halves of kit_open, for a caller that looks at the physical device in between. The
 * first chooses it, preferring a real GPU. */
void kit_open_instance(Kit *kit, const KitOptions *options);
void kit_open_device(Kit *kit, const KitOptions *options);

/* Destroys the device, if one was opened, and the instance. */
void kit_close(Kit *kit);

bool kit_has_device_extension(const Kit *kit, const char *name);
PFN_vkVoidFunction kit_get_proc(const Kit *kit, const char *name);

/* KIT_NAME(kit, PIPELINE, pipeline, "Sky"). A NULL name is left out. */
#define KIT_NAME(kit, type, handle, name)                                                          \
    kit_name((kit), VK_OBJECT_TYPE_##type, (uint64_t)(handle), (name))
void kit_name(const Kit *kit, VkObjectType type, uint64_t handle, const char *name);
