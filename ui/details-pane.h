/* All that is known of the selection: an event, a range of frames, or a frame. Main thread. */
#pragma once

#include "ui/pane.h"

#define DRT_TYPE_DETAILS_PANE (drt_details_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtDetailsPane, drt_details_pane, DRT, DETAILS_PANE, DrtPane)
