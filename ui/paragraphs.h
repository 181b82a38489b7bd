/* Makes labels that wrap quick to lay out. Main thread.
 *
 * Asked for its width at some height, as by any horizontal box, such a label sets its text dozens
 * of times in search of the narrowest that fits, and so does a vertical box of them. A page's
 * paragraphs take the width they get. Put such a box in an AdwBin where it stands beside another.
 */
#pragma once

#include <gtk/gtk.h>

/* The widget, and those that are in it now. */
void drt_simplify_paragraphs(GtkWidget *widget);
