/* A small chart of stacked columns, with labelled ticks below and labelled lines across it.
 *
 * Signals:
 *   "picked" (guint column)    a column that is not empty was clicked, or chosen with the arrows
 *                              and Enter
 *
 * Main thread. */
#pragma once

#include "widgets/painted-widget.h"

#define DRT_CHART_LAYERS 4

typedef struct {
    double heights[DRT_CHART_LAYERS]; /* from the bottom up; together at most 1 */
    char tooltip[160];                /* empty for a column that cannot be picked */
} DrtChartColumn;

typedef struct {
    double place; /* from 0 at the left to 1 */
    gboolean is_line;
    char text[48];
} DrtChartMark;

#define DRT_TYPE_COLUMN_CHART (drt_column_chart_get_type())
G_DECLARE_FINAL_TYPE(DrtColumnChart, drt_column_chart, DRT, COLUMN_CHART, DrtPaintedWidget)

/* Takes a reference to both arrays. Marks of each sort are in order; one whose text has no room is
 * left out. */
void drt_column_chart_set(DrtColumnChart *self, const uint32_t hues[DRT_CHART_LAYERS],
                          GArray *columns, GArray *marks);
