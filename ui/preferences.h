/* What the window remembers from one run to the next. Main thread. */
#pragma once

#include "engine/record/launch.h"

#include <gio/gio.h>

#define DRT_RECENT_LAUNCHES_KEY "recent-launches"
#define DRT_PINNED_COUNTERS_KEY "pinned-counters"

GSettings *drt_preferences_get(void);

/* Of DrtLaunch, the latest first. */
GPtrArray *drt_preferences_dup_launches(void);
void drt_preferences_remember_launch(const DrtLaunch *launch);
void drt_preferences_forget_launch(const DrtLaunch *launch);

void drt_preferences_set_pinned(const char *counter_id, gboolean pinned);
