/* A tab's content while a session is open: its pages, what is shown while there are no
 * frames, and the actions "session.*". Main thread. */
#pragma once

#include "ui/pane.h"

#define DRT_TYPE_SESSION_PAGE (drt_session_page_get_type())
G_DECLARE_FINAL_TYPE(DrtSessionPage, drt_session_page, DRT, SESSION_PAGE, DrtPane)

/* Disposing of the page closes the document. */
DrtSessionPage *drt_session_page_new(DrtDocument *document);

GtkWidget *drt_session_page_get_header(DrtSessionPage *self);

/* Offered every key before the widget with the focus is. Returns whether it used the key. */
gboolean drt_session_page_handle_key(DrtSessionPage *self, guint keyval, GdkModifierType modifiers);
