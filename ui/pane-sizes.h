/* Keeps the dividers where the user left them, from one run to the next. Main thread. */
#pragma once

#include <gtk/gtk.h>

/* For each GtkPaned in the widget's own template. Call it after gtk_widget_init_template(). */
void drt_remember_pane_sizes(gpointer widget);
