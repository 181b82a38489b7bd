#include "config.h"

#include "backends/nvidia/cupti.h"

#include "engine/record/source.h"
#include "engine/record/symbols.h"

#include <glib/gi18n-lib.h>

#define CUPTI_VARIABLE "DRAWTIME_CUPTI"

enum {
    HARDWARE_BUSY = 26,
    INSUFFICIENT_PRIVILEGES = 35,
};

typedef struct {
    int (*cuInit)(unsigned flags);
    int (*cuDeviceGetCount)(int *count);
    int (*cuDeviceGetUuid_v2)(uint8_t uuid[16], int device);
    int (*cuDeviceGetByPCIBusId)(int *device, const char *slot);
} Cuda;

static const DrtSymbol cuda_symbols[] = {
    DRT_SYMBOL(Cuda, cuInit),
    DRT_SYMBOL(Cuda, cuDeviceGetCount),
    DRT_SYMBOL(Cuda, cuDeviceGetUuid_v2),
    DRT_SYMBOL(Cuda, cuDeviceGetByPCIBusId),
    {NULL},
};

static const DrtSymbol symbols[] = {
    DRT_SYMBOL(DrtCupti, cuptiGetResultString),
    DRT_SYMBOL(DrtCupti, cuptiProfilerInitialize),
    DRT_SYMBOL(DrtCupti, cuptiDeviceGetChipName),
    DRT_SYMBOL(DrtCupti, cuptiPmSamplingGetCounterAvailability),
    DRT_SYMBOL(DrtCupti, cuptiProfilerHostInitialize),
    DRT_SYMBOL(DrtCupti, cuptiProfilerHostDeinitialize),
    DRT_SYMBOL(DrtCupti, cuptiProfilerHostGetBaseMetrics),
    DRT_SYMBOL(DrtCupti, cuptiProfilerHostGetMetricProperties),
    DRT_SYMBOL(DrtCupti, cuptiProfilerHostConfigAddMetrics),
    DRT_SYMBOL(DrtCupti, cuptiProfilerHostGetConfigImageSize),
    DRT_SYMBOL(DrtCupti, cuptiProfilerHostGetConfigImage),
    DRT_SYMBOL(DrtCupti, cuptiProfilerHostGetNumOfPasses),
    DRT_SYMBOL(DrtCupti, cuptiProfilerHostEvaluateToGpuValues),
    DRT_SYMBOL(DrtCupti, cuptiPmSamplingEnable),
    DRT_SYMBOL(DrtCupti, cuptiPmSamplingDisable),
    DRT_SYMBOL(DrtCupti, cuptiPmSamplingStart),
    DRT_SYMBOL(DrtCupti, cuptiPmSamplingStop),
    DRT_SYMBOL(DrtCupti, cuptiPmSamplingSetConfig),
    DRT_SYMBOL(DrtCupti, cuptiPmSamplingGetCounterDataSize),
    DRT_SYMBOL(DrtCupti, cuptiPmSamplingCounterDataImageInitialize),
    DRT_SYMBOL(DrtCupti, cuptiPmSamplingDecodeData),
    DRT_SYMBOL(DrtCupti, cuptiPmSamplingGetCounterDataInfo),
    DRT_SYMBOL(DrtCupti, cuptiPmSamplingCounterDataGetSampleInfo),
    {NULL},
};

/* CUDA's installers do not tell the dynamic linker of it. */
static const char *const libraries[] = {
    "libcupti.so.13",
    "libcupti.so.12",
    "/usr/local/cuda/lib64/libcupti.so",
    "/usr/local/cuda/extras/CUPTI/lib64/libcupti.so",
    "/opt/cuda/lib64/libcupti.so",
    "/opt/cuda/extras/CUPTI/lib64/libcupti.so",
    NULL,
};

static gboolean refuse(const char *reason, GError **error)
{
    g_set_error_literal(error, DRT_SOURCE_ERROR, 0, reason);
    return FALSE;
}

gboolean drt_cupti_check(const DrtCupti *self, int result, GError **error)
{
    if (result == 0)
        return TRUE;
    if (result == INSUFFICIENT_PRIVILEGES)
        return refuse(
            _("The driver keeps the GPU’s counters for administrators. To allow everyone, "
              "put “options nvidia NVreg_RestrictProfilingToAdminUsers=0” in "
              "/etc/modprobe.d/nvidia-profiling.conf, rebuild the initramfs and reboot."),
            error);
    if (result == HARDWARE_BUSY)
        return refuse(_("Something else is using the GPU’s counters. Close other profilers, and "
                        "pause DCGM if it runs."),
                      error);
    const char *name = "?";
    self->cuptiGetResultString(result, &name);
    g_set_error(error, DRT_SOURCE_ERROR, 0,
                _("CUPTI says %s. It needs a Turing GPU or a later one, and a driver as new as "
                  "its CUDA."),
                name);
    return FALSE;
}

