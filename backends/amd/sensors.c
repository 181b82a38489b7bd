/* What the render node tells. It serves where sysfs is hidden or a kernel lacks a file. */
#include "config.h"

#include "backends/amd/sources.h"

#include "backends/amd/device.h"
#include "engine/record/common-counters.h"

#include <glib/gi18n-lib.h>

typedef enum {
    SENSOR,      /* `what` is an AMDGPU_INFO_SENSOR_ */
    TOTAL,       /* an AMDGPU_INFO_ of 64 bits */
    DEVICE_FACT, /* the offset of 32 bits in struct amdgpu_gpu_info */
} Query;

#define FACT(name, field)                                                                          \
    {name, .reading = DRT_READING_CONSTANT}, DEVICE_FACT, offsetof(struct amdgpu_gpu_info, field), 1

static const struct {
    DrtSourceCounter counter;
    Query query;
    unsigned what;
    double scale;
    gboolean zero_is_none;
} rows[] = {
    {{"gpu.busy"}, SENSOR, AMDGPU_INFO_SENSOR_GPU_LOAD, 1},
    {{"gpu.clock"}, SENSOR, AMDGPU_INFO_SENSOR_GFX_SCLK, 1e6},
    {{"gpu.memory_clock"}, SENSOR, AMDGPU_INFO_SENSOR_GFX_MCLK, 1e6},
    {{"gpu.power"}, SENSOR, AMDGPU_INFO_SENSOR_GPU_AVG_POWER, 1},
    {{"gpu.voltage"}, SENSOR, AMDGPU_INFO_SENSOR_VDDGFX, 1e-3, .zero_is_none = TRUE},
    {{"gpu.temperature"}, SENSOR, AMDGPU_INFO_SENSOR_GPU_TEMP, 1e-3},
    {{"gpu.memory_used"}, TOTAL, AMDGPU_INFO_VRAM_USAGE, 1},
    {{"amd.moved_bytes", N_("Memory moved"), DRT_GROUP_MEMORY,
      N_("What the kernel moved between video and main memory, for all programs"),
      DRT_UNIT_BYTES_PER_SECOND, 0, DRT_READING_TOTAL},
     TOTAL,
     AMDGPU_INFO_NUM_BYTES_MOVED,
     1},
    {{"amd.evictions", N_("Evictions"), DRT_GROUP_MEMORY,
      N_("Buffers that the kernel moved out to make room, for all programs"), DRT_UNIT_PER_SECOND,
      0, DRT_READING_TOTAL},
     TOTAL,
     AMDGPU_INFO_NUM_EVICTIONS,
     1},
    {FACT("device.compute_units", cu_active_number)},
    {FACT("device.shader_engines", num_shader_engines)},
    {FACT("device.memory_bus_bits", vram_bit_width)},
};

/* Returns 0, or a negated errno. The kernel's answer replaces all the ones. */
static int query(const DrtAmdDevice *self, size_t row, double *value)
{
    const unsigned what = rows[row].what;
    uint32_t small = UINT32_MAX;
    uint64_t large = UINT64_MAX;
    int result = 0;
    if (rows[row].query == SENSOR) {
        result = self->amdgpu_query_sensor_info(self->handle, what, sizeof small, &small);
    } else if (rows[row].query == TOTAL) {
        result = self->amdgpu_query_info(self->handle, what, sizeof large, &large);
    } else {
        struct amdgpu_gpu_info facts = {0};
        result = self->amdgpu_query_gpu_info(self->handle, &facts);
        small = G_STRUCT_MEMBER(uint32_t, &facts, what);
    }
    const uint64_t number = small != UINT32_MAX ? small : large;
    if (result == 0 && number != UINT64_MAX && (number || !rows[row].zero_is_none))
        *value = (double)number * rows[row].scale;
    return result;
}

static gboolean read_sensors(void *self, const gboolean *wanted, double *values, GError **error)
{
    int fault = 0;
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        int result = wanted[row] ? query(self, row, &values[row]) : 0;
        fault = fault ? fault : result;
    }
    if (fault)
        g_set_error(error, DRT_SOURCE_ERROR, 0, _("The kernel did not answer: %s."),
                    g_strerror(-fault));
    return !fault;
}

static void *open_sensors(const DrtGpu *gpu, pid_t pid, GError **error)
{
    return drt_amd_device_open(gpu, error);
}

static void close_sensors(void *self)
{
    drt_amd_device_close(self);
}

const DrtSource drt_amd_sensor_source = {
    .name = "libdrm_amdgpu",
    .scope = DRT_AMD_SCOPE,
    .table = DRT_SOURCE_TABLE(rows),
    .period_ns = DRT_SENSOR_PERIOD_NS,
    .serves = drt_amd_has_render_node,
    .open = open_sensors,
    .close = close_sensors,
    .read = read_sensors,
};
