/* Counts the binds of pipelines, descriptor sets, and vertex and index buffers, and among them
 * those that bind only what is bound already. In doubt, a bind is not redundant.
 *
 * Only buffers that time every command count, so the others pay for one comparison.
 *
 * For the thread that records the buffer. */
#pragma once

#include "backends/vulkan/dispatch.h"
#include "engine/wire/message.h"

#include <string.h>

#define DRT_VK_BOUND_SLOTS 8

/* What is bound, as far as it is known; else 0. The numbers are hashes. */
typedef struct {
    uint32_t part_count; /* of the recording: executing a secondary unbinds everything */
    VkPipeline pipelines[DRT_PIPELINE_KINDS];
    uint64_t layout; /* with its bind point */
    uint64_t sets[DRT_VK_BOUND_SLOTS];
    uint64_t vertices[DRT_VK_BOUND_SLOTS];
    bool has_strides; /* a bind of vertex buffers gave some, which a pipeline may replace */
    uint64_t indices;
} DrtVkBound;

static inline void drt_vk_forget_sets(DrtVkBound *bound)
{
    bound->layout = 0;
}

static inline void drt_vk_forget_strides(DrtVkBound *bound)
{
    if (bound->has_strides)
        memset(bound->vertices, 0, sizeof bound->vertices);
    bound->has_strides = false;
}

static inline void drt_vk_forget_pipelines(DrtVkBound *bound)
{
    memset(bound->pipelines, 0, sizeof bound->pipelines);
    drt_vk_forget_sets(bound);
    drt_vk_forget_strides(bound);
}

static inline void drt_vk_forget_binds(DrtVkBound *bound)
{
    *bound = (DrtVkBound){bound->part_count};
}

struct DrtVkRecording;

static inline bool drt_vk_counts_binds(const DrtRecording *recording)
{
    return recording->state.options.level == DRT_MODE_DRAWCALL;
}

/* Shader objects are bound as VK_NULL_HANDLE, which is never redundant. */
void drt_vk_count_pipeline_bind(struct DrtVkRecording *recording, DrtPipelineKind kind,
                                VkPipeline pipeline);
