/* One line of text in a table, cut to fit and then shown whole as a tooltip.
 *
 * A list makes the widgets of 200 rows at once, and GtkInscription shapes text for each. This
 * shapes none until it is drawn. Main thread. */
#pragma once

#include <gtk/gtk.h>

#define DRT_TYPE_TEXT_CELL (drt_text_cell_get_type())
G_DECLARE_FINAL_TYPE(DrtTextCell, drt_text_cell, DRT, TEXT_CELL, GtkWidget)

/* It is as high as its list's font, and at least as wide as so many digits of that. */
GtkWidget *drt_text_cell_new(int least_chars, gboolean is_at_end);
void drt_text_cell_set_text(DrtTextCell *self, const char *text);
void drt_text_cell_set_attributes(DrtTextCell *self, PangoAttrList *attributes);
const char *drt_text_cell_get_text(DrtTextCell *self);
