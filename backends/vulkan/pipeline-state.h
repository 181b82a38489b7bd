/* Describes a pipeline from its create-info: its stages, its libraries and its state in words.
 *
 * Much of a create-info is ignored by the driver, depending on the rest, and may then point
 * anywhere. Nothing is read here that a driver need not read.
 *
 * Any thread. Free each description's stage_lines. */
#pragma once

#include "backends/vulkan/shaders.h"

/* The info is of the type that goes with the kind. */
DrtVkDescription drt_vk_describe_pipeline(DrtVkDevice *device, DrtPipelineKind kind,
                                          const void *info);
