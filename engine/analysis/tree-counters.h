/* Counters as columns of a frame's tree.
 *
 * A discrete counter that another pass collected is taken from the nearest frame that has it, for
 * the nodes that have a match there. A derived one is computed from its inputs on every row, so a
 * parent's ratio is that of its sums. A streaming one is given for the submits, command buffers,
 * labels and passes, and for the frame, where they are longer than its sampling period.
 *
 * Load on the session's thread. The result is immutable and may go to any thread. */
#pragma once

#include "engine/analysis/counters.h"
#include "engine/analysis/tree.h"

typedef struct {
    uint32_t first;
    uint32_t last;
} DrtSourceFrames;

typedef struct {
    uint32_t counter;     /* in the catalogue */
    const double *values; /* one for each node; NaN is no value */
    double frame_value;   /* of the whole frame, in frame mode too; never from another frame */
    /* For each node that has a value, its frame, or the first and last of its inputs' frames. NULL
     * if all are of the tree's own frame. */
    const DrtSourceFrames *value_frames;
} DrtCounterColumn;

typedef struct {
    DrtTree *tree;
    DrtCounters *counters;
    const DrtCounterColumn *columns; /* in the order asked for */
    uint32_t column_count;
} DrtTreeCounters;

/* The tree is of the GPU side. To sort by a column, give its values to
 * drt_tree_view_set_sort_values(). */
DrtTreeCounters *drt_tree_counters_load(DrtSession *session, DrtCounters *counters, DrtTree *tree,
                                        const uint32_t *wanted, uint32_t wanted_count,
                                        GError **error);
DrtTreeCounters *drt_tree_counters_ref(DrtTreeCounters *self);
void drt_tree_counters_unref(DrtTreeCounters *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtTreeCounters, drt_tree_counters_unref)

/* NULL if the values are NULL, or lack it. */
const DrtCounterColumn *drt_tree_counters_find(const DrtTreeCounters *values, const char *id);
/* "frame 12" or "frames 12–14" if the node's value was measured in another frame; else NULL. */
char *drt_tree_counters_dup_origin(const DrtTreeCounters *values, const DrtCounterColumn *column,
                                   uint32_t node);
