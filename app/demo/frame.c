#include "app/demo/renderer.h"

#define BLOOM_THRESHOLD 0.9f

typedef struct {
    const Renderer *renderer;
    const Scene *scene;
    VkCommandBuffer commands;
} Frame;

static const char *const material_labels[MATERIAL_COUNT] = {
    [MATERIAL_HOUSE] = "Town",     [MATERIAL_FOLIAGE] = "Trees",
    [MATERIAL_STONE] = "Rocks",    [MATERIAL_LIGHTHOUSE] = "Lighthouse",
    [MATERIAL_CLOTH] = "Balloons", [MATERIAL_TERRAIN] = "Island",
    [MATERIAL_WATER] = "Sea",
};

static void begin_label(const Frame *frame, const char *text)
{
    kit_begin_label(frame->renderer->kit, frame->commands, text);
}

static void end_label(const Frame *frame)
{
    kit_end_label(frame->renderer->kit, frame->commands);
}

static void begin_pass(const Frame *frame, const char *label, PassId pass,
                       VkFramebuffer framebuffer, VkExtent2D extent)
{
    /* Colours that nothing draws over are never used, so the depth's value serves for them. */
    const VkClearValue far = {.depthStencil = {1, 0}};
    const VkClearValue clears[] = {far, far, far};
    VkRenderPassBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = frame->renderer->passes[pass],
        .framebuffer = framebuffer,
        .renderArea.extent = extent,
        .clearValueCount = KIT_COUNT(clears),
        .pClearValues = clears,
    };
    begin_label(frame, label);
    vkCmdBeginRenderPass(frame->commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    kit_set_viewport(frame->commands, info.renderArea);
}

static void end_pass(const Frame *frame)
{
    vkCmdEndRenderPass(frame->commands);
    end_label(frame);
}

static void bind_set(const Frame *frame, VkPipelineBindPoint point, VkPipelineLayout layout,
                     const KitSet *set)
{
    vkCmdBindDescriptorSets(frame->commands, point, layout, 0, 1, &set->handle, 0, NULL);
}

static void bind_pipeline(const Frame *frame, PipelineId id)
{
    vkCmdBindPipeline(frame->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      frame->renderer->pipelines[id]);
}

static void draw_triangles(const Frame *frame, PipelineId id, uint32_t count)
{
    bind_pipeline(frame, id);
    vkCmdDraw(frame->commands, count * 3, 1, 0, 0);
}

static void draw_object(const Frame *frame, const Object *object, uint32_t cascade)
{
    const MeshRange *mesh = &frame->renderer->meshes[object->mesh];
    struct {
        ObjectConstants object;
        uint32_t cascade;
    } constants = {object->constants, cascade};
    vkCmdPushConstants(frame->commands, frame->renderer->layout, VK_SHADER_STAGE_ALL, 0,
                       sizeof constants, &constants);
    vkCmdDrawIndexed(frame->commands, mesh->index_count, 1, mesh->first_index, mesh->first_vertex,
                     0);
}

static void dispatch(const Frame *frame, PipelineId id, uint32_t x, uint32_t y,
                     VkPipelineStageFlags consumer)
{
    const Renderer *renderer = frame->renderer;
    bind_set(frame, VK_PIPELINE_BIND_POINT_COMPUTE, renderer->layout, &renderer->set);
    vkCmdBindPipeline(frame->commands, VK_PIPELINE_BIND_POINT_COMPUTE, renderer->pipelines[id]);
    vkCmdDispatch(frame->commands, x, y, 1);
    kit_barrier(frame->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, consumer);
}

