/* Keeps a number and its unit on one line, without changing the text: what is copied or spoken has
 * its plain spaces. Main thread. */
#pragma once

#include <gtk/gtk.h>

/* Adds to the attributes of a text that wraps. */
void drt_keep_units(PangoAttrList *attributes, const char *text);

/* For every label that wraps, the toolkit's own too. Before any is made. */
void drt_keep_units_in_labels(void);
