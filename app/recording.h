/* A recording as the command line makes it: it says on standard error what is going on and what was
 * saved. For a program that it launches it stands in, passing on signals and the exit status. Main
 * thread, before any other. */
#pragma once

#include "app/recording-options.h"

/* Both return the exit status. The pid is for DRT_TARGET_ATTACH. */
int drt_cli_record(const DrtCliRecording *recording, DrtTargetKind kind, pid_t pid);
int drt_cli_say_launch_error(const GError *error);
