/* The system's file chooser, for one local file or folder. Main thread. */
#pragma once

#include <gtk/gtk.h>

typedef void (*DrtChosen)(gpointer widget, const char *path);

/* Makes one for the widget's window, which the caller sets up and shows. It calls back unless it is
 * cancelled. The widget owns it. */
GtkNativeDialog *drt_chooser_new(gpointer widget, const char *title, GtkFileChooserAction action,
                                 DrtChosen chosen);

/* Shows one that proposes this name. */
void drt_chooser_show_saving(gpointer widget, const char *title, const char *name,
                             DrtChosen chosen);

/* Makes one for opening, which starts in the session library. */
GtkNativeDialog *drt_chooser_new_in_library(gpointer widget, const char *title, DrtChosen chosen);
