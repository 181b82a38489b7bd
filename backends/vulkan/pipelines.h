/* Pipelines and shader objects: an id for each, a hash of its shaders, and which is bound.
 * A combination of shader objects counts as one pipeline.
 *
 * Any thread; a recording is for the thread that records it. */
#pragma once

#include "backends/vulkan/buffers.h"

void drt_vk_name_pipeline(DrtVkDevice *device, VkPipeline handle, const char *name);
uint32_t drt_vk_identify_shaders(DrtVkRecording *recording, DrtPipelineKind kind);

/* The id of the one in use at a bind point, or 0. */
static inline uint32_t drt_vk_get_pipeline(DrtVkRecording *recording, DrtPipelineKind kind)
{
    if (recording->pipelines[kind] == DRT_VK_SHADER_SET)
        recording->pipelines[kind] = drt_vk_identify_shaders(recording, kind);
    return recording->pipelines[kind];
}
