/* What the portal's keys do, while the preference for them is on: they reach every recording, and
 * "start" attaches to the running game if nothing is being recorded. Main thread. */
#pragma once

#include "ui/portal.h"

#include <gtk/gtk.h>

/* Once, at start-up. */
void drt_global_shortcuts_install(GtkApplication *application);
/* NULL while the preference is off. */
DrtPortal *drt_global_shortcuts_get_portal(GtkApplication *application);
