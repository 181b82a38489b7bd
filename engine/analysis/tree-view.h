/* The rows that a tree shows: expanded, sorted among siblings and searched.
 *
 * It needs no session. One thread at a time: it may be set up on a worker and then handed over.
 * Every change takes time in proportion to the tree, and renumbers the rows. */
#pragma once

#include "engine/analysis/tree.h"

#define DRT_NO_ROW UINT32_MAX

typedef struct DrtTreeView DrtTreeView;

typedef enum {
    DRT_SORT_ORDER, /* as executed */
    DRT_SORT_NAME,
    DRT_SORT_PIPELINE,
    DRT_SORT_START,
    DRT_SORT_DURATION, /* and so by share */
    DRT_SORT_SELF,
    DRT_SORT_VALUES, /* those last given to drt_tree_view_set_sort_values() */
} DrtSortColumn;

/* At first it is expanded down to the passes. Given a previous view, it takes over its sort, its
 * search, and what was expanded and collapsed there, for the nodes in the same places. */
DrtTreeView *drt_tree_view_new(DrtTree *tree, const DrtTreeView *previous);
void drt_tree_view_free(DrtTreeView *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtTreeView, drt_tree_view_free)

DrtTree *drt_tree_view_get_tree(const DrtTreeView *self);
uint32_t drt_tree_view_get_row_count(const DrtTreeView *self);

/* DRT_NO_NODE past the last row; DRT_NO_ROW for a node that is not shown. */
uint32_t drt_tree_view_get_node(const DrtTreeView *self, uint32_t row);
uint32_t drt_tree_view_get_row(const DrtTreeView *self, uint32_t node);

bool drt_tree_view_is_expandable(const DrtTreeView *self, uint32_t node);
bool drt_tree_view_is_expanded(const DrtTreeView *self, uint32_t node);

/* Only the rows right after the node's come or go. DRT_NO_NODE stands for all the roots. */
void drt_tree_view_set_expanded(DrtTreeView *self, uint32_t node, bool expanded, bool recursive);

/* Expands its ancestors and returns its row; DRT_NO_ROW if the search hides it. */
uint32_t drt_tree_view_reveal(DrtTreeView *self, uint32_t node);

/* Stable; what is unmeasured comes last in both directions. */
void drt_tree_view_set_sort(DrtTreeView *self, DrtSortColumn column, bool descending);

/* Sorts by a value for each node, such as a counter's; NaN comes last. They are copied. A view of
 * another tree cannot take them over, and is in the order executed until it gets its own. */
void drt_tree_view_set_sort_values(DrtTreeView *self, const double *values, bool descending);

/* Shows the nodes whose name or pipeline holds the text, in any letter case, under their expanded
 * ancestors. A match can be expanded to all that it holds. NULL or "" ends the search and brings
 * back the expansion from before it. */
void drt_tree_view_set_search(DrtTreeView *self, const char *text);
uint32_t drt_tree_view_get_match_count(const DrtTreeView *self);
bool drt_tree_view_is_match(const DrtTreeView *self, uint32_t node);
