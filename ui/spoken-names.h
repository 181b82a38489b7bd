/* What a screen reader is told of the toolkit's own widgets, where GTK 4.8 gives it a class's name,
 * a label with its underscore, or nothing.
 *
 * Main thread. */
#pragma once

#include <adwaita.h>

/* The text of an AdwEntryRow takes the focus but has no role. It can be given one only before it
 * is in a window, so call this for a template that holds such rows. */
void drt_name_entry_rows(GtkWidget *widget);

/* Once, for every window to come. */
void drt_complete_spoken_names(void);
