/* The real RADV, and Mesa's stand-in for the kernel under it. Main thread, after g_test_init(). */
#pragma once

#include <glib.h>

/* radv_shim_dep defines RADV_ICD, as the system's. */
static inline const char *get_radv_icd(void)
{
    return g_getenv("DRT_TEST_RADV_ICD") ?: RADV_ICD;
}

static inline const char *get_shim(void)
{
    static char *path;
    if (!path)
        path = g_test_build_filename(G_TEST_BUILT, "drm-shim", "libamdgpu_noop_drm_shim.so", NULL);
    return path;
}

static inline gboolean has_shim(void)
{
    return g_file_test(get_shim(), G_FILE_TEST_EXISTS) &&
           g_file_test(get_radv_icd(), G_FILE_TEST_EXISTS);
}

static inline void skip_for_lack_of_shim(void)
{
    g_test_skip("RADV or mesa-drm-shim is missing; \"./dev test\" gets both where apt can");
}
