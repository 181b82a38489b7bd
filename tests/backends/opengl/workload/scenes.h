/* The OpenGL scenes. What each prints is the same with and without a profiler, and ends with what
 * it executed. */
#pragma once

#include "tests/backends/opengl/workload/stage.h"

#define SCENES(X)                                                                                  \
    X(game)                                                                                        \
    X(game_es)                                                                                     \
    X(heavy)                                                                                       \
    X(heavy_immediate)                                                                             \
    X(programs)                                                                                    \
    X(textures)                                                                                    \
    X(legacy)                                                                                      \
    X(split_list)                                                                                  \
    X(queries)                                                                                     \
    X(slow_es)                                                                                     \
    X(releasing)                                                                                   \
    X(pausing)                                                                                     \
    X(crowded)                                                                                     \
    X(teeming)                                                                                     \
    X(dawdling)                                                                                    \
    X(resting)                                                                                     \
    X(offscreen)                                                                                   \
    X(threads)                                                                                     \
    X(forks)                                                                                       \
    X(endless)                                                                                     \
    X(api)

#define DECLARE_SCENE(name) void scene_##name(void);
SCENES(DECLARE_SCENE)
