/* The form that describes a launch. It activates "win.launch" with it. Main thread. */
#pragma once

#include "engine/record/launch.h"

#include <adwaita.h>

#define DRT_TYPE_LAUNCH_FORM (drt_launch_form_get_type())
G_DECLARE_FINAL_TYPE(DrtLaunchForm, drt_launch_form, DRT, LAUNCH_FORM, AdwBin)

void drt_launch_form_fill(DrtLaunchForm *self, const DrtLaunch *launch);
/* Gives a launch the form's mode, counters and clocks. */
void drt_launch_form_apply_measuring(DrtLaunchForm *self, DrtLaunch *launch);
/* Plain text, shown until the next edit. */
void drt_launch_form_show_error(DrtLaunchForm *self, const char *message);
