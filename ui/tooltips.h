/* What the frame strip and the timeline say about the thing under the pointer: plain text, in
 * lines. Any thread. */
#pragma once

#include "engine/session/timeline.h"

char *drt_tooltip_for_frames(const DrtFrameList *frames, uint32_t first, uint32_t count);
char *drt_tooltip_for_slice(const DrtSlice *slice);
char *drt_tooltip_for_gap(uint64_t dropped_events);
char *drt_tooltip_for_mark(const char *text);
