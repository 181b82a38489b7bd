/* An AMD GPU's render node, opened through libdrm_amdgpu. One thread at a time. */
#pragma once

#include "engine/record/gpu.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>

#define DRT_AMDGPU_FUNCTION(name) __typeof__(name) *(name)

typedef struct {
    DRT_AMDGPU_FUNCTION(amdgpu_device_initialize);
    DRT_AMDGPU_FUNCTION(amdgpu_device_deinitialize);
    DRT_AMDGPU_FUNCTION(amdgpu_query_gpu_info);
    DRT_AMDGPU_FUNCTION(amdgpu_query_info);
    DRT_AMDGPU_FUNCTION(amdgpu_query_sensor_info);
    DRT_AMDGPU_FUNCTION(amdgpu_cs_ctx_create);
    DRT_AMDGPU_FUNCTION(amdgpu_cs_ctx_free);
    DRT_AMDGPU_FUNCTION(amdgpu_cs_ctx_stable_pstate);
    amdgpu_device_handle handle;
    uint32_t minor_version; /* of the kernel driver's interface 3 */
} DrtAmdDevice;

gboolean drt_amd_has_render_node(const DrtGpu *gpu);

DrtAmdDevice *drt_amd_device_open(const DrtGpu *gpu, GError **error);
void drt_amd_device_close(DrtAmdDevice *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtAmdDevice, drt_amd_device_close)
