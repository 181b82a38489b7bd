/* Extensions that the oldest supported Vulkan headers lack, as far as the scenes use them.
 *
 * The names are the workloads' own, so they clash with no header. Nothing here is shared with the
 * agent: a mistake in its declarations must not be repeated in its tests. */
#pragma once

#include <vulkan/vulkan.h>

/* The structure types of an extension, by its number in the registry. */
#define EXTENSION_TYPE(number, offset)                                                             \
    ((VkStructureType)(1000000000 + ((number)-1) * 1000 + (offset)))

/* Every structure of features has this shape; a driver reads as many as it knows. */
typedef struct {
    VkStructureType type;
    const void *next;
    VkBool32 enabled[4];
} Features;

/* The test layer's own: the next submit hangs the device. */
#define FAULT_EXTENSION "VK_DRAWTIME_device_loss"
#define FAULT_LOSE_DEVICE_COMMAND "vkLoseDeviceDRAWTIME"

#define FRAME_BOUNDARY_EXTENSION "VK_EXT_frame_boundary"
#define FRAME_BOUNDARY_FEATURES EXTENSION_TYPE(376, 0)
#define FRAME_BOUNDARY EXTENSION_TYPE(376, 1)
#define FRAME_BOUNDARY_ENDS_FRAME 1u

typedef struct {
    VkStructureType type;
    const void *next;
    VkFlags flags;
    uint64_t frame;
    uint32_t image_count;
    const VkImage *images;
    uint32_t buffer_count;
    const VkBuffer *buffers;
    uint64_t tag_name;
    size_t tag_bytes;
    const void *tag;
} FrameBoundary;

#define NESTED_EXTENSION "VK_EXT_nested_command_buffer"
#define NESTED_FEATURES EXTENSION_TYPE(452, 0)
#define RENDERING_CONTENTS_INLINE 0x10u

#define MAINTENANCE_5_EXTENSION "VK_KHR_maintenance5"
#define MAINTENANCE_5_FEATURES EXTENSION_TYPE(471, 0)
#define BUFFER_USAGE_2 EXTENSION_TYPE(471, 6)

typedef struct {
    VkStructureType type;
    const void *next;
    uint64_t usage;
} BufferUsage2;

#define SHADER_OBJECT_EXTENSION "VK_EXT_shader_object"
#define SHADER_OBJECT_FEATURES EXTENSION_TYPE(483, 0)
#define SHADER_CREATE_INFO EXTENSION_TYPE(483, 2)
#define SHADER_OBJECT_TYPE ((VkObjectType)EXTENSION_TYPE(483, 0))
#define SHADER_CODE_SPIRV 1u

typedef struct {
    VkStructureType type;
    const void *next;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags next_stage;
    uint32_t code_type;
    size_t code_bytes;
    const void *code;
    const char *entry_point;
    uint32_t set_layout_count;
    const VkDescriptorSetLayout *set_layouts;
    uint32_t push_range_count;
    const VkPushConstantRange *push_ranges;
    const VkSpecializationInfo *specialization;
} ShaderCreateInfo;

typedef VkResult (*CreateShaders)(VkDevice, uint32_t, const ShaderCreateInfo *,
                                  const VkAllocationCallbacks *, uint64_t *);
typedef void (*BindShaders)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits *,
                            const uint64_t *);

#define GENERATED_EXTENSION "VK_EXT_device_generated_commands"
#define GENERATED_FEATURES EXTENSION_TYPE(573, 0)
#define GENERATED_NEEDS_INFO EXTENSION_TYPE(573, 2)
#define GENERATED_INFO EXTENSION_TYPE(573, 4)
#define GENERATED_LAYOUT_INFO EXTENSION_TYPE(573, 6)
#define GENERATED_TOKEN EXTENSION_TYPE(573, 7)
#define GENERATED_PIPELINE_INFO EXTENSION_TYPE(573, 13)
#define GENERATED_TOKEN_DRAW 6u
#define GENERATED_TOKEN_DISPATCH 9u
#define GENERATED_EXPLICIT_PREPROCESS 1u
#define BUFFER_USAGE_2_PREPROCESS 0x80000000u

typedef struct {
    VkStructureType type;
    const void *next;
    uint32_t token_type;
    const void *data;
    uint32_t offset_bytes;
} GeneratedToken;

typedef struct {
    VkStructureType type;
    const void *next;
    VkFlags flags;
    VkShaderStageFlags stages;
    uint32_t stride_bytes;
    VkPipelineLayout pipeline_layout;
    uint32_t token_count;
    const GeneratedToken *tokens;
} GeneratedLayoutInfo;

typedef struct {
    VkStructureType type;
    const void *next;
    VkPipeline pipeline;
} GeneratedPipelineInfo;

typedef struct {
    VkStructureType type;
    const void *next;
    uint64_t execution_set;
    uint64_t layout;
    uint32_t max_sequences;
    uint32_t max_draws;
} GeneratedNeedsInfo;

typedef struct {
    VkStructureType type;
    const void *next;
    VkShaderStageFlags stages;
    uint64_t execution_set;
    uint64_t layout;
    VkDeviceAddress input;
    VkDeviceSize input_bytes;
    VkDeviceAddress scratch;
    VkDeviceSize scratch_bytes;
    uint32_t max_sequences;
    VkDeviceAddress sequence_count;
    uint32_t max_draws;
} GeneratedInfo;

typedef VkResult (*CreateGeneratedLayout)(VkDevice, const GeneratedLayoutInfo *,
                                          const VkAllocationCallbacks *, uint64_t *);
typedef void (*GetGeneratedNeeds)(VkDevice, const GeneratedNeedsInfo *, VkMemoryRequirements2 *);
typedef void (*PreprocessGenerated)(VkCommandBuffer, const GeneratedInfo *, VkCommandBuffer);
typedef void (*ExecuteGenerated)(VkCommandBuffer, VkBool32, const GeneratedInfo *);
