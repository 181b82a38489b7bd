#include "app/demo/renderer.h"

#include <string.h>

#include "bloom.frag.h"
#include "cloth.frag.h"
#include "embers.comp.h"
#include "embers.frag.h"
#include "embers.vert.h"
#include "foliage.frag.h"
#include "house.frag.h"
#include "lighthouse.frag.h"
#include "lighting.frag.h"
#include "object.vert.h"
#include "occlusion.comp.h"
#include "screen.vert.h"
#include "shadow.vert.h"
#include "stone.frag.h"
#include "terrain.frag.h"
#include "tonemap.frag.h"
#include "water.frag.h"

#define READABLE VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
#define CLEAR VK_ATTACHMENT_LOAD_OP_CLEAR
#define DISCARD VK_ATTACHMENT_LOAD_OP_DONT_CARE

#define MATERIAL(name, code)                                                                       \
    {                                                                                              \
        name, PASS_GEOMETRY, .vertex = KIT_CODE(object_vert), KIT_CODE(code)                       \
    }
#define FULL_SCREEN(name, pass, code) name, pass, .vertex = KIT_CODE(screen_vert), KIT_CODE(code)

const KitCode renderer_screen_vertex = KIT_CODE(screen_vert);

static const struct {
    const char *name;
    PassId pass;
    bool additive;
    KitCode vertex, fragment, compute;
} pipelines[PIPELINE_COUNT] = {
    [MATERIAL_HOUSE] = MATERIAL("Plaster and tiles", house_frag),
    [MATERIAL_FOLIAGE] = MATERIAL("Foliage", foliage_frag),
    [MATERIAL_STONE] = MATERIAL("Stone", stone_frag),
    [MATERIAL_LIGHTHOUSE] = MATERIAL("Gloss paint", lighthouse_frag),
    [MATERIAL_CLOTH] = MATERIAL("Cloth", cloth_frag),
    [MATERIAL_TERRAIN] = MATERIAL("Terrain", terrain_frag),
    [MATERIAL_WATER] = MATERIAL("Water", water_frag),
    [PIPELINE_SHADOW] = {"Shadow caster", PASS_SHADOW, .vertex = KIT_CODE(shadow_vert)},
    [PIPELINE_LIGHTING] = {FULL_SCREEN("Sun and sky", PASS_LIGHTING, lighting_frag)},
    [PIPELINE_EMBERS] = {"Embers", PASS_LIGHTING, .vertex = KIT_CODE(embers_vert),
                         KIT_CODE(embers_frag), .additive = true},
    [PIPELINE_BLOOM_DOWN] = {FULL_SCREEN("Bloom downsample", PASS_BLOOM_DOWN, bloom_frag)},
    [PIPELINE_BLOOM_UP] = {FULL_SCREEN("Bloom upsample", PASS_BLOOM_UP, bloom_frag),
                           .additive = true},
    [PIPELINE_TONE_MAP] = {FULL_SCREEN("Tone map and anti-alias", PASS_OUTPUT, tonemap_frag)},
    [PIPELINE_SIMULATE] = {"Ember simulation", .compute = KIT_CODE(embers_comp)},
    [PIPELINE_OCCLUSION] = {"Ambient occlusion", .compute = KIT_CODE(occlusion_comp)},
};

static VkPipeline create_pipeline(const Renderer *renderer, PipelineId id, const KitPassInfo *pass)
{
    if (pipelines[id].compute.words) {
        KitComputeInfo info = {pipelines[id].name, renderer->layout, pipelines[id].compute};
        return kit_create_compute_pipeline(renderer->kit, &info);
    }

    VkPipelineVertexInputStateCreateInfo positions = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){.stride = sizeof(Vec3)},
        .vertexAttributeDescriptionCount = 1,
        .pVertexAttributeDescriptions =
            &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32G32B32_SFLOAT},
    };
    bool is_bloom = id == PIPELINE_BLOOM_DOWN || id == PIPELINE_BLOOM_UP;
    KitGraphicsInfo info = {
        .name = pipelines[id].name,
        .layout = is_bloom ? renderer->bloom_layout : renderer->layout,
        .vertex = pipelines[id].vertex,
        .fragment = pipelines[id].fragment,
        .vertex_input = pass->depth ? &positions : NULL,
        .render_pass = renderer->passes[pipelines[id].pass],
        .depth = pass->depth,
        .cull = pipelines[id].pass == PASS_GEOMETRY ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE,
        .additive = pipelines[id].additive,
    };
    /* The sun's view is not flipped as the camera's is, so its faces wind the other way. */
    if (id == PIPELINE_SHADOW)
        info.cull = VK_CULL_MODE_FRONT_BIT;
    memcpy(info.colors, pass->colors, sizeof info.colors);
    return kit_create_graphics_pipeline(renderer->kit, &info);
}

