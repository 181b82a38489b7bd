/* A comparison's tree of differences, and the charts of the row that is selected. Main thread. */
#pragma once

#include "engine/analysis/compare/comparison.h"

#include <adwaita.h>

#define DRT_TYPE_CHANGES_VIEW (drt_changes_view_get_type())
G_DECLARE_FINAL_TYPE(DrtChangesView, drt_changes_view, DRT, CHANGES_VIEW, AdwBin)

/* Takes the comparison. */
void drt_changes_view_show(DrtChangesView *self, DrtComparison *comparison);
/* Or NULL. */
const DrtComparison *drt_changes_view_get_comparison(DrtChangesView *self);
