/* The benchmark's workloads, as a table that the workload program and the runner both read.
 *
 * Constant data: any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SHAPE_GAME_LIKE,
    SHAPE_TINY,
    SHAPE_OVERLAP,
    SHAPE_HEAVY,
    SHAPE_MANY_BUFFERS,
    SHAPE_MANY_SUBMITS,
    SHAPE_HUGE_PASS,
    SHAPE_MANY_PIPELINES,
    SHAPE_NEW_LABELS,
    SHAPE_ONE_DRAW,
    SHAPE_PRESENTING,
    SHAPE_CPU_1,
    SHAPE_CPU_8,
    SHAPE_GL_GAME_LIKE,
    SHAPE_GL_TINY,
    SHAPE_GL_HEAVY,
    SHAPE_COUNT
} ShapeId;

typedef struct Shape Shape;
struct Shape {
    const char *name;
    const char *description;

    /* In each frame. Each divides the one before. */
    uint32_t commands;
    uint32_t buffers;
    uint32_t submits;

    uint32_t bind_every;
    uint32_t pipelines; /* that take turns, if more than the usual few */
    bool has_new_labels;
    bool presents;
    bool is_compute;
    bool is_opengl;
    uint32_t heavy_index; /* of the one heavy draw; 0 for none */
    bool threaded;        /* each buffer is recorded on a thread of its own */
    bool measures_cpu;    /* its figure is the time to record and submit, not the frame's */
    bool is_default;

    /* A shape with a target has its shaders' cost calibrated so that one command takes that long.
     * Another may borrow that cost. The rest draw next to nothing. */
    uint32_t target_ns;
    const Shape *cost_from;
};

extern const Shape shapes[SHAPE_COUNT];

/* NULL if there is none of that name. */
const Shape *shape_find(const char *name);

/* A paragraph for --help, for g_free(). */
char *shapes_describe(void);
