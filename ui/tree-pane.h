/* The inspected frame's events as a table that expands, sorts and searches. Main thread. */
#pragma once

#include "engine/analysis/tree-view.h"
#include "ui/pane.h"

#define DRT_TYPE_TREE_PANE (drt_tree_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtTreePane, drt_tree_pane, DRT, TREE_PANE, DrtPane)

void drt_tree_pane_begin_search(DrtTreePane *self);
/* The rows that it shows, until they next change; NULL before the first. */
const DrtTreeView *drt_tree_pane_get_rows(DrtTreePane *self);
