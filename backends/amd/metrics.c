#include "config.h"

#include "backends/amd/metrics.h"

#include "engine/record/source.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MHZ 1e6
#define CENTI 1e-2
#define MILLI 1e-3

/* The kernel's SMU_THROTTLER_ bits, by kind. */
#define POWER_BITS (UINT64_C(0xff) | UINT64_C(1) << 56)
#define CURRENT_BITS (UINT64_C(0xff) << 16)
#define THERMAL_BITS (UINT64_C(0xffff) << 32)
/* EDC_CPU, TEMP_CORE and PROCHOT_CPU slow only the CPU beside the GPU. */
#define CPU_BITS (UINT64_C(1) << 21 | UINT64_C(1) << 33 | UINT64_C(1) << 46)
#define HOTSPOT_BIT (UINT64_C(1) << 36)
/* RDNA 3 sets that bit when cool and idle. No chip has its limit below this. */
#define LEAST_HOTSPOT_LIMIT_CELSIUS 80

/* Of several fields for one metric, the first that the firmware fills in is used. */
typedef struct {
    DrtAmdMetric metric;
    uint16_t offset;
    uint16_t size_bytes;
    double scale;
} Field;

/* Graphics cards: versions 1.0 to 1.3. */
static const Field card_sensors[] = {
    {DRT_AMD_TEMPERATURE, 4, 2, 1},
    {DRT_AMD_HOTSPOT_TEMPERATURE, 6, 2, 1},
    {DRT_AMD_MEMORY_TEMPERATURE, 8, 2, 1},
    {DRT_AMD_GRAPHICS_REGULATOR_TEMPERATURE, 10, 2, 1},
    {DRT_AMD_SOC_REGULATOR_TEMPERATURE, 12, 2, 1},
    {DRT_AMD_MEMORY_REGULATOR_TEMPERATURE, 14, 2, 1},
    {DRT_AMD_BUSY, 16, 2, 1},
    {DRT_AMD_MEMORY_BUSY, 18, 2, 1},
    {DRT_AMD_VIDEO_BUSY, 20, 2, 1},
    {DRT_AMD_POWER, 22, 2, 1},
    {0},
};

/* The current clocks, else their averages. */
static const Field card_clocks[] = {
    {DRT_AMD_CLOCK, 54, 2, MHZ},
    {DRT_AMD_SOC_CLOCK, 56, 2, MHZ},
    {DRT_AMD_MEMORY_CLOCK, 58, 2, MHZ},
    {DRT_AMD_CLOCK, 40, 2, MHZ},
    {DRT_AMD_SOC_CLOCK, 42, 2, MHZ},
    {DRT_AMD_MEMORY_CLOCK, 44, 2, MHZ},
    {DRT_AMD_FAN, 72, 2, 1},
    {0},
};

/* Version 1.0. */
static const Field narrow_link[] = {
    {DRT_AMD_PCIE_LANES, 74, 1, 1},
    {DRT_AMD_PCIE_SPEED, 75, 1, 1e8},
    {0},
};

/* From version 1.1. */
static const Field card_link[] = {
    {DRT_AMD_PCIE_LANES, 74, 2, 1},
    {DRT_AMD_PCIE_SPEED, 76, 2, 1e8},
    {0},
};

/* Version 1.3. */
static const Field card_voltages[] = {
    {DRT_AMD_SOC_VOLTAGE, 104, 2, MILLI},
    {DRT_AMD_VOLTAGE, 106, 2, MILLI},
    {DRT_AMD_MEMORY_VOLTAGE, 108, 2, MILLI},
    {0},
};

/* Compute accelerators: versions 1.4 and 1.5. */
static const Field accelerator_sensors[] = {
    {DRT_AMD_HOTSPOT_TEMPERATURE, 4, 2, 1},
    {DRT_AMD_MEMORY_TEMPERATURE, 6, 2, 1},
    {DRT_AMD_SOC_REGULATOR_TEMPERATURE, 8, 2, 1},
    {DRT_AMD_POWER, 10, 2, 1},
    {DRT_AMD_BUSY, 12, 2, 1},
    {DRT_AMD_MEMORY_BUSY, 14, 2, 1},
    {DRT_AMD_VIDEO_BUSY, 16, 2, 1},
    {0},
};

static const Field accelerator_link[] = {
    {DRT_AMD_PCIE_LANES, 48, 2, 1},
    {DRT_AMD_PCIE_SPEED, 50, 2, 1e8},
    {0},
};

/* The first instance of each. */
static const Field accelerator_clocks[] = {
    {DRT_AMD_CLOCK, 240, 2, MHZ},
    {DRT_AMD_SOC_CLOCK, 256, 2, MHZ},
    {DRT_AMD_MEMORY_CLOCK, 280, 2, MHZ},
    {0},
};

