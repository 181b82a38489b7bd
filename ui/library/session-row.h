/* One session in a list: its frame times, name, tags and facts. Main thread. */
#pragma once

#include "engine/session/listing.h"

#include <gtk/gtk.h>

#define DRT_TYPE_SESSION_ROW (drt_session_row_get_type())
G_DECLARE_FINAL_TYPE(DrtSessionRow, drt_session_row, DRT, SESSION_ROW, GtkBox)

DrtSessionRow *drt_session_row_new(gboolean is_short);
void drt_session_row_show(DrtSessionRow *self, const DrtListedSession *session);

/* The name that it was given, or else its program's or its file's. */
char *drt_listed_session_dup_title(const DrtListedSession *session);
