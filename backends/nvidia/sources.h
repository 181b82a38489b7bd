/* The sources for NVIDIA GPUs with NVIDIA's driver. They only read: none changes a GPU's clocks or
 * settings. */
#pragma once

#include "engine/record/gpu-users.h"
#include "engine/record/source.h"

#define DRT_NVIDIA_VENDOR_ID 0x10de
#define DRT_NVIDIA_SCOPE N_("It needs an NVIDIA GPU with NVIDIA’s driver.")

extern const DrtSource drt_nvml_source;
extern const DrtSource drt_gpm_source;
extern const DrtSource drt_cupti_source;
extern const DrtGpuFinder drt_nvidia_finder;

static inline gboolean drt_is_nvidia(const DrtGpu *gpu)
{
    return gpu->vendor_id == DRT_NVIDIA_VENDOR_ID && g_strcmp0(gpu->driver, "nouveau") != 0;
}