/* Processors with a GPU: version 2. */
static const Field apu_sensors[] = {
    {DRT_AMD_TEMPERATURE, 4, 2, CENTI},
    {DRT_AMD_SOC_TEMPERATURE, 6, 2, CENTI},
    {DRT_AMD_UNSCALED_BUSY, 28, 2, 1},
    {0},
};

/* The whole chip's power is left to hwmon: here it is in watts or milliwatts, by the firmware. */
static const Field apu_power[] = {
    {DRT_AMD_CPU_POWER, 42, 2, MILLI},      {DRT_AMD_SOC_POWER, 44, 2, MILLI},
    {DRT_AMD_GRAPHICS_POWER, 46, 2, MILLI}, {DRT_AMD_CLOCK, 76, 2, MHZ},
    {DRT_AMD_SOC_CLOCK, 78, 2, MHZ},        {DRT_AMD_MEMORY_CLOCK, 80, 2, MHZ},
    {DRT_AMD_FABRIC_CLOCK, 82, 2, MHZ},     {DRT_AMD_CLOCK, 64, 2, MHZ},
    {DRT_AMD_SOC_CLOCK, 66, 2, MHZ},        {DRT_AMD_MEMORY_CLOCK, 68, 2, MHZ},
    {DRT_AMD_FABRIC_CLOCK, 70, 2, MHZ},     {0},
};

/* Version 2.4. */
static const Field apu_voltages[] = {
    {DRT_AMD_SOC_VOLTAGE, 154, 2, MILLI},
    {DRT_AMD_VOLTAGE, 156, 2, MILLI},
    {DRT_AMD_CURRENT, 162, 2, MILLI},
    {0},
};

/* Version 3.0. */
static const Field apu_3[] = {
    {DRT_AMD_TEMPERATURE, 4, 2, CENTI},
    {DRT_AMD_SOC_TEMPERATURE, 6, 2, CENTI},
    {DRT_AMD_BUSY, 42, 2, 1},
    {DRT_AMD_VIDEO_BUSY, 44, 2, 1},
    {DRT_AMD_DRAM_READS, 94, 2, 1e6},
    {DRT_AMD_DRAM_WRITES, 96, 2, 1e6},
    {DRT_AMD_POWER, 120, 4, MILLI},
    {DRT_AMD_GRAPHICS_POWER, 124, 4, MILLI},
    {DRT_AMD_CPU_POWER, 132, 4, MILLI},
    {DRT_AMD_CLOCK, 174, 2, MHZ},
    {DRT_AMD_SOC_CLOCK, 176, 2, MHZ},
    {DRT_AMD_FABRIC_CLOCK, 182, 2, MHZ},
    {DRT_AMD_MEMORY_CLOCK, 186, 2, MHZ},
    {0},
};

typedef struct {
    uint8_t format;
    uint8_t content;
    uint16_t size_bytes;
    uint16_t throttle_offset;  /* of the bits that are alike on all chips, or 0 */
    uint16_t residency_offset; /* or 0 */
    struct {
        const Field *fields;
        uint16_t shift; /* added to their offsets */
    } parts[4];
} Version;

/* The layouts of struct gpu_metrics_v1_0 and on, in the kernel's kgd_pp_interface.h. */
static const Version versions[] = {
    {1, 0, 80, 0, 0, {{card_sensors, 12}, {card_clocks}, {narrow_link}}},
    {1, 1, 96, 0, 0, {{card_sensors}, {card_clocks}, {card_link}}},
    {1, 2, 104, 0, 0, {{card_sensors}, {card_clocks}, {card_link}}},
    {1, 3, 120, 112, 0, {{card_sensors}, {card_clocks}, {card_link}, {card_voltages}}},
    {1, 4, 288, 0, 0, {{accelerator_sensors}, {accelerator_link}, {accelerator_clocks}}},
    {1, 5, 360, 0, 0, {{accelerator_sensors}, {accelerator_link, 64}, {accelerator_clocks, 72}}},
    {2, 0, 120, 0, 0, {{apu_sensors, 12}, {apu_power, 4}}},
    {2, 1, 120, 0, 0, {{apu_sensors}, {apu_power}}},
    {2, 2, 128, 120, 0, {{apu_sensors}, {apu_power}}},
    {2, 3, 152, 120, 0, {{apu_sensors}, {apu_power}}},
    {2, 4, 168, 120, 0, {{apu_sensors}, {apu_power}, {apu_voltages}}},
    {3, 0, 264, 0, 228, {{apu_3}}},
};

/* FALSE if all its bits are set, which is how the kernel marks what it did not fill in. */
static gboolean get_bits(const guint8 *bytes, size_t size_bytes, uint64_t *bits)
{
    *bits = 0;
    for (size_t i = 0; i < size_bytes; i++)
        *bits |= (uint64_t)bytes[i] << 8 * i;
    return *bits != UINT64_MAX >> (64 - 8 * size_bytes);
}

