/* Draws a timeline. The cost follows the pixels, not the number of spans behind them.
 *
 * The painter's thread. */
#pragma once

#include "widgets/paint/painter.h"
#include "widgets/paint/timeline-layout.h"

/* The frames that lie in selected_frames are marked, and so is their work; it may be empty. */
void drt_paint_timeline(DrtPainter *painter, cairo_t *cr, const DrtTimelineLayout *layout,
                        DrtTimeRange selected_frames);
