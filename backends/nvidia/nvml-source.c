#include "config.h"

#include "backends/nvidia/sources.h"

#include "backends/nvidia/nvml.h"
#include "engine/record/common-counters.h"

#include <glib/gi18n-lib.h>

#define CLOCK_GRAPHICS 0
#define CLOCK_MEMORY 2
#define CLOCK_VIDEO 3
#define FIELD_MEMORY_TEMPERATURE 82
#define FIELD_POWER_NOW 186
#define FIELD_TYPE_SMALL 1

/* Why the clocks are held down. The reasons that are no limit, such as idling, are left out. */
#define POWER_REASONS (0x04 | 0x80)
#define THERMAL_REASONS (0x20 | 0x40)
#define ALL_REASONS (POWER_REASONS | THERMAL_REASONS | 0x08)

typedef struct {
    DrtNvml nvml;
    pid_t pid;
    /* Each question holds a lock in the driver, so rows that share an answer ask once. */
    gboolean has_reasons;
    uint64_t reasons;
    NvmlMemory memory; /* with a version once it has been read */
} Sensors;

/* Each gives NVML's result, and on success the number in NVML's unit. */
typedef int (*Getter)(Sensors *self, size_t what, uint64_t *number);

static int get_busy(Sensors *self, size_t what, uint64_t *number)
{
    uint32_t rates[2] = {0};
    int result = self->nvml.nvmlDeviceGetUtilizationRates(self->nvml.handle, rates);
    *number = rates[what];
    return result;
}

static int get_of_kind(Sensors *self, int (*get)(NvmlHandle *, int, uint32_t *), size_t kind,
                       uint64_t *number)
{
    uint32_t small = 0;
    int result = get ? get(self->nvml.handle, (int)kind, &small) : NVML_NOT_SUPPORTED;
    *number = small;
    return result;
}

static int get_clock(Sensors *self, size_t what, uint64_t *number)
{
    return get_of_kind(self, self->nvml.nvmlDeviceGetClockInfo, what, number);
}

static int get_max_clock(Sensors *self, size_t what, uint64_t *number)
{
    return get_of_kind(self, self->nvml.nvmlDeviceGetMaxClockInfo, what, number);
}

static int get_temperature(Sensors *self, size_t what, uint64_t *number)
{
    return get_of_kind(self, self->nvml.nvmlDeviceGetTemperature, what, number);
}

#define PLAIN(function) get_plain, offsetof(DrtNvml, function)

static int get_plain(Sensors *self, size_t what, uint64_t *number)
{
    typedef int (*Function)(NvmlHandle *, uint32_t *);
    const Function get = G_STRUCT_MEMBER(Function, &self->nvml, what);
    uint32_t small = 0;
    int result = get ? get(self->nvml.handle, &small) : NVML_NOT_SUPPORTED;
    *number = small;
    return result;
}

/* A board without the sensor may answer zero, which neither of the fields used here can be. */
static int get_field(Sensors *self, size_t what, uint64_t *number)
{
    NvmlField field = {.id = what};
    int result = self->nvml.nvmlDeviceGetFieldValues(self->nvml.handle, 1, &field);
    *number = field.type == FIELD_TYPE_SMALL ? field.small : field.large;
    result = result ? result : field.result;
    return result == 0 && *number == 0 ? NVML_NOT_SUPPORTED : result;
}

static int get_memory(Sensors *self, size_t what, uint64_t *number)
{
    if (!self->memory.version) {
        NvmlMemory memory = {sizeof memory | 2u << 24};
        int result = self->nvml.nvmlDeviceGetMemoryInfo_v2
                         ? self->nvml.nvmlDeviceGetMemoryInfo_v2(self->nvml.handle, &memory)
                         : NVML_NOT_SUPPORTED;
        if (result != 0)
            return result;
        self->memory = memory;
    }
    *number = G_STRUCT_MEMBER(uint64_t, &self->memory, what);
    return 0;
}

static int get_throttled(Sensors *self, size_t what, uint64_t *number)
{
    if (!self->has_reasons) {
        int (*get)(NvmlHandle *, uint64_t *) = self->nvml.nvmlDeviceGetCurrentClocksEventReasons;
        get = get ? get : self->nvml.nvmlDeviceGetCurrentClocksThrottleReasons;
        int result = get ? get(self->nvml.handle, &self->reasons) : NVML_NOT_SUPPORTED;
        if (result != 0)
            return result;
        self->has_reasons = TRUE;
    }
    *number = (self->reasons & what) != 0;
    return 0;
}

