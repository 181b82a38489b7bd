/* NVML's performance monitoring, on Hopper and later: means between two samples. */
#include "config.h"

#include "backends/nvidia/sources.h"

#include "backends/nvidia/nvml.h"
#include "engine/record/common-counters.h"

#include <glib/gi18n-lib.h>

/* NVML wants more than 100 ms between samples. */
#define PERIOD_NS INT64_C(200000000)
#define MIB (1 << 20)

#define SHARE(id, name, description)                                                               \
    {                                                                                              \
        "nvidia." id, name, DRT_GROUP_ACTIVITY, description, DRT_UNIT_PERCENT                      \
    }

static const struct {
    DrtSourceCounter counter;
    uint32_t id;
    double scale;
} rows[] = {
    {SHARE("graphics_busy", N_("Graphics engine busy"),
           N_("Share of the time in which graphics or compute work ran")),
     1, 1},
    {SHARE("sm_busy", N_("SMs busy"), N_("Share of the streaming multiprocessors that had work")),
     2, 1},
    {SHARE("sm_occupancy", N_("SM occupancy"),
           N_("Resident warps, as a share of the most possible")),
     3, 1},
    {SHARE("integer_busy", N_("Integer busy"), N_("Share of the time in integer operations")), 4,
     1},
    {SHARE("tensor_busy", N_("Tensor busy"), N_("Share of the time in tensor operations")), 5, 1},
    {SHARE("dram_busy", N_("DRAM bandwidth used"), N_("As a share of the most possible")), 10, 1},
    {SHARE("fp64_busy", N_("FP64 busy"), N_("Share of the time in 64-bit floating point")), 11, 1},
    {SHARE("fp32_busy", N_("FP32 busy"), N_("Share of the time in 32-bit floating point")), 12, 1},
    {SHARE("fp16_busy", N_("FP16 busy"), N_("Share of the time in 16-bit floating point")), 13, 1},
    {{"nvidia.pcie_sent", N_("PCIe sent"), DRT_GROUP_MEMORY, N_("Traffic from the GPU"),
      DRT_UNIT_BYTES_PER_SECOND},
     20,
     MIB},
    {{"nvidia.pcie_received", N_("PCIe received"), DRT_GROUP_MEMORY, N_("Traffic to the GPU"),
      DRT_UNIT_BYTES_PER_SECOND},
     21,
     MIB},
};

typedef struct {
    DrtNvml nvml;
    NvmlGpmRequest request;
    gboolean has_earlier;
} Gpm;

static void close_gpm(void *data)
{
    Gpm *self = data;
    if (self->request.earlier)
        self->nvml.nvmlGpmSampleFree(self->request.earlier);
    if (self->request.later)
        self->nvml.nvmlGpmSampleFree(self->request.later);
    drt_nvml_finish(&self->nvml);
    g_free(self);
}

static void *open_gpm(const DrtGpu *gpu, pid_t pid, GError **error)
{
    Gpm *self = g_new0(Gpm, 1);
    const DrtNvml *nvml = &self->nvml;
    if (!drt_nvml_init(&self->nvml, gpu, error)) {
        g_free(self);
        return NULL;
    }

    uint32_t support[2] = {1, 0};
    if (!nvml->nvmlGpmQueryDeviceSupport ||
        nvml->nvmlGpmQueryDeviceSupport(nvml->handle, support) != 0 || !support[1])
        g_set_error_literal(error, DRT_SOURCE_ERROR, 0,
                            _("This GPU or its driver has no GPM, which came with Hopper. The "
                              "counters nvidia.hw.* tell the same."));
    else if (drt_nvml_check(nvml, nvml->nvmlGpmSampleAlloc(&self->request.earlier), error) &&
             drt_nvml_check(nvml, nvml->nvmlGpmSampleAlloc(&self->request.later), error))
        return self;
    close_gpm(self);
    return NULL;
}

/* Sampling takes over some of the GPU's counters, so none is taken just to see what is offered. */
static gboolean offers(void *data, uint32_t row)
{
    return TRUE;
}

static gboolean compare_samples(Gpm *self, double *values, GError **error)
{
    NvmlGpmRequest *request = &self->request;
    request->version = 1;
    request->count = G_N_ELEMENTS(rows);
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++)
        request->metrics[row] = (NvmlGpmMetric){rows[row].id};
    if (!drt_nvml_check(&self->nvml, self->nvml.nvmlGpmMetricsGet(request), error))
        return FALSE;
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        if (request->metrics[row].result == 0)
            values[row] = request->metrics[row].value * rows[row].scale;
    }
    return TRUE;
}

static gboolean read_gpm(void *data, const gboolean *wanted, double *values, GError **error)
{
    Gpm *self = data;
    NvmlGpmRequest *request = &self->request;
    const gboolean has_earlier = self->has_earlier;
    self->has_earlier = FALSE;
    if (!drt_nvml_check(&self->nvml, self->nvml.nvmlGpmSampleGet(self->nvml.handle, request->later),
                        error))
        return FALSE;
    const gboolean is_read = !has_earlier || compare_samples(self, values, error);

    NvmlGpmSample *latest = request->later;
    request->later = request->earlier;
    request->earlier = latest;
    self->has_earlier = TRUE;
    return is_read;
}

const DrtSource drt_gpm_source = {
    .name = "NVML GPM",
    .scope = DRT_NVIDIA_SCOPE,
    .table = DRT_SOURCE_TABLE(rows),
    .period_ns = PERIOD_NS,
    .is_foreign = TRUE,
    .serves = drt_is_nvidia,
    .open = open_gpm,
    .close = close_gpm,
    .offers = offers,
    .read = read_gpm,
};