static int find_device(const Cuda *cuda, const DrtGpu *gpu)
{
    int device = 0, count = 0;
    if (cuda->cuInit(0) != 0 || cuda->cuDeviceGetCount(&count) != 0)
        return -1;
    if (!drt_gpu_has_uuid(gpu))
        return gpu->pci_slot && cuda->cuDeviceGetByPCIBusId(&device, gpu->pci_slot) == 0 ? device
                                                                                         : -1;
    for (; device < count; device++) {
        uint8_t uuid[sizeof gpu->address.uuid];
        if (cuda->cuDeviceGetUuid_v2(uuid, device) == 0 &&
            memcmp(uuid, gpu->address.uuid, sizeof uuid) == 0)
            return device;
    }
    return -1;
}

static gboolean read_chip(DrtCupti *self, GError **error)
{
    CuptiNothing nothing = CUPTI_PARAMETERS(CuptiNothing, reserved);
    CuptiChip chip = CUPTI_PARAMETERS(CuptiChip, name, self->device);
    CuptiAvailability availability = CUPTI_PARAMETERS(CuptiAvailability, image, self->device);
    if (!drt_cupti_check(self, self->cuptiProfilerInitialize(&nothing), error) ||
        !drt_cupti_check(self, self->cuptiDeviceGetChipName(&chip), error) ||
        !drt_cupti_check(self, self->cuptiPmSamplingGetCounterAvailability(&availability), error))
        return FALSE;
    self->chip = chip.name;
    self->availability = availability.image = g_malloc0(availability.image_bytes);
    return drt_cupti_check(self, self->cuptiPmSamplingGetCounterAvailability(&availability), error);
}

gboolean drt_cupti_init(DrtCupti *self, const DrtGpu *gpu, GError **error)
{
    *self = (DrtCupti){0};
    Cuda cuda;
    if (!drt_load_symbols((const char *[]){"libcuda.so.1", NULL}, cuda_symbols, &cuda))
        return refuse(_("libcuda.so.1 is missing. It comes with NVIDIA’s driver; on Debian, "
                        "install libcuda1."),
                      error);
    const char *const named[] = {g_getenv(CUPTI_VARIABLE), NULL};
    if (!drt_load_symbols(named[0] ? named : libraries, symbols, self))
        return refuse(_("No CUPTI with PM sampling was found. Install that of CUDA 13, or "
                        "set DRAWTIME_CUPTI to the path of its libcupti.so."),
                      error);

    int device = find_device(&cuda, gpu);
    if (device < 0)
        return refuse(_("CUDA does not see this GPU. Check that CUDA_VISIBLE_DEVICES does not hide "
                        "it, and that the module nvidia-uvm is loaded."),
                      error);
    self->device = device;
    return read_chip(self, error);
}

void drt_cupti_finish(DrtCupti *self)
{
    g_free(self->availability);
}

CuptiHost *drt_cupti_open_host(const DrtCupti *self, GError **error)
{
    CuptiHostStart start =
        CUPTI_PARAMETERS(CuptiHostStart, host, CUPTI_PM_SAMPLING, self->chip, self->availability);
    return drt_cupti_check(self, self->cuptiProfilerHostInitialize(&start), error) ? start.host
                                                                                   : NULL;
}

void drt_cupti_close_host(const DrtCupti *self, CuptiHost *host)
{
    self->cuptiProfilerHostDeinitialize(&CUPTI_PARAMETERS(CuptiHostEnd, host, host));
}

GBytes *drt_cupti_configure(const DrtCupti *self, CuptiHost *host, const char **names, size_t count,
                            GError **error)
{
    /* All at once: added one by one, each would take a pass of its own. */
    CuptiAddition addition = CUPTI_PARAMETERS(CuptiAddition, count, host, names, count);
    CuptiConfig config = CUPTI_PARAMETERS(CuptiConfig, image_bytes, host);
    if (!drt_cupti_check(self, self->cuptiProfilerHostConfigAddMetrics(&addition), error) ||
        !drt_cupti_check(self, self->cuptiProfilerHostGetConfigImageSize(&config), error))
        return NULL;

    g_autofree uint8_t *image = g_malloc0(config.image_bytes);
    config = CUPTI_PARAMETERS(CuptiConfig, image, host, config.image_bytes, image);
    CuptiPasses passes = CUPTI_PARAMETERS(CuptiPasses, count, config.image_bytes, image);
    if (!drt_cupti_check(self, self->cuptiProfilerHostGetConfigImage(&config), error) ||
        !drt_cupti_check(self, self->cuptiProfilerHostGetNumOfPasses(&passes), error))
        return NULL;
    if (passes.count == 1)
        return g_bytes_new_take(g_steal_pointer(&image), config.image_bytes);
    refuse(_("The chosen counters do not fit in one pass. Choose fewer."), error);
    return NULL;
}
