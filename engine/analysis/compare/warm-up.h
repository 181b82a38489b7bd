/* Finds how long a run takes to settle, by its frame times and GPU times.
 *
 * Pure functions: any thread. */
#pragma once

#include "engine/session/frame-list.h"

/* In frames. */
typedef struct {
    uint32_t needed;
    uint32_t most; /* beyond this, whatever happens is the program's own course */
} DrtWarmUp;

/* Of `count` frames from `first`, which exist. */
DrtWarmUp drt_find_warm_up(const DrtFrameList *frames, uint32_t first, uint32_t count);
