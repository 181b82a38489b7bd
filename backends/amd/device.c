#include "config.h"

#include "backends/amd/device.h"

#include "backends/amd/sources.h"
#include "engine/record/source.h"
#include "engine/record/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

static const DrtSymbol symbols[] = {
    DRT_SYMBOL(DrtAmdDevice, amdgpu_device_initialize),
    DRT_SYMBOL(DrtAmdDevice, amdgpu_device_deinitialize),
    DRT_SYMBOL(DrtAmdDevice, amdgpu_query_gpu_info),
    DRT_SYMBOL(DrtAmdDevice, amdgpu_query_info),
    DRT_SYMBOL(DrtAmdDevice, amdgpu_query_sensor_info),
    DRT_SYMBOL(DrtAmdDevice, amdgpu_cs_ctx_create),
    DRT_SYMBOL(DrtAmdDevice, amdgpu_cs_ctx_free),
    DRT_SYMBOL(DrtAmdDevice, amdgpu_cs_ctx_stable_pstate),
    {NULL},
};

gboolean drt_amd_has_render_node(const DrtGpu *gpu)
{
    return gpu->vendor_id == DRT_AMD_VENDOR_ID && gpu->render_node;
}

DrtAmdDevice *drt_amd_device_open(const DrtGpu *gpu, GError **error)
{
    DrtAmdDevice self = {0};
    if (!drt_load_symbols((const char *[]){"libdrm_amdgpu.so.1", NULL}, symbols, &self)) {
        g_set_error_literal(error, DRT_SOURCE_ERROR, 0,
                            _("libdrm_amdgpu is missing or too old. Install 2.4.110 or later."));
        return NULL;
    }

    /* The library keeps a copy of the descriptor, which no child inherits. */
    int fd = open(gpu->render_node, O_RDWR | O_CLOEXEC);
    uint32_t major_version = 0;
    int result = fd < 0 ? -errno
                        : self.amdgpu_device_initialize(fd, &major_version, &self.minor_version,
                                                        &self.handle);
    if (fd >= 0)
        close(fd);
    if (result == 0)
        return g_memdup2(&self, sizeof self);
    g_set_error(error, DRT_SOURCE_ERROR, 0,
                _("Cannot open %s: %s. Check that you are in the group that owns it."),
                gpu->render_node, g_strerror(-result));
    return NULL;
}

void drt_amd_device_close(DrtAmdDevice *self)
{
    self->amdgpu_device_deinitialize(self->handle);
    g_free(self);
}
