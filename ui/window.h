/* The window: tabs (ui/tab.h), under the header of the one on show. Main thread. */
#pragma once

#include "ui/tab.h"

#define DRT_TYPE_WINDOW (drt_window_get_type())
G_DECLARE_FINAL_TYPE(DrtWindow, drt_window, DRT, WINDOW, AdwApplicationWindow)

/* With one tab: a session, or the start page for NULL. */
DrtWindow *drt_window_new(GtkApplication *application, const char *path);

/* The window of any widget in it or in one of its dialogs. */
DrtWindow *drt_window_of(gpointer widget);
/* The one that had the focus last, or NULL. */
DrtWindow *drt_window_find_latest(GtkApplication *application);

/* Shows the session's tab if it has one. Otherwise it takes the place of a start page that is on
 * show, or gets a new tab. */
void drt_window_open(DrtWindow *self, const char *path);
/* Gives it a tab, unless it has one, without showing that. */
void drt_window_open_behind(DrtWindow *self, const char *path);
/* Adds a tab behind the one on show: a session, or the start page for NULL. */
DrtTab *drt_window_add_tab(DrtWindow *self, const char *path);
void drt_window_show_tab(DrtWindow *self, DrtTab *tab);

DrtTab *drt_window_get_tab(DrtWindow *self);
/* Of DrtTab, in all windows. */
GPtrArray *drt_window_list_tabs(GtkApplication *application);

/* Shows it over the window of any widget. */
void drt_window_add_toast(gpointer widget, AdwToast *toast);
/* A toast of plain text. */
AdwToast *drt_toast_new(const char *text);

/* Closes without a question: recordings are finished, and their programs left running. */
void drt_window_finish_and_close(DrtWindow *self);
