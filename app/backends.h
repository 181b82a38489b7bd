/* The back ends that are built in, for the command line and the window alike. */
#pragma once

#include "engine/record/backends.h"

extern const DrtBackends drt_app_backends;

/* The start of both main()s: sets the locale and the back ends. In a process that was started to
 * host a source, it never returns. */
void drt_app_init(char **argv);
