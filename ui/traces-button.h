/* The header's button for thread traces: it captures one, and opens or saves those that the
 * session keeps. It shows only where there is one of those things to do. Main thread. */
#pragma once

#include "ui/pane.h"

#define DRT_TYPE_TRACES_BUTTON (drt_traces_button_get_type())
G_DECLARE_FINAL_TYPE(DrtTracesButton, drt_traces_button, DRT, TRACES_BUTTON, DrtPane)

/* What the chooser calls, for the trace whose button was used last. */
void drt_traces_button_save(DrtTracesButton *self, const char *path);
