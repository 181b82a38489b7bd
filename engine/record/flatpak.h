/* Lets the agent into a program that "flatpak run" starts, for that run alone. Flatpak hides our
 * files and replaces the variable that leads to them, so it has to be asked for both. Any thread.
 */
#pragma once

#include "engine/record/launch.h"

/* A copy of the launch, with more arguments if it runs a Flatpak application. `file` and the
 * environment are those with which it will be started. */
DrtLaunch *drt_flatpak_admit_agent(const DrtLaunch *launch, const char *file, GStrv environment,
                                   GError **error);
