/* The keyboard cannot reach the headers of GTK's tables, so a menu sorts as a click on one does.
 *
 * Main thread. */
#pragma once

#include <gtk/gtk.h>

/* The Menu key and Shift+F10 open it in whichever of the window's tables has the focus. */
void drt_window_offer_sort_menu(gpointer window);
