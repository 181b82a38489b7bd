/* Shader modules and shader objects: their code, and the hash and description of a pipeline's
 * stages.
 *
 * Any thread; a description is used by one at a time. */
#pragma once

#include "backends/vulkan/device.h"
#include "backends/vulkan/text.h"
#include "engine/agent/compiles.h"

/* What a create-info says of a pipeline, with what its libraries say. */
typedef struct {
    DrtCompileKind made_as;
    uint64_t hash; /* a sum over stages: the same in any order, from libraries or shader objects */
    DrtLines stage_lines;
    VkShaderStageFlags stages;
    bool discards; /* it rasterizes nothing */
    uint64_t states[DRT_STATE_PARTS];
} DrtVkDescription;

void drt_vk_describe_stages(DrtVkDevice *device, DrtVkDescription *description,
                            const VkPipelineShaderStageCreateInfo *stages, uint32_t count);
void drt_vk_describe_shader_object(DrtVkDevice *device, DrtVkDescription *description,
                                   VkShaderEXT shader);

/* The names of its shaders: "sky.vert + sky.frag". */
void drt_vk_join_shader_names(const DrtVkDescription *description, char *name, size_t size_bytes);
