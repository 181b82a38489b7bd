#include "app/demo/mesh.h"

#include <math.h>

#define ISLAND_CELLS 44
#define MAX_RINGS 14

/* An outline, from the bottom up, turned about the vertical axis. It ends at radius 0. The
 * materials tell an object's parts apart by these heights. */
typedef struct {
    uint32_t sides;
    struct {
        float radius, height;
    } rings[MAX_RINGS];
} Outline;

/* clang-format off */
static const Outline outlines[MESH_COUNT] = {
    [MESH_SEA] = {12, {{4000, 0}, {400, 0}, {80, 0}, {0, 0}}},
    [MESH_LIGHTHOUSE] = {24, {{1.4f, -.1f}, {1.4f, .06f}, {1, .08f}, {.62f, .76f}, {.95f, .79f},
                              {.95f, .815f}, {.5f, .815f}, {.5f, .91f}, {.72f, .91f}, {.4f, .97f},
                              {.06f, 1}, {0, 1.08f}}},
    [MESH_BALLOON] = {16, {{.01f, 0}, {.13f, 0}, {.15f, .07f}, {.02f, .07f}, {.02f, .14f},
                           {.17f, .15f}, {.5f, .3f}, {.85f, .48f}, {1, .65f}, {.93f, .8f},
                           {.68f, .92f}, {.35f, .985f}, {0, 1}}},
    [MESH_HOUSE] = {4, {{1, -.8f}, {1, 1}, {1.2f, 1}, {0, 1.55f}}},
    [MESH_TOWER] = {8, {{1, -.4f}, {1, 1}, {1.3f, 1}, {.5f, 1.14f}, {0, 1.42f}}},
    [MESH_PINE] = {6, {{.16f, -.1f}, {.16f, .2f}, {1, .2f}, {.4f, .5f}, {.72f, .48f}, {0, 1}}},
    [MESH_OAK] = {7, {{.14f, -.1f}, {.12f, .2f}, {.75f, .32f}, {1, .58f}, {.68f, .87f}, {0, 1}}},
    [MESH_ROCK] = {5, {{1.1f, -1}, {1, .3f}, {.55f, .9f}, {0, 1}}},
};
/* clang-format on */

float island_height(float x, float z)
{
    float out = hypotf(x, z) / ISLAND_RADIUS;
    float hills = sinf(x * .13f + 1) * cosf(z * .11f) * 2.4f + sinf(x * .27f + z * .21f + 2) * .9f;
    return 9 * expf(-out * out * 14) + 8.5f * (1 - out * out) - 1.5f + hills * fminf(out * 2, 1);
}

static void add_island(GArray *vertices)
{
    const float cell = ISLAND_RADIUS * 2.3f / ISLAND_CELLS;
    for (int row = 0; row <= ISLAND_CELLS; row++) {
        for (int column = 0; column <= ISLAND_CELLS; column++) {
            float x = (ISLAND_CELLS / 2.f - row) * cell;
            float z = (column - ISLAND_CELLS / 2.f) * cell;
            Vec3 vertex = {x, island_height(x, z), z};
            g_array_append_val(vertices, vertex);
        }
    }
}

/* Returns the number of bands between its rings. */
static uint32_t add_outline(GArray *vertices, const Outline *outline)
{
    for (uint32_t ring = 0;; ring++) {
        float radius = outline->rings[ring].radius;
        for (uint32_t side = 0; side <= outline->sides; side++) {
            float angle = 2 * G_PI * (side % outline->sides) / outline->sides;
            Vec3 vertex = {radius * cosf(angle), outline->rings[ring].height, radius * sinf(angle)};
            g_array_append_val(vertices, vertex);
        }
        if (radius == 0)
            return ring;
    }
}

static void add_grid(GArray *indices, uint32_t columns, uint32_t rows)
{
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            uint16_t low = row * (columns + 1) + column;
            uint16_t high = low + columns + 1;
            uint16_t quad[] = {low, high, high + 1, low, high + 1, low + 1};
            g_array_append_vals(indices, quad, G_N_ELEMENTS(quad));
        }
    }
}

void meshes_init(Meshes *meshes)
{
    meshes->vertices = g_array_new(FALSE, FALSE, sizeof(Vec3));
    meshes->indices = g_array_new(FALSE, FALSE, sizeof(uint16_t));
    for (MeshId id = 0; id < MESH_COUNT; id++) {
        MeshRange *range = &meshes->ranges[id];
        range->first_index = meshes->indices->len;
        range->first_vertex = meshes->vertices->len;
        if (id == MESH_ISLAND) {
            add_island(meshes->vertices);
            add_grid(meshes->indices, ISLAND_CELLS, ISLAND_CELLS);
        } else {
            uint32_t bands = add_outline(meshes->vertices, &outlines[id]);
            add_grid(meshes->indices, outlines[id].sides, bands);
        }
        range->index_count = meshes->indices->len - range->first_index;
    }
}

void meshes_finish(Meshes *meshes)
{
    g_array_unref(meshes->vertices);
    g_array_unref(meshes->indices);
}
