/* The session's counters as a list with check boxes: which have a graph and which are pinned to the
 * timeline, or, with the property "for-columns", which are columns of the tree. Main thread. */
#pragma once

#include "ui/pane.h"

#define DRT_TYPE_SHOWN_COUNTERS_PANE (drt_shown_counters_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtShownCountersPane, drt_shown_counters_pane, DRT, SHOWN_COUNTERS_PANE,
                     DrtPane)
