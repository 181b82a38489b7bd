/* A progress bar for a chore: its thread notes how far it is, and the bar follows while it shows.
 *
 * Main thread, but for noting. */
#pragma once

#include <gtk/gtk.h>

/* Shows the bar, which pulses until there is progress. Returns the data for drt_progress_note(), to
 * be released with g_atomic_rc_box_release(). Hiding the bar ends it. */
gpointer drt_progress_begin(GtkProgressBar *bar);
void drt_progress_note(double fraction, void *progress);
