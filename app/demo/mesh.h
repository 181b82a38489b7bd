/* The demo's meshes, generated into one array of vertices and one of indices. Shading is flat, so
 * a vertex is only a position.
 *
 * Pure functions: any thread. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define ISLAND_RADIUS 50.0f

typedef struct {
    float x, y, z;
} Vec3;

typedef enum {
    MESH_ISLAND,
    MESH_SEA,
    MESH_LIGHTHOUSE,
    MESH_BALLOON,
    MESH_HOUSE,
    MESH_TOWER,
    MESH_PINE,
    MESH_OAK,
    MESH_ROCK,
    MESH_COUNT
} MeshId;

typedef struct {
    uint32_t first_index;
    uint32_t index_count;
    int32_t first_vertex;
} MeshRange;

typedef struct {
    GArray *vertices; /* Vec3 */
    GArray *indices;  /* uint16_t */
    MeshRange ranges[MESH_COUNT];
} Meshes;

void meshes_init(Meshes *meshes);
void meshes_finish(Meshes *meshes);

/* The sea is at 0. */
float island_height(float x, float z);
