/* What the demo shows: an island town at sunset, a camera that circles it, and which objects each
 * shadow cascade draws. It knows no Vulkan.
 *
 * One thread at a time. */
#pragma once

#include "app/demo/mesh.h"

#define CASCADES 3
#define SHADOW_TEXELS 768

typedef enum {
    MATERIAL_HOUSE,
    MATERIAL_FOLIAGE,
    MATERIAL_STONE,
    MATERIAL_LIGHTHOUSE,
    MATERIAL_CLOTH,
    MATERIAL_TERRAIN,
    MATERIAL_WATER,
    MATERIAL_COUNT
} Material;

typedef struct {
    Vec3 xyz;
    float w;
} Vec4;

/* shaders/common.glsl describes the fields. */
typedef struct {
    Vec4 eye, right, up, forward;
    Vec4 sun_right, sun_up, sun;
    Vec4 cascades[CASCADES];
} FrameConstants;

typedef struct {
    Vec3 position;
    float turn;
    Vec3 scale;
    float sway;
    Vec3 color;
    uint32_t seed;
} ObjectConstants;

typedef struct {
    ObjectConstants constants;
    MeshId mesh;
    Material material;
    float radius; /* about its position */
} Object;

typedef struct {
    float distance;
    uint32_t object;
} Caster;

typedef struct {
    Object *objects; /* ordered by material, so the sea is last */
    uint32_t object_count;
    struct {
        Caster *casters;
        uint32_t count;
    } cascades[CASCADES];
    FrameConstants frame;
} Scene;

/* The objects and the cascades' casters come to exactly `draws`, which is at least 50. */
void scene_init(Scene *scene, uint32_t draws);
void scene_finish(Scene *scene);
void scene_set_load(Scene *scene, float load, float occlusion_load);
void scene_advance(Scene *scene, double time_s, float aspect);
