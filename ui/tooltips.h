/* What the frame strip and the timeline say about the thing under the pointer: plain text, in
 * lines. Any thread. */
#pragma once

#include "ui/session-scene.h"

char *drt_tooltip_for_frames(const DrtFrameList *frames, uint32_t first, uint32_t count);
/* The layout is of that scene. NULL where there is nothing to say. */
char *drt_tooltip_for_timeline(const DrtSessionScene *scene, const DrtFrameList *frames,
                               const DrtTimelineLayout *layout, int x, int y);
char *drt_tooltip_for_mark(const char *text);
