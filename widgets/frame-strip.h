/* All frames as bars. A click picks the longest frame under the pointer, a drag a range.
 *
 * Signals:
 *   "frames-picked" (guint first, guint count)   also while a drag goes on
 *
 * Main thread. */
#pragma once

#include "widgets/paint/strip-paint.h"
#include "widgets/painted-widget.h"

#define DRT_TYPE_FRAME_STRIP (drt_frame_strip_get_type())
G_DECLARE_FINAL_TYPE(DrtFrameStrip, drt_frame_strip, DRT, FRAME_STRIP, DrtPaintedWidget)

/* Shares all frames among at most `capacity` columns, and returns how many it filled. */
typedef guint (*DrtStripSource)(DrtStripColumn *columns, guint capacity, gpointer data);

/* Call it again when the frames have changed. */
void drt_frame_strip_set_source(DrtFrameStrip *self, DrtStripSource source, gpointer data);

/* The frame being inspected, the range around it, and what the timeline shows. Each may be empty.
 */
void drt_frame_strip_set_marks(DrtFrameStrip *self, DrtFrameRange current, DrtFrameRange selected,
                               DrtFrameRange visible);

/* The nearest column, until the strip changes; NULL without frames. */
const DrtStripColumn *drt_frame_strip_pick(DrtFrameStrip *self, double x);
