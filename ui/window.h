/* The window: the start page, or one session. It starts recordings, and sees that each is finished
 * before its page goes. Main thread. */
#pragma once

#include "ui/document.h"

#include <adwaita.h>

#define DRT_TYPE_WINDOW (drt_window_get_type())
G_DECLARE_FINAL_TYPE(DrtWindow, drt_window, DRT, WINDOW, AdwApplicationWindow)

DrtWindow *drt_window_new(GtkApplication *application);

/* In this window, or in a new one if this one is recording. */
void drt_window_open(DrtWindow *self, const char *path);
/* NULL on the start page. */
DrtDocument *drt_window_get_document(DrtWindow *self);

/* Closes without a question: a recording is finished, and its program left running. */
void drt_window_finish_and_close(DrtWindow *self);
