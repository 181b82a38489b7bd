/* Finds the heavy draw's time in an exported session. A pure function: any thread. */
#pragma once

#include "tests/bench/shapes.h"

/* Its median over the frames after the warm-up, or NAN unless it was timed in each of them. */
double heavy_median_ns(const char *csv, const Shape *shape, uint32_t warm_up, uint32_t frames);
