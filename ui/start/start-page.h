/* A tab's content while no session is open: the ways to start a recording, and the library. It
 * works through the actions of the tab and the window. Main thread. */
#pragma once

#include "ui/start/launch-form.h"

#define DRT_TYPE_START_PAGE (drt_start_page_get_type())
G_DECLARE_FINAL_TYPE(DrtStartPage, drt_start_page, DRT, START_PAGE, AdwBin)

DrtLaunchForm *drt_start_page_get_form(DrtStartPage *self);
GtkWidget *drt_start_page_get_header(DrtStartPage *self);

/* A recipe with all that is chosen on the page, but for a launch's arguments and surroundings. */
DrtRecipe *drt_start_page_dup_recipe(DrtStartPage *self, DrtTargetKind kind, const char *program);
/* Why it could not be recorded, as plain text. */
void drt_start_page_show_error(DrtStartPage *self, DrtTargetKind kind, const char *message);

/* The chosen one; NULL is this machine. */
DrtMachine *drt_start_page_get_machine(DrtStartPage *self);
/* With the focus on the search. */
void drt_start_page_show_sessions(DrtStartPage *self);
/* So that typing names a program, or searches the sessions. */
void drt_start_page_take_focus(DrtStartPage *self);
/* After the library has changed. */
void drt_start_page_reload(DrtStartPage *self);
