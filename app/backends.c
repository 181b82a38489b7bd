#include "app/backends.h"

#include "backends/amd/sources.h"
#include "backends/drm/sources.h"
#include "backends/intel/sources.h"
#include "backends/nvidia/sources.h"

static const DrtSource *const sources[] = {
    &drt_amd_sysfs_source,  &drt_amd_metrics_source,
    &drt_amd_sensor_source, &drt_intel_source,
    &drt_nvml_source,       &drt_gpm_source,
    &drt_cupti_source,      &drt_process_source,
    &drt_fdinfo_source,     NULL,
};

const DrtBackends drt_app_backends = {sources, &drt_amd_clock_control, ""};
