/* The library's listing, kept up to date on another thread for as long as someone watches.
 *
 * Signals:
 *   "changed" (void)
 *
 * Main thread. */
#pragma once

#include "engine/session/listing.h"

#define DRT_TYPE_SHELF (drt_shelf_get_type())
G_DECLARE_FINAL_TYPE(DrtShelf, drt_shelf, DRT, SHELF, GObject)

void drt_shelf_set_watched(DrtShelf *self, gboolean watched);
/* Sooner than it would notice a change by itself. */
void drt_shelf_reload(DrtShelf *self);

/* Both are NULL at first, and borrowed until the next "changed". */
DrtListing *drt_shelf_get_listing(DrtShelf *self);
const GError *drt_shelf_get_error(DrtShelf *self);
