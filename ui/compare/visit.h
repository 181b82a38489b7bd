/* Leads from a row of a comparison to the timeline of one of its runs. Main thread. */
#pragma once

#include "engine/analysis/compare/comparison.h"

/* In a tab of the widget's window. The row has a value on that side. */
void drt_visit_change(gpointer widget, const DrtComparison *comparison, const DrtChange *change,
                      DrtSide side);
