/* Large sessions for timing the pages. Each replaces the file, and aborts on failure. */
#pragma once

#include "tests/engine/session/generate.h"

/* At a scale of 1: 9,000 frames with a barrier each, a million resources, of which one in
 * `kept_every` is never destroyed, and an hour's samples of two heaps. */
void drt_generate_with_memory(const char *path, double scale, uint32_t draws, int64_t kept_every);

/* Every pipeline has details. */
void drt_generate_with_pipelines(const char *path, const DrtGenerateOptions *options,
                                 uint32_t frames);
