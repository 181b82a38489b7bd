/* Finding auto mode's detail frames. Start-up, unfinished and trimmed ones do not count.
 *
 * Pure functions: any thread. Each gives DRT_NO_FRAME if there is none. */
#pragma once

#include "engine/session/frame-list.h"

/* Whether per-draw timing made its frame time longer than the program's own. */
static inline bool drt_frame_is_slowed(const DrtFrameTime *frame)
{
    return frame->flags & DRT_FRAME_SLOWED;
}

/* The first from `from` towards `to`, with both, as far as they exist. */
uint32_t drt_find_detail_frame(const DrtFrameList *frames, int64_t from, int64_t to);
/* Of two as near, the earlier. */
uint32_t drt_find_nearest_detail_frame(const DrtFrameList *frames, uint32_t number);
