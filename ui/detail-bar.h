/* The line above the tree that says which kind of auto mode's frames it shows, and leads from a
 * plain frame to the nearest detail frame. Main thread. */
#pragma once

#include "ui/pane.h"

#define DRT_TYPE_DETAIL_BAR (drt_detail_bar_get_type())
G_DECLARE_FINAL_TYPE(DrtDetailBar, drt_detail_bar, DRT, DETAIL_BAR, DrtPane)
