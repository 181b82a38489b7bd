/* Fills the parts of the Overview page from a report that has a stream.
 *
 * Main thread. */
#pragma once

#include "engine/analysis/overhead.h"
#include "engine/analysis/report.h"
#include "ui/card-list.h"
#include "ui/hues.h"
#include "widgets/column-chart.h"

/* A list's rows are the report's items, in order. */
void drt_show_findings(DrtCardList *list, const DrtReport *report);
void drt_show_hitches(DrtCardList *list, const DrtReport *report);
void drt_show_passes(DrtCardList *list, const DrtReport *report, DrtHues *hues);
void drt_show_pipelines(DrtCardList *list, const DrtReport *report, DrtHues *hues);
void drt_show_commands(DrtCardList *list, const DrtReport *report, DrtHues *hues);
void drt_show_queues(DrtCardList *list, const DrtReport *report);
void drt_show_threads(DrtCardList *list, const DrtReport *report);
void drt_show_counts(DrtCardList *list, const DrtReport *report);
void drt_show_setup(GtkGrid *grid, const DrtReport *report, const DrtOverhead *overhead);

/* The columns are the histogram's bins, and the parts of the bounds. */
void drt_show_histogram(DrtColumnChart *chart, const DrtReport *report);
void drt_show_bounds(DrtColumnChart *chart, const DrtReport *report);
uint32_t drt_bound_get_hue(DrtBound bound);
