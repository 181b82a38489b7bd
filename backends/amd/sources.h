/* The sources for AMD GPUs, in the order of preference, and their stable clocks. */
#pragma once

#include "engine/record/backends.h"

#define DRT_AMD_SCOPE N_("It needs an AMD GPU with the kernel driver amdgpu.")

extern const DrtSource drt_amd_sysfs_source;
extern const DrtSource drt_amd_metrics_source;
extern const DrtSource drt_amd_sensor_source;
extern const DrtClockControl drt_amd_clock_control;

gboolean drt_amd_has_sysfs(const DrtGpu *gpu);
