/* The frame strip over a document's frames. Main thread. */
#pragma once

#include "ui/pane.h"
#include "widgets/paint/axis.h"

#define DRT_TYPE_STRIP_PANE (drt_strip_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtStripPane, drt_strip_pane, DRT, STRIP_PANE, DrtPane)

/* Marks the frames that the timeline shows. */
void drt_strip_pane_set_visible_range(DrtStripPane *self, DrtTimeRange range);
