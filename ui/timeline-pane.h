/* The timeline over a document: fetches scenes for the view, and shares the selection. It shows
 * the tracks under the pinned graphs, or all the graphs instead, on one axis.
 *
 * Signals:
 *   "range-changed" (void)
 *
 * Main thread. */
#pragma once

#include "ui/pane.h"
#include "widgets/timeline-view.h"

#define DRT_TYPE_TIMELINE_PANE (drt_timeline_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtTimelinePane, drt_timeline_pane, DRT, TIMELINE_PANE, DrtPane)

DrtTimelineView *drt_timeline_pane_get_view(DrtTimelinePane *self);
void drt_timeline_pane_fit_selection(DrtTimelinePane *self);
void drt_timeline_pane_fit_all(DrtTimelinePane *self);
void drt_timeline_pane_show_graphs(DrtTimelinePane *self, gboolean graphs_only);
