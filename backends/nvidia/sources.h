/* The sources for NVIDIA GPUs with NVIDIA's driver. They only read: none changes a GPU's clocks or
 * settings. */
#pragma once

#include "engine/record/source.h"

#define DRT_NVIDIA_SCOPE N_("It needs an NVIDIA GPU with NVIDIA’s driver.")

extern const DrtSource drt_nvml_source;
extern const DrtSource drt_gpm_source;
extern const DrtSource drt_cupti_source;

static inline gboolean drt_is_nvidia(const DrtGpu *gpu)
{
    return gpu->vendor_id == 0x10de && g_strcmp0(gpu->driver, "nouveau") != 0;
}
