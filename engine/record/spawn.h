/* Starts a launch's program with the agents enabled, and says why when that fails. Any thread. */
#pragma once

#include "engine/record/launch.h"

#include <sys/types.h>

/* The launch's own variables and settings on top of ours, what loads the agents, and what makes
 * Direct3D translators label their work. */
GStrv drt_spawn_dup_environment(const DrtLaunch *launch, GError **error);

/* The file that the launch would execute, as an absolute path. */
char *drt_spawn_find_program(const DrtLaunch *launch, GStrv environment, GError **error);

/* With an output_fd, the program is cut loose from our terminal and descriptors; with -1 it
 * shares them. Either way its signal dispositions are those that we were started with. Returns
 * the pid, which the caller must reap, or 0. */
pid_t drt_spawn(const DrtLaunch *launch, const char *file, GStrv environment, int output_fd,
                GError **error);
/* This process becomes the program, in our own folder. It returns only on an error. */
void drt_spawn_in_place(const DrtLaunch *launch, const char *file, GStrv environment,
                        GError **error);
