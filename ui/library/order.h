/* The orders in which the library lists its sessions. Main thread. */
#pragma once

#include "engine/session/listing.h"

#include <gtk/gtk.h>

/* Their labels, by number. */
GListModel *drt_order_list_new(void);

/* The listing's own sessions that match the words. Among equals the newest comes first. The listing
 * may be NULL. */
GPtrArray *drt_listing_arrange(const DrtListing *listing, const char *words, guint order);
