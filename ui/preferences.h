/* What the window remembers from one run to the next. Main thread. */
#pragma once

#include "engine/record/launch.h"

#include <gio/gio.h>

#define DRT_RECENT_LAUNCHES_KEY "recent-launches"
#define DRT_PINNED_COUNTERS_KEY "pinned-counters"
#define DRT_RECENT_HOSTS_KEY "recent-hosts"
#define DRT_GLOBAL_SHORTCUTS_KEY "global-shortcuts"
#define DRT_SIDE_PANEL_KEY "side-panel"

GSettings *drt_preferences_get(void);

/* Of DrtLaunch, the latest first. */
GPtrArray *drt_preferences_dup_launches(void);
void drt_preferences_remember_launch(const DrtLaunch *launch);
void drt_preferences_forget_launch(const DrtLaunch *launch);

/* Of a list of strings: moves one to the end, or removes it. */
void drt_preferences_set_listed(const char *key, const char *item, gboolean listed);
