/* The launch form's rarer choices: the overlay, a flight recording, a delay, the budget, shaders.
 *
 * Main thread. */
#pragma once

#include "ui/recipe.h"

#include <adwaita.h>

#define DRT_TYPE_OPTIONS_ROW (drt_options_row_get_type())
G_DECLARE_FINAL_TYPE(DrtOptionsRow, drt_options_row, DRT, OPTIONS_ROW, AdwExpanderRow)

void drt_options_row_fill(DrtOptionsRow *self, const DrtLaunch *launch);
/* What is as by default stays unset, so the program's own settings file still counts. */
void drt_options_row_apply_settings(DrtOptionsRow *self, DrtLaunch *launch);
void drt_options_row_apply_times(DrtOptionsRow *self, DrtRecipe *recipe);
