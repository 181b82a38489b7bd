/* What else can be done to a recording while it runs: marks, detail frames, their budget and the
 * overlay. Main thread. */
#pragma once

#include "ui/pane.h"

#define DRT_TYPE_LIVE_OPTIONS (drt_live_options_get_type())
G_DECLARE_FINAL_TYPE(DrtLiveOptions, drt_live_options, DRT, LIVE_OPTIONS, DrtPane)
