/* An AMD GPU's render node, opened through libdrm_amdgpu. One thread at a time. */
#pragma once

#include "engine/record/gpu.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>

typedef struct {
    __typeof__(amdgpu_device_initialize) *amdgpu_device_initialize;
    __typeof__(amdgpu_device_deinitialize) *amdgpu_device_deinitialize;
    __typeof__(amdgpu_query_gpu_info) *amdgpu_query_gpu_info;
    __typeof__(amdgpu_query_info) *amdgpu_query_info;
    __typeof__(amdgpu_query_sensor_info) *amdgpu_query_sensor_info;
    __typeof__(amdgpu_cs_ctx_create) *amdgpu_cs_ctx_create;
    __typeof__(amdgpu_cs_ctx_free) *amdgpu_cs_ctx_free;
    __typeof__(amdgpu_cs_ctx_stable_pstate) *amdgpu_cs_ctx_stable_pstate;
    amdgpu_device_handle handle;
    uint32_t minor_version; /* of the kernel driver's interface 3 */
} DrtAmdDevice;

gboolean drt_amd_has_render_node(const DrtGpu *gpu);

DrtAmdDevice *drt_amd_device_open(const DrtGpu *gpu, GError **error);
void drt_amd_device_close(DrtAmdDevice *self);
