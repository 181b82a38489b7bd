/* A button that offers the library's latest sessions, and any other file. Main thread. */
#pragma once

#include "ui/chooser.h"

/* It calls back with itself. */
GtkWidget *drt_run_picker_new(DrtChosen chosen);
