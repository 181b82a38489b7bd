/* Pipelines and shader objects: an id for each, and which is bound.
 * A combination of shader objects counts as one pipeline.
 *
 * Any thread; a recording is for the thread that records it. */
#pragma once

#include "backends/vulkan/buffers.h"
#include "backends/vulkan/shaders.h"

typedef struct {
    DrtPipelineMessage message;
    DrtVkDescription *library; /* if it is one */
    uint16_t executable_count;
    uint16_t listing_count; /* the most of any of them */
    size_t kept_bytes;      /* of both */
} DrtVkPipeline;

/* Completes and keeps its row of details, if given. A library takes the description's lines. NULL
 * for a null handle, or if memory ran out. */
DrtVkPipeline *drt_vk_add_pipeline(DrtVkDevice *device, VkPipeline handle, DrtPipelineKind kind,
                                   DrtVkDescription *description, DrtRow *details);
void drt_vk_free_pipeline(void *pipeline);

void drt_vk_name_pipeline(DrtVkDevice *device, VkPipeline handle, const char *name);
uint32_t drt_vk_identify_shaders(DrtVkRecording *recording, DrtPipelineKind kind);
uint32_t drt_vk_identify_handle(DrtVkRecording *recording, DrtPipelineKind kind);

/* The id of the one in use at a bind point, or 0. */
static inline uint32_t drt_vk_get_pipeline(DrtVkRecording *recording, DrtPipelineKind kind)
{
    if (recording->pipelines[kind] == DRT_VK_HANDLE)
        recording->pipelines[kind] = drt_vk_identify_handle(recording, kind);
    else if (recording->pipelines[kind] == DRT_VK_SHADER_SET)
        recording->pipelines[kind] = drt_vk_identify_shaders(recording, kind);
    return recording->pipelines[kind];
}
