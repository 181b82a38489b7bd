/* The constant tables that generate.py writes, beside those of values' names in dispatch.h. Any
 * thread. */
#pragma once

#include "backends/vulkan/dispatch.h"
#include "engine/agent/stream.h"

typedef struct {
    const char *name;
    PFN_vkVoidFunction hook; /* NULL if the agent only calls it */
    uint16_t offset;         /* in its dispatch table; shared by a command's names */
    bool is_device_level;
} DrtVkProc;

typedef struct {
    VkStructureType type;
    uint32_t size_bytes;
} DrtVkStructure;

/* Sorted by name, so a core name comes before the same with a suffix. */
extern const DrtVkProc drt_vk_procs[];
extern const size_t drt_vk_proc_count;
extern const char *const drt_vk_extensions[];
extern const size_t drt_vk_extension_count;

extern const DrtCommand drt_vk_commands[];

/* Those that may extend the create-info of a device, a pipeline or a buffer, a submit or a present.
 */
extern const DrtVkStructure drt_vk_structures[];
extern const size_t drt_vk_structure_count;

_Static_assert(DRT_VK_PAST_LAST <= UINT8_MAX, "a command's id is one byte");
