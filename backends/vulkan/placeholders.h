/* Pipelines that do nothing, for older lavapipe. When a query begins, it applies the push constants
 * and descriptors that have been set to the bound pipelines, and crashes if one is not bound yet.
 * So a buffer that takes readings starts with one of each kind, which the program's own replace.
 *
 * One thread at a time makes them, before any recording has a counter pass; then any may bind. */
#pragma once

#include "backends/vulkan/supplement.h"

#include <stdbool.h>

typedef struct DrtVkDevice DrtVkDevice;
typedef struct DrtVkBuffer DrtVkBuffer;

typedef struct {
    VkShaderModule shaders;
    VkPipelineLayout layout;
    VkRenderPass pass;
    VkPipeline graphics;
    VkPipeline compute;
} DrtVkPlaceholders;

/* Makes those that the driver needs and the device lacks. False if it cannot. */
bool drt_vk_make_placeholders(DrtVkDevice *device);
void drt_vk_finish_placeholders(DrtVkDevice *device);

/* In a buffer that has just been begun. */
void drt_vk_bind_placeholders(const DrtVkBuffer *buffer);
