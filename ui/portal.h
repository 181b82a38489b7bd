/* The desktop's GlobalShortcuts portal: a key for each trigger, which works over a fullscreen game.
 * The desktop may ask the user which keys. They are bound for as long as the object lives.
 *
 * Signals:
 *   "changed" (void)              its state or its keys
 *   "triggered" (DrtTrigger)
 *
 * Main thread. */
#pragma once

#include "engine/record/trigger.h"

#include <gio/gio.h>

typedef enum {
    DRT_PORTAL_ASKING,
    DRT_PORTAL_BOUND,
    DRT_PORTAL_REFUSED, /* by the user or the desktop */
    DRT_PORTAL_ABSENT,
} DrtPortalState;

#define DRT_TYPE_PORTAL (drt_portal_get_type())
G_DECLARE_FINAL_TYPE(DrtPortal, drt_portal, DRT, PORTAL, GObject)

DrtPortal *drt_portal_new(void);
DrtPortalState drt_portal_get_state(DrtPortal *self);
/* In the desktop's words; NULL if the trigger has none. */
const char *drt_portal_get_key(DrtPortal *self, DrtTrigger trigger);
