#include "config.h"

#include "backends/amd/sources.h"

#include "backends/amd/metrics.h"
#include "backends/drm/sensor-files.h"
#include "engine/record/common-counters.h"

#include <glib/gi18n-lib.h>

static const DrtSourceCounter rows[DRT_AMD_METRICS] = {
    [DRT_AMD_BUSY] = {"gpu.busy"},
    [DRT_AMD_UNSCALED_BUSY] =
        {"amd.firmware_activity", N_("Firmware’s activity figure"), DRT_GROUP_ACTIVITY,
         N_("In percent on some processors, in hundredths of a percent on others"), DRT_UNIT_COUNT,
         DRT_COUNTER_RAW},
    [DRT_AMD_MEMORY_BUSY] = {"gpu.memory_busy"},
    [DRT_AMD_VIDEO_BUSY] = {"amd.video_busy", N_("Video engine busy"), DRT_GROUP_ACTIVITY,
                            N_("Share of the time in which the video engine worked"),
                            DRT_UNIT_PERCENT},
    [DRT_AMD_CLOCK] = {"gpu.clock"},
    [DRT_AMD_MEMORY_CLOCK] = {"gpu.memory_clock"},
    [DRT_AMD_SOC_CLOCK] = {"amd.soc_clock", N_("SoC clock"), DRT_GROUP_CLOCKS,
                           N_("The clock of the parts outside the shader cores"), DRT_UNIT_HERTZ},
    [DRT_AMD_FABRIC_CLOCK] = {"amd.fabric_clock", N_("Fabric clock"), DRT_GROUP_CLOCKS,
                              N_("The clock of the link between the cores and memory"),
                              DRT_UNIT_HERTZ},
    [DRT_AMD_POWER] = {"gpu.power"},
    [DRT_AMD_GRAPHICS_POWER] =
        {"amd.graphics_power", N_("Graphics power"), DRT_GROUP_POWER,
         N_("On a processor with a GPU, what the rail that feeds the GPU draws"), DRT_UNIT_WATTS},
    [DRT_AMD_SOC_POWER] = {"amd.soc_power", N_("SoC power"), DRT_GROUP_POWER,
                           N_("What the parts outside the CPU and GPU cores draw"), DRT_UNIT_WATTS},
    [DRT_AMD_CPU_POWER] = {"amd.cpu_power", N_("CPU power"), DRT_GROUP_POWER,
                           N_("What the CPU cores beside the GPU draw"), DRT_UNIT_WATTS},
    [DRT_AMD_VOLTAGE] = {"gpu.voltage"},
    [DRT_AMD_SOC_VOLTAGE] = {"amd.soc_voltage", N_("SoC voltage"), DRT_GROUP_POWER,
                             N_("Of the parts outside the shader cores"), DRT_UNIT_VOLTS},
    [DRT_AMD_MEMORY_VOLTAGE] = {"amd.memory_voltage", N_("Memory voltage"), DRT_GROUP_POWER,
                                N_("Of the GPU’s memory"), DRT_UNIT_VOLTS},
    [DRT_AMD_CURRENT] = {"amd.graphics_current", N_("Graphics current"), DRT_GROUP_POWER,
                         N_("On the rail that feeds the GPU"), DRT_UNIT_AMPERES},
    [DRT_AMD_TEMPERATURE] = {"gpu.temperature"},
    [DRT_AMD_HOTSPOT_TEMPERATURE] = DRT_AMD_HOTSPOT_COUNTER,
    [DRT_AMD_MEMORY_TEMPERATURE] = {"gpu.memory_temperature"},
    [DRT_AMD_SOC_TEMPERATURE] = {"amd.soc_temperature", N_("SoC temperature"),
                                 DRT_GROUP_TEMPERATURE,
                                 N_("At the parts outside the CPU and GPU cores"),
                                 DRT_UNIT_CELSIUS},
    [DRT_AMD_GRAPHICS_REGULATOR_TEMPERATURE] = {"amd.graphics_regulator_temperature",
                                                N_("Graphics regulator temperature"),
                                                DRT_GROUP_TEMPERATURE,
                                                N_("At the voltage regulator of the shader cores"),
                                                DRT_UNIT_CELSIUS},
    [DRT_AMD_SOC_REGULATOR_TEMPERATURE] = {"amd.soc_regulator_temperature",
                                           N_("SoC regulator temperature"), DRT_GROUP_TEMPERATURE,
                                           N_("At the voltage regulator of the rest of the chip"),
                                           DRT_UNIT_CELSIUS},
    [DRT_AMD_MEMORY_REGULATOR_TEMPERATURE] = {"amd.memory_regulator_temperature",
                                              N_("Memory regulator temperature"),
                                              DRT_GROUP_TEMPERATURE,
                                              N_("At the voltage regulator of the memory"),
                                              DRT_UNIT_CELSIUS},
    [DRT_AMD_FAN] = {"gpu.fan"},
    [DRT_AMD_PCIE_LANES] = {"gpu.pcie_lanes"},
    [DRT_AMD_PCIE_SPEED] = {"amd.pcie_speed", N_("PCIe speed"), DRT_GROUP_MEMORY,
                            N_("Transfers on each lane of the link"), DRT_UNIT_PER_SECOND},
    [DRT_AMD_DRAM_READS] = {"amd.dram_read_bandwidth", N_("Main memory reads"), DRT_GROUP_MEMORY,
                            N_("By the whole processor"), DRT_UNIT_BYTES_PER_SECOND},
    [DRT_AMD_DRAM_WRITES] = {"amd.dram_write_bandwidth", N_("Main memory writes"), DRT_GROUP_MEMORY,
                             N_("By the whole processor"), DRT_UNIT_BYTES_PER_SECOND},
    [DRT_AMD_THROTTLED] = {"gpu.throttled"},
    [DRT_AMD_THROTTLED_POWER] = {"gpu.throttled_power"},
    [DRT_AMD_THROTTLED_THERMAL] = {"gpu.throttled_thermal"},
    [DRT_AMD_THROTTLED_CURRENT] = {"gpu.throttled_current"},
};

