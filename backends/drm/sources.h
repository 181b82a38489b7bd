/* The source and the finder for every kernel driver that says what a process does with its GPU. */
#pragma once

#include "engine/record/gpu-users.h"
#include "engine/record/source.h"

extern const DrtSource drt_fdinfo_source;
extern const DrtGpuFinder drt_drm_finder;