static double get_number(const guint8 *bytes, size_t size_bytes)
{
    uint64_t bits = 0;
    return get_bits(bytes, size_bytes, &bits) ? (double)bits : NAN;
}

static void read_fields(const Field *field, const guint8 *bytes, double *values)
{
    for (; field && field->size_bytes; field++) {
        double number = get_number(bytes + field->offset, field->size_bytes);
        /* A board without the sensor gives zero. */
        gboolean is_missing = number == 0 && field->metric >= DRT_AMD_TEMPERATURE &&
                              field->metric <= DRT_AMD_MEMORY_REGULATOR_TEMPERATURE;
        if (isnan(values[field->metric]) && !is_missing)
            values[field->metric] = number * field->scale;
    }
}

static void read_throttle_bits(const guint8 *bytes, double *values)
{
    uint64_t bits = 0;
    if (!get_bits(bytes, sizeof bits, &bits))
        return;
    bits &= ~CPU_BITS;
    if (values[DRT_AMD_HOTSPOT_TEMPERATURE] < LEAST_HOTSPOT_LIMIT_CELSIUS)
        bits &= ~HOTSPOT_BIT;
    values[DRT_AMD_THROTTLED] = bits & (POWER_BITS | CURRENT_BITS | THERMAL_BITS) ? 100 : 0;
    values[DRT_AMD_THROTTLED_POWER] = bits & POWER_BITS ? 100 : 0;
    values[DRT_AMD_THROTTLED_THERMAL] = bits & THERMAL_BITS ? 100 : 0;
    values[DRT_AMD_THROTTLED_CURRENT] = bits & CURRENT_BITS ? 100 : 0;
}

static double has_grown(double now, double before)
{
    return isnan(now - before) ? NAN : now != before ? 100 : 0;
}

static void read_residencies(const guint8 *bytes, const DrtAmdMetrics *earlier,
                             DrtAmdMetrics *metrics)
{
    enum {
        PROCHOT,
        SPL,
        FPPT,
        SPPT,
        CORE_HEAT, /* slows only the CPU */
        GRAPHICS_HEAT,
        SOC_HEAT,
        COUNT
    };
    double totals[COUNT];
    for (int i = 0; i < COUNT; i++)
        totals[i] = get_number(bytes + 4 * i, 4);
    metrics->power_residency = totals[SPL] + totals[FPPT] + totals[SPPT];
    metrics->thermal_residency = totals[PROCHOT] + totals[GRAPHICS_HEAT] + totals[SOC_HEAT];
    if (!earlier)
        return;

    double *values = metrics->values;
    values[DRT_AMD_THROTTLED_POWER] = has_grown(metrics->power_residency, earlier->power_residency);
    values[DRT_AMD_THROTTLED_THERMAL] =
        has_grown(metrics->thermal_residency, earlier->thermal_residency);
    values[DRT_AMD_THROTTLED] =
        fmax(values[DRT_AMD_THROTTLED_POWER], values[DRT_AMD_THROTTLED_THERMAL]);
}

static const Version *find_version(const guint8 *bytes, size_t size_bytes, GError **error)
{
    const Version *version = NULL;
    for (size_t i = 0; size_bytes >= 4 && i < G_N_ELEMENTS(versions); i++) {
        if (versions[i].format == bytes[2] && versions[i].content == bytes[3])
            version = &versions[i];
    }
    if (version && size_bytes >= version->size_bytes && get_number(bytes, 2) >= version->size_bytes)
        return version;

    if (version || size_bytes < 4)
        g_set_error_literal(error, DRT_SOURCE_ERROR, 0, _("The file gpu_metrics is cut short."));
    else
        g_set_error(error, DRT_SOURCE_ERROR, 0,
                    _("The file gpu_metrics has version %u.%u, which this Drawtime cannot read."),
                    bytes[2], bytes[3]);
    return NULL;
}

gboolean drt_amd_metrics_parse(const guint8 *bytes, size_t size_bytes, const DrtAmdMetrics *earlier,
                               DrtAmdMetrics *metrics, GError **error)
{
    *metrics = (DrtAmdMetrics){.power_residency = NAN, .thermal_residency = NAN};
    for (int i = 0; i < DRT_AMD_METRICS; i++)
        metrics->values[i] = NAN;
    const Version *version = find_version(bytes, size_bytes, error);
    if (!version)
        return FALSE;

    for (size_t i = 0; i < G_N_ELEMENTS(version->parts); i++)
        read_fields(version->parts[i].fields, bytes + version->parts[i].shift, metrics->values);
    if (version->throttle_offset)
        read_throttle_bits(bytes + version->throttle_offset, metrics->values);
    if (version->residency_offset)
        read_residencies(bytes + version->residency_offset, earlier, metrics);
    return TRUE;
}
