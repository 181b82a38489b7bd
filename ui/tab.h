/* A tab of the window: a start page, one session, or a comparison. It starts recordings, and sees
 * that each is finished before its page goes.
 *
 * Signals:
 *   "changed" (void)   its header, its title or its document's state
 *
 * Main thread. */
#pragma once

#include "ui/compare/comparison-page.h"
#include "ui/session-page.h"

#include <adwaita.h>

#define DRT_TYPE_TAB (drt_tab_get_type())
G_DECLARE_FINAL_TYPE(DrtTab, drt_tab, DRT, TAB, AdwBin)

/* With a session, or with the start page for NULL. */
DrtTab *drt_tab_new(const char *path);

/* The window puts it above the tabs. */
GtkWidget *drt_tab_get_header(DrtTab *self);
char *drt_tab_dup_title(DrtTab *self);
gboolean drt_tab_shows_start(DrtTab *self);
/* Both are NULL without a session. */
DrtDocument *drt_tab_get_document(DrtTab *self);
DrtSessionPage *drt_tab_get_session_page(DrtTab *self);
/* That of its recording, or the start page's choice. NULL is this machine. */
DrtMachine *drt_tab_get_machine(DrtTab *self);
/* After sessions have been changed, added or removed. */
void drt_tab_reload(DrtTab *self);
/* Whether it is recording, or waits for its program to quit. */
gboolean drt_tab_is_busy(DrtTab *self);

/* These two are for a tab that is not busy. */
void drt_tab_open(DrtTab *self, const char *path);
void drt_tab_show_start(DrtTab *self);
/* If it shows the start page. A session takes the focus once it has frames. */
void drt_tab_take_focus(DrtTab *self);
/* In place of the start page. */
void drt_tab_show_comparison(DrtTab *self, DrtComparisonPage *page);

/* Records the same program again, if a recording of this tab has ended. */
void drt_tab_record_again(DrtTab *self);
/* From the start page, with the choices made there, but on this machine. */
void drt_tab_attach_here(DrtTab *self, pid_t pid, const char *name);

/* Ends a recording, after a question or else leaving the program running. Calls back once, never at
 * once: when the tab is no longer busy, or with FALSE if the user cancels or asks anew. */
typedef void (*DrtTabLeft)(DrtTab *self, gboolean has_left);
void drt_tab_leave(DrtTab *self, gboolean ask, DrtTabLeft then);

/* Offered every key before the widget with the focus is. Returns whether it used the key. */
gboolean drt_tab_handle_key(DrtTab *self, guint keyval, GdkModifierType modifiers);