/* The meshes go up with the first frame, so that a frame is always exactly one submit. */
static void upload(const Frame *frame)
{
    const Renderer *renderer = frame->renderer;
    begin_label(frame, "Upload");
    kit_barrier(frame->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                VK_PIPELINE_STAGE_TRANSFER_BIT);
    if (!renderer->uploaded) {
        vkCmdCopyBuffer(frame->commands, renderer->staging.handle, renderer->geometry.handle, 1,
                        &(VkBufferCopy){.size = renderer->staging.size_bytes});
        vkCmdFillBuffer(frame->commands, renderer->embers.handle, 0, VK_WHOLE_SIZE, 0);
    }
    vkCmdUpdateBuffer(frame->commands, renderer->constants.handle, 0, sizeof frame->scene->frame,
                      &frame->scene->frame);
    kit_barrier(frame->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    end_label(frame);
}

static void simulate_embers(const Frame *frame)
{
    begin_label(frame, "Particles");
    dispatch(frame, PIPELINE_SIMULATE, EMBERS / 64, 1, VK_PIPELINE_STAGE_VERTEX_SHADER_BIT);
    end_label(frame);
}

static void draw_shadows(const Frame *frame)
{
    const Scene *scene = frame->scene;
    begin_label(frame, "Shadows");
    for (int level = 0; level < CASCADES; level++) {
        char label[32];
        g_snprintf(label, sizeof label, "Cascade %d", level);
        begin_pass(frame, label, PASS_SHADOW, frame->renderer->cascade_framebuffers[level],
                   frame->renderer->shadows.extent);
        bind_pipeline(frame, PIPELINE_SHADOW);
        for (uint32_t i = 0; i < scene->cascades[level].count; i++)
            draw_object(frame, &scene->objects[scene->cascades[level].casters[i].object], level);
        end_pass(frame);
    }
    end_label(frame);
}

static void draw_geometry(const Frame *frame, VkExtent2D extent)
{
    const Object *object = frame->scene->objects;
    const Object *end = object + frame->scene->object_count;
    begin_pass(frame, "G-buffer", PASS_GEOMETRY, frame->renderer->geometry_framebuffer, extent);
    while (object < end) {
        Material material = object->material;
        begin_label(frame, material_labels[material]);
        bind_pipeline(frame, (PipelineId)material);
        for (; object < end && object->material == material; object++)
            draw_object(frame, object, 0);
        end_label(frame);
    }
    end_pass(frame);
}

static void find_occlusion(const Frame *frame)
{
    const KitImage *image = &frame->renderer->targets[TARGET_OCCLUSION];
    begin_label(frame, "Ambient occlusion");
    kit_transition(frame->commands, image->handle, image->aspect, VK_IMAGE_LAYOUT_UNDEFINED,
                   VK_IMAGE_LAYOUT_GENERAL);
    dispatch(frame, PIPELINE_OCCLUSION, (image->extent.width + 7) / 8,
             (image->extent.height + 7) / 8, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT);
    end_label(frame);
}

static void draw_lighting(const Frame *frame, VkExtent2D extent)
{
    begin_pass(frame, "Lighting", PASS_LIGHTING, frame->renderer->light_framebuffers[0], extent);
    draw_triangles(frame, PIPELINE_LIGHTING, 1);
    draw_triangles(frame, PIPELINE_EMBERS, EMBERS);
    end_pass(frame);
}

static void blur_level(const Frame *frame, int from, int to)
{
    const Renderer *renderer = frame->renderer;
    bool down = to > from;
    float threshold = from == 0 ? BLOOM_THRESHOLD : 0;
    char label[32];
    g_snprintf(label, sizeof label, "%s to 1/%d", down ? "Down" : "Up", 1 << to);
    begin_pass(frame, label, down ? PASS_BLOOM_DOWN : PASS_BLOOM_UP,
               renderer->light_framebuffers[to], renderer->targets[TARGET_LIGHT + to].extent);
    bind_set(frame, VK_PIPELINE_BIND_POINT_GRAPHICS, renderer->bloom_layout,
             &renderer->bloom_sources[from]);
    vkCmdPushConstants(frame->commands, renderer->bloom_layout, VK_SHADER_STAGE_ALL, 0,
                       sizeof threshold, &threshold);
    draw_triangles(frame, down ? PIPELINE_BLOOM_DOWN : PIPELINE_BLOOM_UP, 1);
    end_pass(frame);
}

static void draw_post(const Frame *frame, VkFramebuffer output, VkExtent2D extent)
{
    const Renderer *renderer = frame->renderer;
    begin_label(frame, "Post");
    begin_label(frame, "Bloom");
    for (int level = 0; level < BLOOM_LEVELS; level++)
        blur_level(frame, level, level + 1);
    for (int level = BLOOM_LEVELS; level > 1; level--)
        blur_level(frame, level, level - 1);
    end_label(frame);

    begin_pass(frame, "Tone mapping", PASS_OUTPUT, output, extent);
    bind_set(frame, VK_PIPELINE_BIND_POINT_GRAPHICS, renderer->layout, &renderer->set);
    draw_triangles(frame, PIPELINE_TONE_MAP, 1);
    end_pass(frame);
    end_label(frame);
}

void renderer_record(Renderer *renderer, VkCommandBuffer commands, const Scene *scene,
                     VkFramebuffer output)
{
    const Frame frame = {renderer, scene, commands};
    VkExtent2D extent = renderer->targets[TARGET_LIGHT].extent;

    upload(&frame);
    renderer->uploaded = true;
    simulate_embers(&frame);

    bind_set(&frame, VK_PIPELINE_BIND_POINT_GRAPHICS, renderer->layout, &renderer->set);
    vkCmdBindVertexBuffers(commands, 0, 1, &renderer->geometry.handle, &(VkDeviceSize){0});
    vkCmdBindIndexBuffer(commands, renderer->geometry.handle, renderer->index_offset_bytes,
                         VK_INDEX_TYPE_UINT16);
    draw_shadows(&frame);
    draw_geometry(&frame, extent);
    find_occlusion(&frame);
    draw_lighting(&frame, extent);
    draw_post(&frame, output, extent);
}
