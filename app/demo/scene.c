#include "app/demo/scene.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#define BALLOONS 7
#define GOLDEN_ANGLE 2.399963

static const Vec3 sky_up = {0, 1, 0};
static const Vec3 paints[] = {
    {.85f, .78f, .64f}, {.85f, .82f, .78f}, {.82f, .55f, .22f},
    {.75f, .36f, .26f}, {.85f, .72f, .48f}, {.36f, .52f, .62f},
};
static const Vec3 leaves[] = {
    {.05f, .17f, .05f},
    {.09f, .24f, .05f},
    {.20f, .30f, .04f},
    {.55f, .26f, .03f},
};
static const Vec3 dyes[] = {
    {.75f, .05f, .04f},
    {.03f, .30f, .50f},
    {.85f, .35f, .02f},
    {.30f, .07f, .42f},
};

static float dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static Vec3 cross(Vec3 a, Vec3 b)
{
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static Vec3 step(Vec3 from, Vec3 direction, float length)
{
    return (Vec3){from.x + direction.x * length, from.y + direction.y * length,
                  from.z + direction.z * length};
}

static Vec3 normalize(Vec3 v)
{
    return step((Vec3){0}, v, 1 / sqrtf(dot(v, v)));
}

static Object make_object(MeshId mesh, Material material, float width, float height, Vec3 color)
{
    return (Object){
        .constants = {.scale = {width, height, width}, .color = color},
        .mesh = mesh,
        .material = material,
        .radius = hypotf(width, height * 1.55f),
    };
}

/* Rocks on the shore, and inland quarters of town between woods. */
static Object choose_prop(GRand *dice, Vec3 at, float size)
{
    float roll = g_rand_double(dice);
    float vary = g_rand_double_range(dice, .8, 1.25);
    float town = sinf(at.x * .12f + .5f) * sinf(at.z * .13f + 1) + roll * .7f;
    Vec3 paint = paints[g_rand_int_range(dice, 0, G_N_ELEMENTS(paints))];
    size *= vary;

    if (at.y < .9f)
        return make_object(MESH_ROCK, MATERIAL_STONE, size * (.4f + roll * .6f), size * roll,
                           (Vec3){.27f, .24f, .23f});
    if (town > .3f && roll > .96f)
        return make_object(MESH_TOWER, MATERIAL_HOUSE, size * .8f, size * 4.2f, paint);
    if (town > .3f)
        return make_object(MESH_HOUSE, MATERIAL_HOUSE, size * 1.15f, size * (1 + roll), paint);

    bool is_oak = g_rand_int_range(dice, 0, 3) == 0;
    Vec3 green = leaves[g_rand_int_range(dice, 0, 2) + (is_oak ? 2 : 0)];
    Object tree = make_object(is_oak ? MESH_OAK : MESH_PINE, MATERIAL_FOLIAGE, size * 1.1f,
                              size * (is_oak ? 2.4f : 3.8f), green);
    tree.constants.sway = .05f;
    return tree;
}

static int compare_objects(const void *a, const void *b)
{
    const Object *left = a, *right = b;
    if (left->material != right->material)
        return (int)left->material - (int)right->material;
    return (int)left->constants.seed - (int)right->constants.seed;
}

static void populate(Scene *scene)
{
    Object *objects = scene->objects;
    uint32_t count = 0;
    objects[count++] = make_object(MESH_SEA, MATERIAL_WATER, 1, 1, (Vec3){0});
    objects[count] = make_object(MESH_ISLAND, MATERIAL_TERRAIN, 1, 1, (Vec3){0});
    objects[count++].radius = ISLAND_RADIUS * 2;
    objects[count] = make_object(MESH_LIGHTHOUSE, MATERIAL_LIGHTHOUSE, 2.5f, 17, dyes[0]);
    objects[count++].constants.position.y = island_height(0, 0);
    for (uint32_t i = 0; i < BALLOONS; i++)
        objects[count++] =
            make_object(MESH_BALLOON, MATERIAL_CLOTH, 2.5f, 6.8f, dyes[i % G_N_ELEMENTS(dyes)]);

    /* The island keeps its size, so more props are smaller props. */
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    uint32_t props = scene->object_count - count;
    float size = fminf(33 / sqrtf(props), 2);
    for (uint32_t i = 0; i < props; i++) {
        float out = ISLAND_RADIUS * .93f * sqrtf(.02f + .98f * i / props);
        double angle = i * GOLDEN_ANGLE;
        Vec3 at = {out * cos(angle), 0, out * sin(angle)};
        at.y = fmaxf(island_height(at.x, at.z), 0);
        objects[count] = choose_prop(dice, at, size);
        objects[count].constants.position = at;
        objects[count++].constants.turn = fmod(angle + G_PI / 4, 2 * G_PI);
    }

    for (uint32_t i = 0; i < count; i++)
        objects[i].constants.seed = i;
    qsort(objects, count, sizeof *objects, compare_objects);
}

void scene_init(Scene *scene, uint32_t draws)
{
    *scene = (Scene){.object_count = draws / 3};
    scene->objects = g_new0(Object, scene->object_count);
    populate(scene);

    /* Everything but the sea casts a shadow in the last cascade; the nearer two share the rest. */
    uint32_t casters = scene->object_count - 1;
    uint32_t rest = draws - scene->object_count - casters;
    const uint32_t counts[CASCADES] = {rest / 3, rest - rest / 3, casters};
    for (int level = 0; level < CASCADES; level++) {
        scene->cascades[level].count = counts[level];
        scene->cascades[level].casters = g_new(Caster, casters);
        for (uint32_t i = 0; i < casters; i++)
            scene->cascades[level].casters[i] = (Caster){.object = i};
    }

    FrameConstants *frame = &scene->frame;
    frame->sun.xyz = normalize((Vec3){-.9f, .3f, .25f});
    frame->sun_right.xyz = normalize(cross(sky_up, frame->sun.xyz));
    frame->sun_up.xyz = cross(frame->sun.xyz, frame->sun_right.xyz);
}

void scene_set_load(Scene *scene, float load, float occlusion_load)
{
    scene->frame.sun.w = load;
    scene->frame.sun_up.w = occlusion_load;
}

void scene_finish(Scene *scene)
{
    for (int level = 0; level < CASCADES; level++)
        g_free(scene->cascades[level].casters);
    g_free(scene->objects);
}

static void fly_balloons(Scene *scene, double time_s)
{
    uint32_t balloon = 0;
    for (uint32_t i = 0; i < scene->object_count; i++) {
        if (scene->objects[i].mesh != MESH_BALLOON)
            continue;
        double angle = balloon * GOLDEN_ANGLE - time_s * .03;
        float out = 20 + 4.5f * balloon;
        float height = 22 + 4 * (balloon % 3) + 1.5 * sin(time_s * .4 + balloon);
        scene->objects[i].constants.position = (Vec3){out * cos(angle), height, out * sin(angle)};
        balloon++;
    }
}

static int compare_casters(const void *a, const void *b)
{
    const Caster *left = a, *right = b;
    return (left->distance > right->distance) - (left->distance < right->distance);
}

/* A cascade draws a fixed number of casters, those nearest its centre as the sun sees them, and
 * is usable as far as the first that it leaves out. */
static void fit_cascade(Scene *scene, int level, Vec3 centre, float half_size)
{
    FrameConstants *frame = &scene->frame;
    /* Moving by whole texels keeps shadow edges from crawling. */
    float texel = 2 * half_size / SHADOW_TEXELS;
    float x = roundf(dot(centre, frame->sun_right.xyz) / texel) * texel;
    float y = roundf(dot(centre, frame->sun_up.xyz) / texel) * texel;
    frame->cascades[level] = (Vec4){{x, y, half_size}, half_size * .98f};

    Caster *casters = scene->cascades[level].casters;
    uint32_t all = scene->object_count - 1, drawn = scene->cascades[level].count;
    if (drawn == all)
        return;
    for (uint32_t i = 0; i < all; i++) {
        const Object *object = &scene->objects[casters[i].object];
        Vec3 at = object->constants.position;
        casters[i].distance =
            hypotf(dot(at, frame->sun_right.xyz) - x, dot(at, frame->sun_up.xyz) - y) -
            object->radius;
    }
    qsort(casters, all, sizeof *casters, compare_casters);
    frame->cascades[level].w = fminf(frame->cascades[level].w, casters[drawn].distance);
}

void scene_advance(Scene *scene, double time_s, float aspect)
{
    const float view_tangent = .42f;
    FrameConstants *frame = &scene->frame;
    double angle = 1.75 + time_s * .06;
    float out = 88 + 6 * sin(time_s * .11);
    Vec3 eye = {out * cos(angle), 26 + 4 * sin(time_s * .17), out * sin(angle)};
    Vec3 forward = normalize(step((Vec3){0, 9, 0}, eye, -1));
    Vec3 right = normalize(cross(forward, sky_up));

    frame->forward = (Vec4){forward, CLAMP(time_s - frame->eye.w, 0, .5)};
    frame->eye = (Vec4){eye, time_s};
    frame->right = (Vec4){right, view_tangent * aspect};
    frame->up = (Vec4){cross(right, forward), view_tangent};

    fly_balloons(scene, time_s);
    fit_cascade(scene, 0, (Vec3){eye.x * .36f, 4, eye.z * .36f}, 18);
    fit_cascade(scene, 1, (Vec3){eye.x * .2f, 6, eye.z * .2f}, 36);
    fit_cascade(scene, 2, (Vec3){0, 10, 0}, 66);
}
