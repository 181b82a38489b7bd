/* The back ends that are built in, for the command line and the window alike. */
#pragma once

#include "engine/record/backends.h"

extern const DrtBackends drt_app_backends;
