/* The demo's deferred renderer. renderer.c makes what lasts, targets.c what depends on the size of
 * the picture, and frame.c records a frame.
 *
 * One thread at a time. */
#pragma once

#include "app/demo/kit/kit.h"
#include "app/demo/scene.h"

#define BLOOM_LEVELS 4
#define EMBERS 512
#define EMBER_BYTES 32

/* Besides the scene's: lighting, embers, bloom down and back up, tone mapping. */
#define RENDERER_OWN_DRAWS (2 + 2 * BLOOM_LEVELS - 1 + 1)

#define SHADOW_FORMAT VK_FORMAT_D16_UNORM
#define SURFACE_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT
#define LIGHT_FORMAT VK_FORMAT_R16G16B16A16_SFLOAT

typedef enum {
    PASS_SHADOW,
    PASS_GEOMETRY,
    PASS_LIGHTING,
    PASS_BLOOM_DOWN,
    PASS_BLOOM_UP,
    PASS_OUTPUT,
    PASS_COUNT
} PassId;

/* The materials' pipelines come first, numbered as the materials are. */
typedef enum {
    PIPELINE_SHADOW = MATERIAL_COUNT,
    PIPELINE_LIGHTING,
    PIPELINE_EMBERS,
    PIPELINE_BLOOM_DOWN,
    PIPELINE_BLOOM_UP,
    PIPELINE_TONE_MAP,
    PIPELINE_SIMULATE,
    PIPELINE_OCCLUSION,
    PIPELINE_COUNT
} PipelineId;

/* The shaders know these numbers. */
typedef enum {
    BINDING_FRAME,
    BINDING_EMBERS,
    BINDING_SHADOWS,
    BINDING_ALBEDO,
    BINDING_NORMALS,
    BINDING_DEPTH,
    BINDING_OCCLUSION_OUT,
    BINDING_OCCLUSION,
    BINDING_LIGHT,
    BINDING_BLOOM,
    BINDING_COUNT
} Binding;

typedef enum {
    TARGET_ALBEDO,
    TARGET_NORMALS,
    TARGET_DEPTH,
    TARGET_OCCLUSION,
    TARGET_LIGHT, /* level 0 of the bloom pyramid; the others follow */
    TARGET_COUNT = TARGET_LIGHT + 1 + BLOOM_LEVELS
} TargetId;

typedef struct {
    const Kit *kit;
    VkRenderPass passes[PASS_COUNT];
    VkPipeline pipelines[PIPELINE_COUNT];
    VkSampler nearest, linear, comparing;
    KitSet set;
    VkPipelineLayout layout;
    KitSet bloom_sources[1 + BLOOM_LEVELS];
    VkPipelineLayout bloom_layout;

    MeshRange meshes[MESH_COUNT];
    KitBuffer staging, geometry; /* vertices, then indices */
    VkDeviceSize index_offset_bytes;
    bool uploaded;
    KitBuffer constants, embers;

    KitImage shadows;
    VkImageView cascade_views[CASCADES];
    VkFramebuffer cascade_framebuffers[CASCADES];

    KitImage targets[TARGET_COUNT];
    VkFramebuffer geometry_framebuffer;
    VkFramebuffer light_framebuffers[1 + BLOOM_LEVELS];
} Renderer;

/* The vertex shader of one triangle that covers the picture. */
extern const KitCode renderer_screen_vertex;

void renderer_init(Renderer *renderer, const Kit *kit, VkFormat output_format,
                   VkImageLayout output_layout);
void renderer_finish(Renderer *renderer);

/* Both need an idle device. */
void renderer_resize(Renderer *renderer, VkExtent2D extent);
void renderer_free_targets(Renderer *renderer);

/* `output` is a framebuffer of PASS_OUTPUT, of the size last set. */
void renderer_record(Renderer *renderer, VkCommandBuffer commands, const Scene *scene,
                     VkFramebuffer output);
