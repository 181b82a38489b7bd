/* Where GTK would catch Tab in a trap. Main thread. */
#pragma once

#include <gtk/gtk.h>

/* The row of a list or a table that is or holds the widget; or NULL, as for NULL. */
GtkWidget *drt_find_row(GtkWidget *widget);

/* Tab visits one row of a list, with its controls, and not each. The arrows move among rows,
 * and Space ticks one. */
void drt_window_tab_past_lists(gpointer window);

/* The focus function of a bin that has a grab_focus of its own. GTK's calls that when Shift+Tab
 * has passed the first child, and so leads back in. */
gboolean drt_bin_focus_child(GtkWidget *bin, GtkDirectionType direction);
