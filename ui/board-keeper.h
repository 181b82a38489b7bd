/* Keeps a stream's counter board up to date with the session, the formulas and the user's wishes.
 *
 * Main thread. */
#pragma once

#include "ui/counter-board.h"
#include "ui/worker.h"

typedef struct DrtBoardKeeper DrtBoardKeeper;

/* The board has changed; `affects_values` if the tree's values must be loaded again. */
typedef void (*DrtBoardChanged)(gpointer data, gboolean affects_values);

/* It starts with the pins that were saved. */
DrtBoardKeeper *drt_board_keeper_new(DrtBoardChanged changed, gpointer data);
/* After the worker. */
void drt_board_keeper_free(DrtBoardKeeper *self);

/* NULL until it is loaded. Borrowed until it changes. */
DrtCounterBoard *drt_board_keeper_get(DrtBoardKeeper *self);

/* Another stream's board is dropped at once. */
void drt_board_keeper_load(DrtBoardKeeper *self, DrtWorker *worker, const DrtStream *stream);
gboolean drt_board_keeper_is_current(DrtBoardKeeper *self, const DrtStream *stream);

void drt_board_keeper_show(DrtBoardKeeper *self, const char *id, DrtShown where, gboolean shown);