static void create_passes(Renderer *renderer, VkFormat output_format, VkImageLayout output_layout)
{
    const KitPassInfo passes[PASS_COUNT] = {
        [PASS_SHADOW] = {"Shadow pass", {0}, SHADOW_FORMAT, CLEAR, READABLE},
        [PASS_GEOMETRY] =
            {"Geometry pass", {SURFACE_FORMAT, SURFACE_FORMAT}, DEPTH_FORMAT, CLEAR, READABLE},
        [PASS_LIGHTING] = {"Lighting pass", {LIGHT_FORMAT}, 0, DISCARD, READABLE},
        [PASS_BLOOM_DOWN] = {"Downsample pass", {LIGHT_FORMAT}, 0, DISCARD, READABLE},
        [PASS_BLOOM_UP] =
            {"Upsample pass", {LIGHT_FORMAT}, 0, VK_ATTACHMENT_LOAD_OP_LOAD, READABLE},
        [PASS_OUTPUT] = {"Output pass", {output_format}, 0, DISCARD, output_layout},
    };
    for (PassId id = 0; id < PASS_COUNT; id++)
        renderer->passes[id] = kit_create_render_pass(renderer->kit, &passes[id]);
    for (PipelineId id = 0; id < PIPELINE_COUNT; id++)
        renderer->pipelines[id] = create_pipeline(renderer, id, &passes[pipelines[id].pass]);
}

static VkSampler create_sampler(const Kit *kit, const char *name, VkFilter filter, bool compares)
{
    VkSamplerCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = filter,
        .minFilter = filter,
        .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        .compareEnable = compares,
        .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
    };
    VkSampler sampler;
    KIT_CHECK(vkCreateSampler(kit->device, &info, NULL, &sampler));
    KIT_NAME(kit, SAMPLER, sampler, name);
    return sampler;
}

static void create_bindings(Renderer *renderer)
{
    const Kit *kit = renderer->kit;
    const VkDescriptorType sampled = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkDescriptorType types[BINDING_COUNT];
    for (Binding binding = 0; binding < BINDING_COUNT; binding++)
        types[binding] = sampled;
    types[BINDING_FRAME] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    types[BINDING_EMBERS] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    types[BINDING_OCCLUSION_OUT] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    renderer->set = kit_create_set(kit, BINDING_COUNT, types);
    renderer->layout =
        kit_create_layout(kit, renderer->set.layout, sizeof(ObjectConstants) + sizeof(uint32_t));

    for (int level = 0; level <= BLOOM_LEVELS; level++)
        renderer->bloom_sources[level] = kit_create_set(kit, 1, &sampled);
    renderer->bloom_layout =
        kit_create_layout(kit, renderer->bloom_sources[0].layout, sizeof(float));

    renderer->nearest = create_sampler(kit, "Nearest", VK_FILTER_NEAREST, false);
    renderer->linear = create_sampler(kit, "Linear", VK_FILTER_LINEAR, false);
    renderer->comparing = create_sampler(kit, "Shadow comparison", VK_FILTER_LINEAR, true);
}

static KitBuffer create_device_buffer(const Kit *kit, const char *name, VkDeviceSize size_bytes,
                                      VkBufferUsageFlags usage)
{
    KitBufferInfo info = {name, size_bytes, usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT, true};
    return kit_create_buffer(kit, &info);
}

