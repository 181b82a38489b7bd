/* The counters that have values in a stream, in the order in which the window lists them, and where
 * each of them is shown.
 *
 * Load on the worker. A board is immutable and may go to any thread. */
#pragma once

#include "engine/analysis/tree-counters.h"

typedef enum {
    DRT_SHOWN_AS_GRAPH = 1 << 0,
    DRT_SHOWN_PINNED = 1 << 1,
    DRT_SHOWN_AS_COLUMN = 1 << 2,
    DRT_SHOWN_IN_DETAILS = 1 << 3,
} DrtShown;

typedef struct {
    const DrtCounter *counter;
    uint32_t index; /* in the catalogue */
    DrtShown shown;
} DrtBoardEntry;

typedef struct {
    DrtCounters *counters;
    DrtBoardEntry *entries; /* group by group */
    guint count;
} DrtCounterBoard;

/* With the user's formulas as they are saved now. At first it shows what was asked for, what is
 * always on, and the user's own formulas. */
DrtCounterBoard *drt_counter_board_load(DrtSession *session, uint32_t stream, GError **error);

/* The user's word on one counter: in which places to show it, and in which not. */
typedef struct {
    DrtShown shown;
    DrtShown hidden;
} DrtShownWish;

/* A copy that follows the wishes, which are by id. */
DrtCounterBoard *drt_counter_board_with(const DrtCounterBoard *self, GHashTable *wishes);

DrtCounterBoard *drt_counter_board_ref(DrtCounterBoard *self); /* or of NULL */
void drt_counter_board_unref(DrtCounterBoard *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtCounterBoard, drt_counter_board_unref)

/* These take NULL for an empty board. */
guint drt_counter_board_count(const DrtCounterBoard *self, DrtShown where);
const DrtBoardEntry *drt_counter_board_find(const DrtCounterBoard *self, const char *id);

/* The values of all that the tree and the details show. NULL without an error if there are none. */
DrtTreeCounters *drt_counter_board_load_values(const DrtCounterBoard *self, DrtSession *session,
                                               DrtTree *tree, GError **error);
