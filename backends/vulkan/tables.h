/* The constant tables that generate.py writes. Any thread. */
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

typedef struct {
    uint64_t value;
    const char *name;
} DrtVkName;

/* Sorted by name, so a core name comes before the same with a suffix. */
extern const DrtVkProc drt_vk_procs[];
extern const size_t drt_vk_proc_count;
extern const char *const drt_vk_extensions[];
extern const size_t drt_vk_extension_count;

extern const DrtCommand drt_vk_commands[];
extern const size_t drt_vk_command_count;

/* Those that may extend the create-info of a device, a pipeline or a buffer, or a submit. */
extern const DrtVkStructure drt_vk_structures[];
extern const size_t drt_vk_structure_count;

extern const DrtVkName drt_vk_formats[], drt_vk_layouts[], drt_vk_stages[];
extern const size_t drt_vk_format_count, drt_vk_layout_count, drt_vk_stage_count;

/* Of a pipeline's state. */
extern const DrtVkName drt_vk_shader_stages[], drt_vk_pipeline_flags[], drt_vk_dynamic_states[],
    drt_vk_topologys[], drt_vk_polygon_modes[], drt_vk_cull_modes[], drt_vk_front_faces[],
    drt_vk_compare_ops[], drt_vk_stencil_ops[], drt_vk_blend_ops[], drt_vk_blend_factors[],
    drt_vk_logic_ops[];
extern const size_t drt_vk_shader_stage_count, drt_vk_pipeline_flag_count,
    drt_vk_dynamic_state_count, drt_vk_topology_count, drt_vk_polygon_mode_count,
    drt_vk_cull_mode_count, drt_vk_front_face_count, drt_vk_compare_op_count,
    drt_vk_stencil_op_count, drt_vk_blend_op_count, drt_vk_blend_factor_count,
    drt_vk_logic_op_count;
extern const DrtVkName drt_vk_buffer_usages[], drt_vk_image_usages[], drt_vk_memory_flags[];
extern const size_t drt_vk_buffer_usage_count, drt_vk_image_usage_count, drt_vk_memory_flag_count;
extern const DrtVkName drt_vk_present_modes[];
extern const size_t drt_vk_present_mode_count;

_Static_assert(DRT_VK_PAST_LAST <= UINT8_MAX, "a command's id is one byte");
