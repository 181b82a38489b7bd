/* The dialog in which counters are chosen. Each change takes effect at once. The machine is
 * surveyed, and passes are planned, on other threads.
 *
 * Signals:
 *   "chosen" (const char *request, gboolean stable_clocks)
 *
 * Main thread. */
#pragma once

#include "engine/remote/machine.h"

#include <adwaita.h>

#define DRT_TYPE_COUNTER_PICKER (drt_counter_picker_get_type())
G_DECLARE_FINAL_TYPE(DrtCounterPicker, drt_counter_picker, DRT, COUNTER_PICKER, AdwWindow)

/* Over the window of `parent`. It starts from the launch's counters, clocks and environment. */
DrtCounterPicker *drt_counter_picker_new(GtkWidget *parent, DrtMachine *machine,
                                         const DrtLaunch *launch);
/* It changes the recorder's counters. */
DrtCounterPicker *drt_counter_picker_new_for_recorder(GtkWidget *parent, DrtMachine *machine,
                                                      DrtRecorder *recorder);
