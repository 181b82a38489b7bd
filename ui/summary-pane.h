/* The bar above the frames: what was recorded, the choice of stream, the main figures, and the
 * state of the recording. Main thread. */
#pragma once

#include "ui/pane.h"

#define DRT_TYPE_SUMMARY_PANE (drt_summary_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtSummaryPane, drt_summary_pane, DRT, SUMMARY_PANE, DrtPane)