typedef struct {
    char *path;
    DrtAmdMetrics latest;
} Metrics;

static gboolean update(Metrics *self, const DrtAmdMetrics *earlier, GError **error)
{
    guint8 bytes[4096];
    gssize size_bytes = drt_read_kernel_file(self->path, bytes, sizeof bytes, error);
    return drt_amd_metrics_parse(bytes, MAX(size_bytes, 0), earlier, &self->latest,
                                 size_bytes < 0 ? NULL : error);
}

static void close_metrics(void *data)
{
    Metrics *self = data;
    g_free(self->path);
    g_free(self);
}

static void *open_metrics(const DrtGpu *gpu, pid_t pid, GError **error)
{
    Metrics *self = g_new0(Metrics, 1);
    self->path = g_build_filename(gpu->card_folder, "device", "gpu_metrics", NULL);
    if (update(self, NULL, error))
        return self;
    close_metrics(self);
    return NULL;
}

static gboolean read_metrics(void *data, const gboolean *wanted, double *values, GError **error)
{
    Metrics *self = data;
    const DrtAmdMetrics earlier = self->latest;
    gboolean is_read = update(self, &earlier, error);
    memcpy(values, self->latest.values, sizeof self->latest.values);
    return is_read;
}

const DrtSource drt_amd_metrics_source = {
    .name = N_("AMD gpu_metrics"),
    .scope = DRT_AMD_SCOPE,
    .table = DRT_SOURCE_TABLE(rows),
    .period_ns = DRT_SENSOR_PERIOD_NS,
    .serves = drt_amd_has_sysfs,
    .open = open_metrics,
    .close = close_metrics,
    .read = read_metrics,
};
