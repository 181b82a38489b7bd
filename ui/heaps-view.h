/* The top of the Memory page: for each heap that the program uses, its figures for a span of time,
 * and its graph over the whole stream. A click or a drag in a graph selects frames.
 *
 * Main thread. */
#pragma once

#include "engine/analysis/heaps.h"
#include "ui/pane.h"
#include "widgets/paint/axis.h"

#define DRT_TYPE_HEAPS_VIEW (drt_heaps_view_get_type())
G_DECLARE_FINAL_TYPE(DrtHeapsView, drt_heaps_view, DRT, HEAPS_VIEW, DrtPane)

/* The figures are the peaks of `span`; `mark` is what the graphs point out. */
void drt_heaps_view_show(DrtHeapsView *self, DrtHeaps *heaps, DrtTimeRange span, DrtTimeRange mark);
