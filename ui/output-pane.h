/* What the program wrote to its standard output and error. It is read only while it is on show.
 *
 * Main thread. */
#pragma once

#include "ui/pane.h"

#define DRT_TYPE_OUTPUT_PANE (drt_output_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtOutputPane, drt_output_pane, DRT, OUTPUT_PANE, DrtPane)
