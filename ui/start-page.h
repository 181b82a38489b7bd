/* The window's content while no session is open: the demo, the launch form, recent launches and
 * the latest recordings. It works through the window's actions. Main thread. */
#pragma once

#include "ui/launch-form.h"

#define DRT_TYPE_START_PAGE (drt_start_page_get_type())
G_DECLARE_FINAL_TYPE(DrtStartPage, drt_start_page, DRT, START_PAGE, AdwBin)

DrtLaunchForm *drt_start_page_get_form(DrtStartPage *self);
GtkWidget *drt_start_page_get_header(DrtStartPage *self);

/* A recipe with all that is chosen on the page, but for a launch's arguments and surroundings. */
DrtRecipe *drt_start_page_dup_recipe(DrtStartPage *self, DrtTargetKind kind, const char *program);
/* Why it could not be recorded, as plain text. */
void drt_start_page_show_error(DrtStartPage *self, DrtTargetKind kind, const char *message);
