/* The form that describes a launch. It activates "tab.launch" with it. Main thread. */
#pragma once

#include "ui/recipe.h"

#include <adwaita.h>

#define DRT_TYPE_LAUNCH_FORM (drt_launch_form_get_type())
G_DECLARE_FINAL_TYPE(DrtLaunchForm, drt_launch_form, DRT, LAUNCH_FORM, AdwBin)

/* NULL is this machine. */
void drt_launch_form_set_machine(DrtLaunchForm *self, DrtMachine *machine);
void drt_launch_form_fill(DrtLaunchForm *self, const DrtLaunch *launch);
/* A recipe with the form's mode, counters and options, and nothing of its program. */
DrtRecipe *drt_launch_form_dup_recipe(DrtLaunchForm *self, DrtTargetKind kind, const char *program);
/* Plain text, shown until the next edit. */
void drt_launch_form_show_error(DrtLaunchForm *self, const char *message);
