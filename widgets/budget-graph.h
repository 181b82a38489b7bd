/* An amount over time as an area, with a second as a line and their limit as a dashed one.
 *
 * The scale is the first amount's, so that it can be read however far off the limit is. A line that
 * would flatten it is left out. Signal:
 *   "picked" (gint64 start_ns, gint64 end_ns)   a drag, or with equal times a click
 *
 * Main thread. */
#pragma once

#include "widgets/paint/axis.h"
#include "widgets/painted-widget.h"

/* The most of each in a stretch of time, in bytes, and the least of the limit. NaN is no value. */
typedef struct {
    double own;
    double total;
    double limit;
} DrtBudgetLevels;

typedef DrtBudgetLevels (*DrtBudgetSource)(DrtTimeRange time, gpointer data);

#define DRT_TYPE_BUDGET_GRAPH (drt_budget_graph_get_type())
G_DECLARE_FINAL_TYPE(DrtBudgetGraph, drt_budget_graph, DRT, BUDGET_GRAPH, DrtPaintedWidget)

/* Again whenever the source has new values. */
void drt_budget_graph_set_source(DrtBudgetGraph *self, DrtTimeRange range, DrtBudgetSource source,
                                 gpointer data);
void drt_budget_graph_set_selection(DrtBudgetGraph *self, DrtTimeRange selection);
/* The time of the pixel at x. */
DrtTimeRange drt_budget_graph_pick(DrtBudgetGraph *self, double x);
