/* The list of a session's marks, in which they are visited, named and removed. Main thread. */
#pragma once

#include "ui/pane.h"

#define DRT_TYPE_MARKS_PANE (drt_marks_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtMarksPane, drt_marks_pane, DRT, MARKS_PANE, DrtPane)

/* Marks the selection of any pane's document; while it is being recorded, this moment. */
void drt_pane_add_mark(gpointer pane);
/* Selects the frame of the first mark after the inspected frame (1), or the last before it (-1). */
void drt_pane_step_to_mark(gpointer pane, int direction);
