/* A tab's content while runs are compared. It compares them again whenever they change.
 *
 * Main thread. */
#pragma once

#include "engine/analysis/compare/comparison.h"

#include <adwaita.h>

#define DRT_TYPE_COMPARISON_PAGE (drt_comparison_page_get_type())
G_DECLARE_FINAL_TYPE(DrtComparisonPage, drt_comparison_page, DRT, COMPARISON_PAGE, AdwBin)

/* In a new tab of the widget's window. The choices have no sessions, and a side may be empty. */
void drt_comparison_page_present(gpointer widget, const DrtRunChoice *choices, guint count);

GtkWidget *drt_comparison_page_get_header(DrtComparisonPage *self);
void drt_comparison_page_search(DrtComparisonPage *self);
