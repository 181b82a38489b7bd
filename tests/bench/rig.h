/* What the benchmarks draw with: a target, a buffer for dispatches, and pipelines.
 *
 * Make and free it on one thread; any may record with it. */
#pragma once

#include "app/demo/kit/kit.h"
#include "tests/bench/workload.h"

#define RIG_DISPATCHES 500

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
