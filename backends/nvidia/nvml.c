#include "config.h"

#include "backends/nvidia/nvml.h"

#include "engine/counters/naming.h"
#include "engine/record/source.h"
#include "engine/record/symbols.h"

#include <glib/gi18n-lib.h>

static const DrtSymbol symbols[] = {
    DRT_SYMBOL(DrtNvml, nvmlInit_v2),
    DRT_SYMBOL(DrtNvml, nvmlShutdown),
    DRT_SYMBOL(DrtNvml, nvmlErrorString),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetCount_v2),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetHandleByIndex_v2),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetName),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetUUID),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetPciInfo_v3),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetMinorNumber),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetHandleByPciBusId_v2),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetHandleByUUID),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetUtilizationRates),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetClockInfo),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetMaxClockInfo),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetFieldValues),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetPowerUsage),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetEnforcedPowerLimit),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetFanSpeed),
    DRT_SYMBOL(DrtNvml, nvmlDeviceGetCurrPcieLinkWidth),
    DRT_OPTIONAL_SYMBOL(DrtNvml, nvmlDeviceGetTemperature),
    DRT_OPTIONAL_SYMBOL(DrtNvml, nvmlDeviceGetMemoryBusWidth),
    DRT_OPTIONAL_SYMBOL(DrtNvml, nvmlDeviceGetMemoryInfo_v2),
    DRT_OPTIONAL_SYMBOL(DrtNvml, nvmlDeviceGetCurrentClocksEventReasons),
    DRT_OPTIONAL_SYMBOL(DrtNvml, nvmlDeviceGetCurrentClocksThrottleReasons),
    DRT_OPTIONAL_SYMBOL(DrtNvml, nvmlDeviceGetGraphicsRunningProcesses_v3),
    DRT_OPTIONAL_SYMBOL(DrtNvml, nvmlDeviceGetComputeRunningProcesses_v3),
    DRT_OPTIONAL_SYMBOL(DrtNvml, nvmlGpmQueryDeviceSupport),
    DRT_OPTIONAL_SYMBOL(DrtNvml, nvmlGpmSampleAlloc),
    DRT_OPTIONAL_SYMBOL(DrtNvml, nvmlGpmSampleFree),
    DRT_OPTIONAL_SYMBOL(DrtNvml, nvmlGpmSampleGet),
    DRT_OPTIONAL_SYMBOL(DrtNvml, nvmlGpmMetricsGet),
    {NULL},
};

gboolean drt_nvml_check(const DrtNvml *self, int result, GError **error)
{
    if (result != 0)
        g_set_error(error, DRT_SOURCE_ERROR, 0, _("NVML says “%s”. Check that nvidia-smi works."),
                    self->nvmlErrorString(result));
    return result == 0;
}

static int find_handle(DrtNvml *self, const DrtGpu *gpu)
{
    if (gpu->pci_slot)
        return self->nvmlDeviceGetHandleByPciBusId_v2(gpu->pci_slot, &self->handle);
    char uuid[4 + DRT_UUID_TEXT_BYTES] = "GPU-";
    drt_uuid_format(gpu->address.uuid, uuid + 4);
    return self->nvmlDeviceGetHandleByUUID(uuid, &self->handle);
}

gboolean drt_nvml_init(DrtNvml *self, const DrtGpu *gpu, GError **error)
{
    if (!drt_load_symbols((const char *[]){"libnvidia-ml.so.1", NULL}, symbols, self)) {
        g_set_error_literal(error, DRT_SOURCE_ERROR, 0,
                            _("libnvidia-ml.so.1 is missing. It comes with NVIDIA’s driver; on "
                              "Debian, install libnvidia-ml1."));
        return FALSE;
    }
    if (!drt_nvml_check(self, self->nvmlInit_v2(), error))
        return FALSE;
    if (!gpu || drt_nvml_check(self, find_handle(self, gpu), error))
        return TRUE;
    drt_nvml_finish(self);
    return FALSE;
}

int drt_nvml_list_processes(const DrtNvml *self, NvmlProcess *processes, uint32_t *count)
{
    *count = 0;
    if (!self->nvmlDeviceGetGraphicsRunningProcesses_v3 ||
        !self->nvmlDeviceGetComputeRunningProcesses_v3)
        return NVML_NOT_SUPPORTED;
    uint32_t graphics = NVML_MAX_PROCESSES / 2;
    uint32_t compute = NVML_MAX_PROCESSES / 2;
    const int result =
        self->nvmlDeviceGetGraphicsRunningProcesses_v3(self->handle, &graphics, processes);
    *count = result == 0 ? graphics : 0;
    if (self->nvmlDeviceGetComputeRunningProcesses_v3(self->handle, &compute, processes + *count) ==
        0)
        *count += compute;
    return result;
}

void drt_nvml_finish(DrtNvml *self)
{
    self->nvmlShutdown();
}
