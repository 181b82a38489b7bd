/* What the driver made of a pipeline, through VK_KHR_pipeline_executable_properties.
 *
 * The flags that this needs are never the default. RADV makes them part of a shader's key, so the
 * program's caches and Steam's miss once, and for listings RADV before 25 and ANV skip every cache.
 *
 * Any thread. */
#pragma once

#include "backends/vulkan/pipelines.h"

/* Settles the device's capture_flags once its stream exists, and tells the user what they cost. */
void drt_vk_choose_capture(DrtVkDevice *device);

/* For a pipeline that was made with those flags, and is no library. */
void drt_vk_send_executables(DrtVkDevice *device, VkPipeline handle, DrtVkPipeline *pipeline);
void drt_vk_forget_executables(DrtVkDevice *device, const DrtVkPipeline *pipeline);
