/* A board's counters as graphs in a timeline's scene, and their figures for a range.
 *
 * On the worker; the results may go to any thread. */
#pragma once

#include "ui/counter-board.h"
#include "widgets/paint/scene.h"

typedef struct {
    DrtCounterBoard *board; /* may be NULL */
    DrtShown where;         /* DRT_SHOWN_AS_GRAPH or DRT_SHOWN_PINNED */
    /* Only the graphs from `first` and before `end` are read; the others are out of sight. */
    guint first;
    guint end;
} DrtGraphQuery;

/* The height of each, in lanes. */
static inline int drt_graph_query_get_lanes(const DrtGraphQuery *query)
{
    return query->where == DRT_SHOWN_PINNED ? 3 : 5;
}

/* A graph's `format`, for a DrtUnit. */
void drt_graph_format_counter(double value, int unit, char *text, size_t size_bytes);

/* Fills the columns that the graph has. */
gboolean drt_graph_read_counter(DrtGraph *graph, const DrtCounters *counters, DrtSession *session,
                                uint32_t counter, DrtTimeRange time, GError **error);

gboolean drt_graphs_add_to_scene(const DrtGraphQuery *query, DrtSession *session, DrtScene *scene,
                                 DrtTimeRange range, guint width_px, GError **error);

/* Whether graphs or figures that were just read still lack a min and max, and reading them again
 * would get further. */
static inline gboolean drt_graphs_take_unfinished(const DrtGraphQuery *query)
{
    return query->board && drt_counters_take_unfinished(query->board->counters);
}

/* "Min 0  ·  Mean 3  ·  Max 8" */
char *drt_graph_dup_figures(DrtCounterSummary summary, DrtUnit unit, gboolean is_selection);

/* Each counter's min, mean and max as a line of text, by id. */
GHashTable *drt_graphs_read_figures(const DrtGraphQuery *query, DrtSession *session,
                                    DrtTimeRange range, gboolean is_selection, GError **error);
