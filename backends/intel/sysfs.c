#include "config.h"

#include "backends/intel/sources.h"

#include "backends/drm/sensor-files.h"
#include "engine/record/common-counters.h"

#include <glib/gi18n-lib.h>

/* Each driver has only its own files. The first GT is the one that renders. */
#define I915 "gt/gt0/"
#define XE "device/tile0/gt0/"
#define I915_REASON(name) I915 "throttle_reason_" name
#define XE_REASON(name) XE "freq0/throttle/reason_" name

static const DrtSensorFile rows[] = {
    {{"gpu.clock"}, 1e6, {"gt_act_freq_mhz", XE "freq0/act_freq"}},
    {{"intel.requested_clock", N_("Requested clock"), DRT_GROUP_CLOCKS,
      N_("The clock that the driver or firmware asks for"), DRT_UNIT_HERTZ},
     1e6,
     {"gt_cur_freq_mhz", XE "freq0/cur_freq"}},
    {{"intel.asleep", N_("GPU asleep"), DRT_GROUP_ACTIVITY,
      N_("Share of the time in the RC6 sleep state"), DRT_UNIT_PERCENT, DRT_COUNTER_DEFAULT,
      DRT_READING_TOTAL},
     0.1,
     {I915 "rc6_residency_ms", XE "gtidle/idle_residency_ms"}},
    {{"device.max_clock", .unit = DRT_UNIT_HERTZ, .reading = DRT_READING_CONSTANT},
     1e6,
     {"gt_RP0_freq_mhz", XE "freq0/rp0_freq"}},

    /* With xe, channel 1 is the card and channel 2 the chip. */
    {{"gpu.power", .reading = DRT_READING_TOTAL}, 1e-6, {"hwmon/energy1_input"}},
    {{"gpu.power", .reading = DRT_READING_TOTAL}, 1e-6, {"hwmon/energy2_input"}},
    {{"gpu.power_limit"}, 1e-6, {"hwmon/power1_max", "hwmon/power2_max"}, .zero_is_none = TRUE},
    {{"gpu.voltage"}, 1e-3, {"hwmon/in0_input", "hwmon/in1_input"}},
    {{"gpu.temperature"}, 1e-3, {"hwmon/temp1_input", "hwmon/temp2_input"}},
    {{"gpu.memory_temperature"}, 1e-3, {"hwmon/temp3_input"}},
    {{"gpu.fan"}, 1, {"hwmon/fan1_input"}},

    {{"gpu.throttled"}, 100, {I915_REASON("status"), XE "freq0/throttle/status"}},
    {{"gpu.throttled_power"}, 100, {I915_REASON("pl1"), I915_REASON("pl2"), I915_REASON("pl4")}},
    {{"gpu.throttled_power"}, 100, {XE_REASON("pl1"), XE_REASON("pl2"), XE_REASON("pl4")}},
    {{"gpu.throttled_thermal"},
     100,
     {I915_REASON("thermal"), I915_REASON("prochot"), I915_REASON("ratl"),
      I915_REASON("vr_thermalert")}},
    {{"gpu.throttled_thermal"},
     100,
     {XE_REASON("thermal"), XE_REASON("prochot"), XE_REASON("ratl"), XE_REASON("vr_thermalert")}},
    {{"gpu.throttled_current"}, 100, {I915_REASON("vr_tdc"), XE_REASON("vr_tdc")}},
};

static gboolean serves(const DrtGpu *gpu)
{
    return g_strcmp0(gpu->driver, "i915") == 0 || g_strcmp0(gpu->driver, "xe") == 0;
}

static void *open_files(const DrtGpu *gpu, pid_t pid, GError **error)
{
    return drt_sensor_files_open(&drt_intel_source.table, gpu);
}

const DrtSource drt_intel_source = {
    .name = N_("Intel sysfs"),
    .scope = N_("It needs an Intel GPU with the kernel driver i915 or xe."),
    .table = DRT_SOURCE_TABLE(rows),
    .period_ns = DRT_SENSOR_PERIOD_NS,
    .serves = serves,
    .open = open_files,
    .close = drt_sensor_files_close,
    .read = drt_sensor_files_read,
};
