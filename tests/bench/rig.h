/* What the benchmarks draw with: a target, a buffer for dispatches, and pipelines.
 *
 * Make and free it on one thread; any may record with it. */
#pragma once

#include "app/demo/kit/kit.h"

#define RIG_PIXELS 512
#define RIG_MATERIALS 16 /* further pipelines repeat their shaders */
#define RIG_DISPATCHES 500

typedef struct {
    uint32_t index;
    float size;
    uint32_t cost;
} RigConstants;

typedef struct {
    const Kit *kit;
    KitImage target;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    KitBuffer results;
    KitSet set;
    VkPipelineLayout layout;
    VkPipeline *pipelines;
    uint32_t pipeline_count;
} Rig;

void rig_init(Rig *rig, const Kit *kit, bool is_compute, uint32_t pipeline_count);
void rig_finish(Rig *rig);

void rig_begin_pass(const Rig *rig, VkCommandBuffer commands);
