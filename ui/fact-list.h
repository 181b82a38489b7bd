/* A titled card of names and values, all plain text. It hides while it is empty.
 *
 * Rows are reused from one filling to the next, so a live view builds no widgets. Main thread. */
#pragma once

#include <gtk/gtk.h>

#define DRT_TYPE_FACT_LIST (drt_fact_list_get_type())
G_DECLARE_FINAL_TYPE(DrtFactList, drt_fact_list, DRT, FACT_LIST, GtkBox)

void drt_fact_list_begin(DrtFactList *self, const char *title);
/* A fact whose value is NULL or empty is left out. */
void drt_fact_list_add(DrtFactList *self, const char *name, const char *value);
/* The explanation, which may be empty, is its tooltip. */
void drt_fact_list_add_explained(DrtFactList *self, const char *name, const char *value,
                                 const char *explanation);
void drt_fact_list_end(DrtFactList *self);
