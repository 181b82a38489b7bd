/* Starts a program with a dormant agent, for a profiler to attach to later. */
#pragma once

#include "engine/record/launch.h"

/* This process becomes the program, after saying what it goes without. It returns only on a
 * DRT_RECORD_ERROR. Main thread. */
void drt_run(const DrtLaunch *launch, void (*say)(const char *format, ...), GError **error);

/* "/usr/bin/drawtime run -- %command%", for a game's launch options in Steam. The path is absolute,
 * because Steam has a PATH of its own. Any thread. */
char *drt_run_dup_steam_option(GError **error);
