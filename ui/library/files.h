/* What the desktop does with sessions' files. Each takes any widget in a window. Main thread. */
#pragma once

#include <gtk/gtk.h>

/* Their tabs go back to the start page, and a toast offers to undo it. Those that are being
 * recorded stay. The paths end with NULL. */
void drt_trash_sessions(gpointer widget, const char *const *paths);

void drt_show_in_folder(gpointer widget, const char *path);
