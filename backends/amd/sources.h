/* The sources for AMD GPUs, in the order of preference, their stable clocks and their traces. */
#pragma once

#include "engine/formats/log-formats.h"
#include "engine/record/backends.h"

#define DRT_AMD_VENDOR_ID 0x1002
#define DRT_AMD_SCOPE N_("It needs an AMD GPU with the kernel driver amdgpu.")
/* A DrtSourceCounter that two of the sources have. */
#define DRT_AMD_HOTSPOT_COUNTER                                                                    \
    {                                                                                              \
        "amd.hotspot_temperature", N_("Hot spot temperature"), DRT_GROUP_TEMPERATURE,              \
            N_("At the hottest of the chip’s sensors"), DRT_UNIT_CELSIUS                           \
    }

extern const DrtSource drt_amd_sysfs_source;
extern const DrtSource drt_amd_metrics_source;
extern const DrtSource drt_amd_sensor_source;
extern const DrtClockControl drt_amd_clock_control;
extern const DrtTracer drt_radv_tracer;
extern const DrtLogFormat drt_rgp_format;
extern const DrtLogFormat drt_sqtt_log_format; /* a bare stream */

/* "vkcube" of RADV's "vkcube_2026.01.31_12.00.00.rgp"; NULL for any other name. */
char *drt_rgp_dup_process_name(const char *file_name);

gboolean drt_amd_has_sysfs(const DrtGpu *gpu);
