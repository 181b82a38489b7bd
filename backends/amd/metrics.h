/* Reads the table that an AMD GPU's firmware keeps, from the bytes of its sysfs file gpu_metrics.
 * Any thread. */
#pragma once

#include <glib.h>

typedef enum {
    DRT_AMD_BUSY,
    DRT_AMD_UNSCALED_BUSY, /* in percent or in hundredths of one, by the firmware's version */
    DRT_AMD_MEMORY_BUSY,
    DRT_AMD_VIDEO_BUSY,
    DRT_AMD_CLOCK,
    DRT_AMD_MEMORY_CLOCK,
    DRT_AMD_SOC_CLOCK,
    DRT_AMD_FABRIC_CLOCK,
    DRT_AMD_POWER,
    DRT_AMD_GRAPHICS_POWER,
    DRT_AMD_SOC_POWER,
    DRT_AMD_CPU_POWER,
    DRT_AMD_VOLTAGE,
    DRT_AMD_SOC_VOLTAGE,
    DRT_AMD_MEMORY_VOLTAGE,
    DRT_AMD_CURRENT,
    DRT_AMD_TEMPERATURE,
    DRT_AMD_HOTSPOT_TEMPERATURE,
    DRT_AMD_MEMORY_TEMPERATURE,
    DRT_AMD_SOC_TEMPERATURE,
    DRT_AMD_GRAPHICS_REGULATOR_TEMPERATURE,
    DRT_AMD_SOC_REGULATOR_TEMPERATURE,
    DRT_AMD_MEMORY_REGULATOR_TEMPERATURE,
    DRT_AMD_FAN,
    DRT_AMD_PCIE_LANES,
    DRT_AMD_PCIE_SPEED,
    DRT_AMD_DRAM_READS,
    DRT_AMD_DRAM_WRITES,
    DRT_AMD_THROTTLED, /* these are 0 or 100 */
    DRT_AMD_THROTTLED_POWER,
    DRT_AMD_THROTTLED_THERMAL,
    DRT_AMD_THROTTLED_CURRENT,
    DRT_AMD_METRICS
} DrtAmdMetric;

typedef struct {
    double values[DRT_AMD_METRICS]; /* in hertz, watts, degrees and so on; NaN where absent */
    /* Version 3 has running totals of the time under each kind of limit; else NaN. */
    double power_residency;
    double thermal_residency;
} DrtAmdMetrics;

/* Versions 1.0 to 1.5, 2.0 to 2.4 and 3.0; others fail with a DRT_SOURCE_ERROR. `earlier` is the
 * reading before, or NULL; version 3 needs it to tell whether the GPU is throttled. */
gboolean drt_amd_metrics_parse(const guint8 *bytes, size_t size_bytes, const DrtAmdMetrics *earlier,
                               DrtAmdMetrics *metrics, GError **error);
