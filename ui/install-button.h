/* A button that lets the user choose a file that a source of counters needs, and installs it on
 * this machine. Main thread. */
#pragma once

#include <gtk/gtk.h>

/* One of the last two is NULL. The sentence says what was installed. */
typedef void (*DrtInstalled)(gpointer owner, const char *sentence, const GError *error);

/* The owner is a widget that holds the button. */
GtkWidget *drt_install_button_new(gpointer owner, DrtInstalled installed);
