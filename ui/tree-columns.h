/* The columns of the event tree: one table of their titles, sorting and cells, and one more column
 * for each counter that the board shows there.
 *
 * Main thread. */
#pragma once

#include "engine/analysis/tree-view.h"
#include "ui/document.h"

#include <gtk/gtk.h>

typedef struct DrtTreeColumns DrtTreeColumns;

/* A click on a row's expander activates "tree.toggle" with the row's position. */
DrtTreeColumns *drt_tree_columns_new(GtkColumnView *table);
/* After the table is gone. */
void drt_tree_columns_free(DrtTreeColumns *self);

/* Fills the cells again. The view and its nodes' values, which may be NULL, are
 * borrowed until the next call. */
void drt_tree_columns_show(DrtTreeColumns *self, DrtDocument *document, const DrtTreeView *view,
                           const DrtTreeCounters *values);

/* What the user chose in the header. For DRT_SORT_VALUES, it lends the counter's id. */
DrtSortColumn drt_tree_columns_get_sort(DrtTreeColumns *self, gboolean *descending,
                                        const char **counter_id);
