/* What profiling cost over the selected range or all frames, and how far the times can be trusted.
 *
 * Main thread. */
#pragma once

#include "ui/pane.h"

#define DRT_TYPE_OVERHEAD_PANE (drt_overhead_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtOverheadPane, drt_overhead_pane, DRT, OVERHEAD_PANE, DrtPane)
