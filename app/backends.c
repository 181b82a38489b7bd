#include "app/backends.h"

#include "app/apis.h"
#include "app/overlay.h"
#include "app/stand-in-source.h"
#include "backends/amd/sources.h"
#include "backends/drm/sources.h"
#include "backends/intel/sources.h"
#include "backends/nvidia/sources.h"
#include "engine/formats/log-formats.h"
#include "engine/record/paths.h"
#include "engine/record/source-host.h"
#include "engine/session/language.h"

static const DrtSource *const sources[] = {
    &drt_amd_sysfs_source, &drt_amd_metrics_source, &drt_amd_sensor_source, &drt_intel_source,
    &drt_intel_oa_source,  &drt_nvml_source,        &drt_gpm_source,        &drt_cupti_source,
    &drt_process_source,   &drt_fdinfo_source,      &drt_stand_in_source,   NULL,
};

static const DrtGpuFinder *const finders[] = {&drt_drm_finder, &drt_nvidia_finder, NULL};

static const DrtLogFormat *const log_formats[] = {
    &drt_rgp_format,
    &drt_i915_perf_format,
    &drt_sqtt_log_format,
    NULL,
};

const DrtBackends drt_app_backends = {sources, &drt_amd_clock_control, "", .finders = finders,
                                      .tracer = &drt_radv_tracer};

void drt_app_init(char **argv)
{
    g_autofree char *catalogues = drt_part_dup_path(DRT_PART_TRANSLATIONS, NULL);
    drt_language_init(catalogues);

    static DrtBackends isolating;
    isolating = drt_app_backends;
    isolating.can_isolate = TRUE;
    isolating.overlay = &drt_app_overlay_painter;
    drt_log_formats_set(log_formats);
    drt_apis_set(drt_app_apis);
    drt_backends_set(&isolating);
    drt_source_host_run_if_asked(argv);
    drt_gpu_finder_run_if_asked(argv);
}
