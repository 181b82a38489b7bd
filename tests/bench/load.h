/* Draws one shape with Vulkan, frame after frame: re-recorded each time, with two frames in flight.
 *
 * Call it from one thread; it starts its own for a threaded shape. */
#pragma once

#include "tests/bench/screen.h"
#include "tests/bench/workload.h"

typedef struct Load Load;

/* As in workload.h. The screen may be NULL. */
Load *load_new(const Kit *kit, const Shape *shape, Screen *screen, bool timestamps);
void load_free(Load *load);
LoadTimes load_run(Load *load, uint32_t cost, uint32_t warm_up, uint32_t frames);
