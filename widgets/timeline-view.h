/* The zoomable timeline. It moves at once, over the scene that it has, and leaves it to its owner
 * to bring a scene that suits the new view. It scrolls vertically in a GtkScrolledWindow.
 *
 * Signals:
 *   "moved" (void)               the user panned or zoomed
 *   "resized" (void)             its width changed
 *   "scrolled" (void)            other tracks may have come into sight
 *   "picked" (const DrtHit *)    a click; NULL on empty space
 *   "activated" (const DrtHit *) a double click, after "picked"
 *
 * Main thread. */
#pragma once

#include "widgets/paint/timeline-layout.h"
#include "widgets/painted-widget.h"

#define DRT_TYPE_TIMELINE_VIEW (drt_timeline_view_get_type())
G_DECLARE_FINAL_TYPE(DrtTimelineView, drt_timeline_view, DRT, TIMELINE_VIEW, DrtPaintedWidget)

void drt_timeline_view_set_scene(DrtTimelineView *self, DrtScene *scene);
/* As in DrtTimelineLayout. */
void drt_timeline_view_set_figures(DrtTimelineView *self, GHashTable *figures);
/* How far the user can go. */
void drt_timeline_view_set_bounds(DrtTimelineView *self, DrtTimeRange bounds);
void drt_timeline_view_set_range(DrtTimelineView *self, DrtTimeRange range);
DrtTimeRange drt_timeline_view_get_range(DrtTimelineView *self);

/* place may be NULL, and frames empty. */
void drt_timeline_view_set_selection(DrtTimelineView *self, const DrtTimelinePlace *place,
                                     DrtTimeRange frames);
/* Scrolls vertically until the selected place shows. */
void drt_timeline_view_scroll_to_selection(DrtTimelineView *self);

/* As the user would. A factor below 1 zooms in, at the pointer if it is over the timeline. Pan is
 * in widths of the view, and scroll in lanes. */
void drt_timeline_view_zoom(DrtTimelineView *self, double factor);
void drt_timeline_view_pan(DrtTimelineView *self, double widths);

/* What one press of a key passes to those. */
#define DRT_KEY_ZOOM 1.4
#define DRT_KEY_PAN 0.15
void drt_timeline_view_scroll(DrtTimelineView *self, double lanes);

/* Valid until the scene changes. */
DrtTimelineLayout drt_timeline_view_get_layout(DrtTimelineView *self);
