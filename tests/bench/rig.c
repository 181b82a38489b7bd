#include "tests/bench/rig.h"

#include <glib.h>

#include "load.comp.h"
#include "load.frag.h"
#include "load.vert.h"

#define DISPATCH_BYTES (64 * 16)

static VkPipeline create_pipeline(const Rig *rig, bool is_compute, uint32_t index)
{
    g_autofree char *name = g_strdup_printf("Material %u", index);
    uint32_t material = index % WORKLOAD_MATERIALS;
    VkSpecializationInfo variant = {1, &(VkSpecializationMapEntry){.size = sizeof material},
                                    sizeof material, &material};
    KitComputeInfo compute = {name, rig->layout, KIT_CODE(load_comp), &variant};
    KitGraphicsInfo graphics = {
        .name = name,
        .layout = rig->layout,
        .vertex = KIT_CODE(load_vert),
        .fragment = KIT_CODE(load_frag),
        .specialization = &variant,
        .render_pass = rig->pass,
        .colors = {rig->target.format},
        .additive = true, /* so that no GPU can skip a draw as hidden */
    };
    return is_compute ? kit_create_compute_pipeline(rig->kit, &compute)
                      : kit_create_graphics_pipeline(rig->kit, &graphics);
}

void rig_init(Rig *rig, const Kit *kit, bool is_compute, uint32_t pipeline_count)
{
    *rig = (Rig){kit, .pipelines = g_new(VkPipeline, pipeline_count), pipeline_count};
    KitImageInfo target = {
        "Target", {WORKLOAD_PIXELS, WORKLOAD_PIXELS}, .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    rig->target = kit_create_image(kit, &target);
    KitPassInfo pass = {.colors = {rig->target.format}, .load = VK_ATTACHMENT_LOAD_OP_DONT_CARE};
    rig->pass = kit_create_render_pass(kit, &pass);
    rig->framebuffer = kit_create_framebuffer(kit, rig->pass, target.extent, 1, &rig->target.view);

    KitBufferInfo results = {"Results", RIG_DISPATCHES * DISPATCH_BYTES,
                             VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
                             .device_local = true};
    rig->results = kit_create_buffer(kit, &results);
    rig->set = kit_create_set(kit, 1, &(VkDescriptorType){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
    kit_set_buffer(kit, &rig->set, 0, rig->results.handle);
    rig->layout = kit_create_layout(kit, rig->set.layout, sizeof(WorkloadConstants));
    for (uint32_t i = 0; i < pipeline_count; i++)
        rig->pipelines[i] = create_pipeline(rig, is_compute, i);
}

void rig_finish(Rig *rig)
{
    const Kit *kit = rig->kit;
    for (uint32_t i = 0; i < rig->pipeline_count; i++)
        vkDestroyPipeline(kit->device, rig->pipelines[i], NULL);
    g_free(rig->pipelines);
    vkDestroyPipelineLayout(kit->device, rig->layout, NULL);
    kit_destroy_set(kit, &rig->set);
    kit_destroy_buffer(kit, &rig->results);
    vkDestroyFramebuffer(kit->device, rig->framebuffer, NULL);
    vkDestroyRenderPass(kit->device, rig->pass, NULL);
    kit_destroy_image(kit, &rig->target);
}

void rig_begin_pass(const Rig *rig, VkCommandBuffer commands)
{
    VkRenderPassBeginInfo pass = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = rig->pass,
        .framebuffer = rig->framebuffer,
        .renderArea.extent = rig->target.extent,
    };
    vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
}