static void create_buffers(Renderer *renderer)
{
    const Kit *kit = renderer->kit;
    Meshes meshes;
    meshes_init(&meshes);
    memcpy(renderer->meshes, meshes.ranges, sizeof meshes.ranges);
    size_t vertex_bytes = meshes.vertices->len * sizeof(Vec3);
    size_t index_bytes = meshes.indices->len * sizeof(uint16_t);
    KitBufferInfo staging = {"Mesh staging", vertex_bytes + index_bytes,
                             VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    renderer->staging = kit_create_buffer(kit, &staging);
    memcpy(renderer->staging.mapped, meshes.vertices->data, vertex_bytes);
    memcpy((char *)renderer->staging.mapped + vertex_bytes, meshes.indices->data, index_bytes);
    renderer->index_offset_bytes = vertex_bytes;
    meshes_finish(&meshes);

    renderer->geometry =
        create_device_buffer(kit, "Meshes", staging.size_bytes,
                             VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    renderer->constants = create_device_buffer(kit, "Frame constants", sizeof(FrameConstants),
                                               VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    renderer->embers = create_device_buffer(kit, "Embers", EMBERS * EMBER_BYTES,
                                            VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    kit_set_buffer(kit, &renderer->set, BINDING_FRAME, renderer->constants.handle);
    kit_set_buffer(kit, &renderer->set, BINDING_EMBERS, renderer->embers.handle);
}

static void create_shadow_maps(Renderer *renderer)
{
    const Kit *kit = renderer->kit;
    KitImageInfo info = {
        .name = "Shadow cascades",
        .extent = {SHADOW_TEXELS, SHADOW_TEXELS},
        .format = SHADOW_FORMAT,
        .usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT,
        .layers = CASCADES,
    };
    renderer->shadows = kit_create_image(kit, &info);
    kit_set_image(kit, &renderer->set, BINDING_SHADOWS, renderer->shadows.view, READABLE,
                  renderer->comparing);
    for (int level = 0; level < CASCADES; level++) {
        g_autofree char *name = g_strdup_printf("Shadow map %d", level);
        VkImageView view = kit_create_view(kit, &renderer->shadows, level, 1);
        KIT_NAME(kit, IMAGE_VIEW, view, name);
        renderer->cascade_views[level] = view;
        renderer->cascade_framebuffers[level] =
            kit_create_framebuffer(kit, renderer->passes[PASS_SHADOW], info.extent, 1, &view);
    }
}

void renderer_init(Renderer *renderer, const Kit *kit, VkFormat output_format,
                   VkImageLayout output_layout)
{
    *renderer = (Renderer){.kit = kit};
    create_bindings(renderer);
    create_passes(renderer, output_format, output_layout);
    create_buffers(renderer);
    create_shadow_maps(renderer);
}

void renderer_finish(Renderer *renderer)
{
    const Kit *kit = renderer->kit;
    renderer_free_targets(renderer);
    for (int level = 0; level < CASCADES; level++) {
        vkDestroyFramebuffer(kit->device, renderer->cascade_framebuffers[level], NULL);
        vkDestroyImageView(kit->device, renderer->cascade_views[level], NULL);
    }
    kit_destroy_image(kit, &renderer->shadows);
    kit_destroy_buffer(kit, &renderer->staging);
    kit_destroy_buffer(kit, &renderer->geometry);
    kit_destroy_buffer(kit, &renderer->constants);
    kit_destroy_buffer(kit, &renderer->embers);
    for (PipelineId id = 0; id < PIPELINE_COUNT; id++)
        vkDestroyPipeline(kit->device, renderer->pipelines[id], NULL);
    for (PassId id = 0; id < PASS_COUNT; id++)
        vkDestroyRenderPass(kit->device, renderer->passes[id], NULL);
    vkDestroySampler(kit->device, renderer->nearest, NULL);
    vkDestroySampler(kit->device, renderer->linear, NULL);
    vkDestroySampler(kit->device, renderer->comparing, NULL);
    vkDestroyPipelineLayout(kit->device, renderer->layout, NULL);
    vkDestroyPipelineLayout(kit->device, renderer->bloom_layout, NULL);
    kit_destroy_set(kit, &renderer->set);
    for (int level = 0; level <= BLOOM_LEVELS; level++)
        kit_destroy_set(kit, &renderer->bloom_sources[level]);
}
