/* A flat, lazy list of rows that are nothing but their positions.
 *
 * The rows' content is looked up by position, so new content needs no new rows: the list keeps
 * its widgets, its scroll position and a click in progress. Main thread. */
#pragma once

#include <gio/gio.h>

#define DRT_TYPE_ROW_LIST (drt_row_list_get_type())
G_DECLARE_FINAL_TYPE(DrtRowList, drt_row_list, DRT, ROW_LIST, GObject)

DrtRowList *drt_row_list_new(void);
/* Adds or removes rows at the end. */
void drt_row_list_set_length(DrtRowList *self, guint length);
