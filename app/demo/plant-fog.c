/* The GPU work of the plants. */
#include "app/demo/plants.h"

#include "app/demo/renderer.h"

#include "fog.frag.h"

#define SIDE 256
#define FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define THICK_STEPS 32
#define MEASURED_US 10000

#define BARRIERS 32
#define TINY_DRAWS 1200
#define BIND_ROUNDS 100
#define OVERDRAW 12

VkPipeline plants_create_fog(const Plants *plants, const char *name, float seed)
{
    KitGraphicsInfo info = {
        .name = name,
        .layout = plants->layout,
        .vertex = renderer_screen_vertex,
        .fragment = KIT_CODE(fog_frag),
        .specialization = &(VkSpecializationInfo){1, &(VkSpecializationMapEntry){0, 0, sizeof seed},
                                                  sizeof seed, &seed},
        .render_pass = plants->pass,
        .colors = {FORMAT},
        .additive = true,
    };
    return kit_create_graphics_pipeline(plants->kit, &info);
}

static void begin_fog(const Plants *plants, VkCommandBuffer commands)
{
    VkRenderPassBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = plants->pass,
        .framebuffer = plants->framebuffer,
        .renderArea = {{0, 0}, {SIDE, SIDE}},
        .clearValueCount = 1,
        .pClearValues = &(VkClearValue){.depthStencil = {0, 0}},
    };
    vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    kit_set_viewport(commands, info.renderArea);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, plants->pipeline);
}

static void draw_layers(const Plants *plants, VkCommandBuffer commands, uint32_t layers,
                        uint32_t steps)
{
    vkCmdPushConstants(commands, plants->layout, VK_SHADER_STAGE_ALL, 0, sizeof steps, &steps);
    vkCmdDraw(commands, 3, layers, 0, 0);
}

static int64_t time_layers(const Plants *plants, uint32_t layers)
{
    KitOnce once = kit_once_begin(plants->kit);
    begin_fog(plants, once.commands);
    draw_layers(plants, once.commands, layers, THICK_STEPS);
    vkCmdEndRenderPass(once.commands);
    int64_t start_us = g_get_monotonic_time();
    kit_once_finish(plants->kit, &once);
    return g_get_monotonic_time() - start_us;
}

/* The quickest of a few, since the first compiles and any may be interrupted. */
static double measure_layer_us(const Plants *plants)
{
    for (uint32_t layers = 1;; layers *= 4) {
        int64_t least_us = INT64_MAX;
        for (int i = 0; i < 4 && least_us >= MEASURED_US; i++) {
            int64_t time_us = time_layers(plants, layers);
            least_us = MIN(least_us, time_us);
        }
        if (least_us >= MEASURED_US)
            return (double)least_us / layers;
    }
}

void plants_init_fog(Plants *plants)
{
    const Kit *kit = plants->kit;
    const VkExtent2D extent = {SIDE, SIDE};
    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
        VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT;
    plants->pass = kit_create_render_pass(
        kit, &(KitPassInfo){"Fog", {FORMAT}, 0, VK_ATTACHMENT_LOAD_OP_CLEAR});
    plants->image = kit_create_image(
        kit, &(KitImageInfo){"Fog", extent, FORMAT, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT});
    plants->framebuffer = kit_create_framebuffer(kit, plants->pass, extent, 1, &plants->image.view);
    plants->buffer = kit_create_buffer(kit, &(KitBufferInfo){"Fog state", 256, usage, true});
    plants->set = kit_create_set(kit, 1, &(VkDescriptorType){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
    kit_set_buffer(kit, &plants->set, 0, plants->buffer.handle);
    plants->layout = kit_create_layout(kit, plants->set.layout, sizeof(uint32_t));
    plants->pipeline = plants_create_fog(plants, "Fog", 1);

    plants->pool = kit_create_command_pool(kit, kit->queues[0].family);
    plants->errand = kit_allocate_commands(kit, plants->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    KIT_NAME(kit, COMMAND_BUFFER, plants->errand, "Errand");
    kit_begin(plants->errand, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    kit_barrier(plants->errand, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);
    vkCmdFillBuffer(plants->errand, plants->buffer.handle, 0, 4, 0);
    KIT_CHECK(vkEndCommandBuffer(plants->errand));
    if (plants_have(plants, PLANT_GPU) || plants_have(plants, PLANT_THROTTLE))
        plants->layer_us = measure_layer_us(plants);
}

void plants_finish_fog(Plants *plants)
{
    const Kit *kit = plants->kit;
    vkDestroyCommandPool(kit->device, plants->pool, NULL);
    vkDestroyPipeline(kit->device, plants->pipeline, NULL);
    vkDestroyPipelineLayout(kit->device, plants->layout, NULL);
    kit_destroy_set(kit, &plants->set);
    kit_destroy_buffer(kit, &plants->buffer);
    vkDestroyFramebuffer(kit->device, plants->framebuffer, NULL);
    kit_destroy_image(kit, &plants->image);
    vkDestroyRenderPass(kit->device, plants->pass, NULL);
}

static void bind_again(const Plants *plants, VkCommandBuffer commands)
{
    const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    vkCmdBindPipeline(commands, point, plants->pipeline);
    vkCmdBindDescriptorSets(commands, point, plants->layout, 0, 1, &plants->set.handle, 0, NULL);
    vkCmdBindVertexBuffers(commands, 0, 1, &plants->buffer.handle, &(VkDeviceSize){0});
    vkCmdBindIndexBuffer(commands, plants->buffer.handle, 0, VK_INDEX_TYPE_UINT16);
}

void plants_record(const Plants *plants, VkCommandBuffer commands)
{
    if (!plants->options.chosen)
        return;
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    for (uint32_t i = 0; plants_have(plants, PLANT_BARRIERS) && i < BARRIERS; i++) {
        kit_barrier(commands, all, all);
        vkCmdFillBuffer(commands, plants->buffer.handle, 4, 4, i);
    }

    begin_fog(plants, commands);
    for (int i = 0; plants_have(plants, PLANT_BINDS) && i < BIND_ROUNDS; i++)
        bind_again(plants, commands);
    draw_layers(plants, commands, plants_have(plants, PLANT_OVERDRAW) ? OVERDRAW : 1, 0);
    if (plants_have(plants, PLANT_TINY_DRAWS)) {
        kit_set_viewport(commands, (VkRect2D){.extent = {1, 1}});
        for (int i = 0; i < TINY_DRAWS; i++)
            vkCmdDraw(commands, 3, 1, 0, 0);
        kit_set_viewport(commands, (VkRect2D){.extent = {SIDE, SIDE}});
    }
    if (plants->thick_layers)
        draw_layers(plants, commands, plants->thick_layers, THICK_STEPS);
    vkCmdEndRenderPass(commands);
}
