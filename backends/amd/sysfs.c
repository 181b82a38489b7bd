#include "config.h"

#include "backends/amd/sources.h"

#include "backends/drm/sensor-files.h"
#include "engine/record/common-counters.h"

#include <glib/gi18n-lib.h>

static const DrtSensorFile rows[] = {
    {{"gpu.busy"}, 1, {"device/gpu_busy_percent"}},
    {{"gpu.memory_busy"}, 1, {"device/mem_busy_percent"}},
    {{"gpu.clock"}, 1, {"hwmon/freq1_input"}},
    {{"gpu.memory_clock"}, 1, {"hwmon/freq2_input"}},
    {{"gpu.power"}, 1e-6, {"hwmon/power1_average"}},
    {{"gpu.power"}, 1e-6, {"hwmon/power1_input"}},
    {{"gpu.power_limit"}, 1e-6, {"hwmon/power1_cap"}, .zero_is_none = TRUE},
    {{"gpu.voltage"}, 1e-3, {"hwmon/in0_input"}, .zero_is_none = TRUE},
    {{"gpu.temperature"}, 1e-3, {"hwmon/temp1_input"}},
    {DRT_AMD_HOTSPOT_COUNTER, 1e-3, {"hwmon/temp2_input"}},
    {{"gpu.memory_temperature"}, 1e-3, {"hwmon/temp3_input"}},
    {{"gpu.fan"}, 1, {"hwmon/fan1_input"}},
    {{"gpu.memory_used"}, 1, {"device/mem_info_vram_used"}},
    {{"gpu.memory_total"}, 1, {"device/mem_info_vram_total"}},
    {{"amd.visible_memory_used", N_("Visible video memory used"), DRT_GROUP_MEMORY,
      N_("Of the video memory that the CPU can reach, by all programs"), DRT_UNIT_BYTES},
     1,
     {"device/mem_info_vis_vram_used"}},
    {{"amd.gtt_used", N_("GTT used"), DRT_GROUP_MEMORY,
      N_("Main memory that is mapped for the GPU, by all programs"), DRT_UNIT_BYTES},
     1,
     {"device/mem_info_gtt_used"}},
};

gboolean drt_amd_has_sysfs(const DrtGpu *gpu)
{
    return g_strcmp0(gpu->driver, "amdgpu") == 0;
}

static void *open_files(const DrtGpu *gpu, pid_t pid, GError **error)
{
    return drt_sensor_files_open(&drt_amd_sysfs_source.table, gpu);
}

const DrtSource drt_amd_sysfs_source = {
    .name = N_("AMD sysfs"),
    .scope = DRT_AMD_SCOPE,
    .table = DRT_SOURCE_TABLE(rows),
    .period_ns = DRT_SENSOR_PERIOD_NS,
    .serves = drt_amd_has_sysfs,
    .open = open_files,
    .close = drt_sensor_files_close,
    .read = drt_sensor_files_read,
};