/* In a container NVML may know the process by another number, and then there is no value. */
static int get_process_memory(Sensors *self, size_t what, uint64_t *number)
{
    NvmlProcess processes[NVML_MAX_PROCESSES];
    uint32_t count = 0;
    int result = drt_nvml_list_processes(&self->nvml, processes, &count);
    *number = self->pid ? UINT64_MAX : 0;
    for (uint32_t i = 0; result == 0 && i < count; i++) {
        if (processes[i].pid == (uint32_t)self->pid)
            *number = processes[i].used_bytes;
    }
    return result;
}

static const struct {
    DrtSourceCounter counter;
    Getter get;
    size_t what;
    double scale;
} rows[] = {
    {{"gpu.busy"}, get_busy, 0, 1},
    {{"gpu.memory_busy"}, get_busy, 1, 1},
    {{"gpu.clock"}, get_clock, CLOCK_GRAPHICS, 1e6},
    {{"gpu.memory_clock"}, get_clock, CLOCK_MEMORY, 1e6},
    {{"nvidia.video_clock", N_("Video clock"), DRT_GROUP_CLOCKS,
      N_("The clock of the video encoders and decoders"), DRT_UNIT_HERTZ},
     get_clock,
     CLOCK_VIDEO,
     1e6},
    /* The second is a mean over a whole second on newer GPUs. */
    {{"gpu.power"}, get_field, FIELD_POWER_NOW, 1e-3},
    {{"gpu.power"}, PLAIN(nvmlDeviceGetPowerUsage), 1e-3},
    {{"gpu.power_limit"}, PLAIN(nvmlDeviceGetEnforcedPowerLimit), 1e-3},
    {{"gpu.temperature"}, get_temperature, 0, 1},
    {{"gpu.memory_temperature"}, get_field, FIELD_MEMORY_TEMPERATURE, 1},
    {{"nvidia.fan_setting", N_("Fan setting"), DRT_GROUP_TEMPERATURE,
      N_("The speed asked of the fan, as a share of its highest"), DRT_UNIT_PERCENT},
     PLAIN(nvmlDeviceGetFanSpeed),
     1},
    {{"gpu.memory_used"}, get_memory, offsetof(NvmlMemory, used_bytes), 1},
    {{"gpu.memory_total"}, get_memory, offsetof(NvmlMemory, total_bytes), 1},
    {{"gpu.pcie_lanes"}, PLAIN(nvmlDeviceGetCurrPcieLinkWidth), 1},
    {{"gpu.throttled"}, get_throttled, ALL_REASONS, 100},
    {{"gpu.throttled_power"}, get_throttled, POWER_REASONS, 100},
    {{"gpu.throttled_thermal"}, get_throttled, THERMAL_REASONS, 100},
    {{"process.gpu_memory"}, get_process_memory, 0, 1},
    {{"device.max_clock", .unit = DRT_UNIT_HERTZ, .reading = DRT_READING_CONSTANT},
     get_max_clock,
     CLOCK_GRAPHICS,
     1e6},
    {{"device.memory_bus_bits", .reading = DRT_READING_CONSTANT},
     PLAIN(nvmlDeviceGetMemoryBusWidth),
     1},
};

static void *open_sensors(const DrtGpu *gpu, pid_t pid, GError **error)
{
    Sensors self = {.pid = pid};
    return drt_nvml_init(&self.nvml, gpu, error) ? g_memdup2(&self, sizeof self) : NULL;
}

static void close_sensors(void *data)
{
    Sensors *self = data;
    drt_nvml_finish(&self->nvml);
    g_free(self);
}

static gboolean read_sensors(void *data, const gboolean *wanted, double *values, GError **error)
{
    Sensors *self = data;
    self->has_reasons = FALSE;
    self->memory.version = 0;
    int fault = 0;
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        uint64_t number = UINT64_MAX;
        int result = wanted[row] ? rows[row].get(self, rows[row].what, &number) : 0;
        if (result == 0 && number != UINT64_MAX)
            values[row] = (double)number * rows[row].scale;
        fault = fault ? fault : result;
    }
    return drt_nvml_check(&self->nvml, fault, error);
}

const DrtSource drt_nvml_source = {
    .name = "NVML",
    .scope = DRT_NVIDIA_SCOPE,
    .table = DRT_SOURCE_TABLE(rows),
    .period_ns = DRT_SENSOR_PERIOD_NS,
    .is_foreign = TRUE,
    .serves = drt_is_nvidia,
    .open = open_sensors,
    .close = close_sensors,
    .read = read_sensors,
};
