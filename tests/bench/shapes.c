#include "tests/bench/shapes.h"

#include <glib.h>

/* clang-format off */
const Shape shapes[SHAPE_COUNT] = {
    [SHAPE_GAME_LIKE] = {
        "game-like", "2,000 draws of 1 us, a pipeline bind every 8",
        .commands = 2000, .buffers = 1, .submits = 1, .bind_every = 8, .is_default = true,
        .target_ns = 1000, .cost_from = &shapes[SHAPE_GAME_LIKE],
    },
    [SHAPE_TINY] = {
        "tiny", "10,000 near-empty draws, a bind every 8",
        .commands = 10000, .buffers = 1, .submits = 1, .bind_every = 8, .is_default = true,
    },
    [SHAPE_OVERLAP] = {
        "overlap", "500 small independent dispatches, each 10 us when alone",
        .commands = 500, .buffers = 1, .submits = 1, .bind_every = 500, .is_default = true,
        .is_compute = true, .target_ns = 10000, .cost_from = &shapes[SHAPE_OVERLAP],
    },
    [SHAPE_HEAVY] = {
        "heavy", "one heavy draw among 63 light ones",
        .commands = 64, .buffers = 1, .submits = 1, .bind_every = 8, .is_default = true,
        .heavy_index = 37, .cost_from = &shapes[SHAPE_GAME_LIKE],
    },
    [SHAPE_MANY_BUFFERS] = {
        "many-buffers", "2,000 command buffers, each with a pass of one draw",
        .commands = 2000, .buffers = 2000, .submits = 1, .bind_every = 1,
    },
    [SHAPE_MANY_SUBMITS] = {
        "many-submits", "100 submits, each with a pass of four draws",
        .commands = 400, .buffers = 100, .submits = 100, .bind_every = 4,
    },
    [SHAPE_HUGE_PASS] = {
        "huge-pass", "100,000 near-empty draws in one pass",
        .commands = 100000, .buffers = 1, .submits = 1, .bind_every = 8,
    },
    [SHAPE_MANY_PIPELINES] = {
        "many-pipelines", "game-like, with 50,000 pipelines taking turns",
        .commands = 2000, .buffers = 1, .submits = 1, .bind_every = 8, .pipelines = 50000,
        .cost_from = &shapes[SHAPE_GAME_LIKE],
    },
    [SHAPE_NEW_LABELS] = {
        "new-labels", "game-like, with a label that was never seen before around each draw",
        .commands = 2000, .buffers = 1, .submits = 1, .bind_every = 8, .has_new_labels = true,
        .cost_from = &shapes[SHAPE_GAME_LIKE],
    },
    [SHAPE_ONE_DRAW] = {
        "one-draw", "one near-empty draw, for very many frames",
        .commands = 1, .buffers = 1, .submits = 1, .bind_every = 1,
    },
    [SHAPE_PRESENTING] = {
        "presenting", "game-like, presenting to an X11 window; beside the overlay layers",
        .commands = 2000, .buffers = 1, .submits = 1, .bind_every = 8, .presents = true,
        .cost_from = &shapes[SHAPE_GAME_LIKE],
    },
    [SHAPE_CPU_1] = {
        "cpu-1", "4,000 draws, a bind before each, on one thread",
        .commands = 4000, .buffers = 1, .submits = 1, .bind_every = 1, .measures_cpu = true,
    },
    [SHAPE_CPU_8] = {
        "cpu-8", "4,000 draws, a bind before each, shared by 8 threads",
        .commands = 4000, .buffers = 8, .submits = 1, .bind_every = 1, .measures_cpu = true,
        .threaded = true,
    },
    [SHAPE_GL_GAME_LIKE] = {
        "gl-game-like", "game-like, with OpenGL",
        .commands = 2000, .bind_every = 8, .is_opengl = true, .is_default = true,
        .target_ns = 1000, .cost_from = &shapes[SHAPE_GL_GAME_LIKE],
    },
    [SHAPE_GL_TINY] = {
        "gl-tiny", "tiny, with OpenGL",
        .commands = 10000, .bind_every = 8, .is_opengl = true,
    },
    [SHAPE_GL_HEAVY] = {
        "gl-heavy", "heavy, with OpenGL",
        .commands = 64, .bind_every = 8, .is_opengl = true,
        .heavy_index = 37, .cost_from = &shapes[SHAPE_GL_GAME_LIKE],
    },
};
/* clang-format on */

const Shape *shape_find(const char *name)
{
    for (ShapeId id = 0; id < SHAPE_COUNT; id++)
        if (g_str_equal(shapes[id].name, name))
            return &shapes[id];
    return NULL;
}

char *shapes_describe(void)
{
    GString *text = g_string_new("Shapes (* marks those that the benchmark runs by default):\n");
    for (ShapeId id = 0; id < SHAPE_COUNT; id++)
        g_string_append_printf(text, "  %c %-16s%s\n", shapes[id].is_default ? '*' : ' ',
                               shapes[id].name, shapes[id].description);
    return g_string_free(text, FALSE);
}
